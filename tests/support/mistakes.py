"""Small files with one ordinary mistake each."""

import json

import pytest

from tests.support.site import PROJECT

FOLDER = PROJECT / "tests/data/mistakes"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
VALID = (FOLDER / "00-valid.roomodes").read_text()

each_mistake = pytest.mark.parametrize("name", EXPECTED)
