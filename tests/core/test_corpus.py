"""Public modes files, against what Roo Code's own loader made of them."""

import pytest

from lsp_server.diagnostics.check import checker
from tests.support.shared import corpus

STAGES = {"parse": {"syntax", "lookalike-character"}, "no-customModes": {"missing-wrapper"}}


def limits(groups):
    pairs = [(group, {}) if isinstance(group, str) else group for group in groups]
    return [(name, options.get("fileRegex")) for name, options in pairs if name != "browser"]


@pytest.mark.parametrize("row", corpus())
def test_agrees_with_roo(row):
    report = checker().check_bytes(row["location"].read_bytes())
    errors = [problem for problem in report.problems if problem.severity == "error"]
    assert report.host_loads == row["hostLoads"]
    if row["hostLoads"]:
        assert errors == []
        ours = [(mode.slug, limits(mode.definition()["groups"])) for mode in report.modes]
        assert ours == [(mode["slug"], limits(mode["groups"])) for mode in row["modes"]]
    elif row["hostStage"] in STAGES:
        assert {error.code for error in errors} & STAGES[row["hostStage"]]
    else:
        assert report.failure is None and any(error.refused_by for error in errors)
