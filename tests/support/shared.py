"""Public test data that is kept outside the project."""

import json
import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ["AGENT_MODES_CORPUS"]).resolve() if os.environ.get("AGENT_MODES_CORPUS") else None

NO_CORPUS = "set AGENT_MODES_CORPUS to a folder of public modes files"
_NO_CORPUS = pytest.mark.skip(reason=NO_CORPUS)


def corpus(only_loading=False):
    """Parameters: each row of the manifest, with its file's `location`."""
    if CORPUS is None:
        return [pytest.param(None, marks=_NO_CORPUS)]
    rows = map(json.loads, (CORPUS / "manifest.jsonl").read_text().splitlines())
    return [
        pytest.param({**row, "location": CORPUS / row["file"]}, id=row["file"])
        for row in rows
        if row["hostLoads"] or not only_loading
    ]


def captured(folder, pattern):
    """Parameters: the files that were captured from real programs, which stand beside the corpus."""
    found = sorted((CORPUS.parent / folder).glob(pattern)) if CORPUS else []
    return [pytest.param(path, id=path.stem) for path in found] or [pytest.param(None, marks=_NO_CORPUS)]
