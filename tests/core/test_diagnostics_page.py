"""The examples in `docs/diagnostics.md` are real."""

import re

import pytest

from lsp_server.authoring.examples import failed_examples
from lsp_server.diagnostics import surroundings
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.diagnostics.settings import check_settings
from lsp_server.diagnostics.surroundings import Neighbours
from lsp_server.model.builtins import BUILTINS
from tests.support.marked import in_mode
from tests.support.site import PROJECT

PAGE = (PROJECT / "docs/diagnostics.md").read_text()
EXAMPLES = re.findall(r"### ([\w-]+)\n.*?```([\w -]+)\n(.*?)```\n```text\n(.*?)```", PAGE, re.DOTALL)


def output_of(code, language, example):
    if language == "toml":
        problems = check_settings(example).problems
    else:
        text = example if re.match(r'\{?"?(customModes|modes|defaultMode)', example) else in_mode(example)
        report = resolved(checker().check_bytes(text.encode(language.partition(" ")[2] or "utf-8")))
        folders = [".roo/rules-reviewr"] if code == "orphan-rules" else []
        neighbours = Neighbours(".roomodes", has_rival=code == "shadowed-file")
        nobody = lambda _: False  # noqa: E731
        problems = [
            *report.problems,
            *surroundings.orphan_rules(report, folders, nobody),
            *surroundings.needs_trust(report, nobody),
            *surroundings.shadowed_file(report, neighbours),
            *surroundings.unknown_default(report, BUILTINS.values),
            *failed_examples(report, neighbours, lambda pattern, path: bool(re.search(pattern, path))),
        ]
    assert [problem.code for problem in problems] == [code]
    return f"{problems[0].severity}: {problems[0].message}\n"


@pytest.mark.parametrize(
    ("code", "language", "example", "output"), EXAMPLES, ids=[each[0] for each in EXAMPLES]
)
def test_example(code, language, example, output):
    assert output_of(code, language, example) == output


def test_every_code_has_an_example():
    paths = [
        *(PROJECT / "lsp_server/diagnostics").rglob("*.py"),
        PROJECT / "lsp_server/authoring/examples.py",
    ]
    source = "".join(path.read_text() for path in paths)
    assert set(re.findall(r'[Pp]roblem\(\s*"([a-z-]+)",', source)) == {example[0] for example in EXAMPLES}


def test_comments_silence_all_but_errors():
    silenced = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
    assert checker().check(silenced).problems == []
    assert len(checker().check(silenced.replace("agent-modes:", "")).problems) == 3
    assert len(checker().check(in_mode("groups: [raed]  # agent-modes: ignore")).problems) == 1
