"""The docs, the schema, the Python types and the server's handlers all describe one protocol."""

import re
from typing import get_args, get_type_hints

import pytest

from lsp_server.diagnostics.problems import DiagnosticCode
from lsp_server.lsp.main import create_server
from lsp_server.model.refusal import RefusalCode
from lsp_server.model.rules import Rule
from lsp_server.protocol.methods import NOTIFICATIONS, REQUESTS
from schemas import generate
from tests.support.site import PROJECT


def page(name):
    return (PROJECT / "docs" / name).read_text(encoding="utf-8")


def test_schema_is_current():
    is_current = generate.FILE.read_text(encoding="utf-8") == generate.generate()
    assert is_current, "Run `make schema`."


def test_each_method_is_documented():
    documented = set(re.findall(r"^\| `(modes/[\w/]+)`", page("protocol.md"), re.MULTILINE))
    assert documented == {*REQUESTS, *NOTIFICATIONS}


def test_each_request_has_a_handler_of_its_types(site):
    features = create_server(site.open().process, str(site.root), "default").protocol.fm.features
    handlers = {
        method: get_type_hints(handler) for method, handler in features.items() if method.startswith("modes/")
    }
    assert {method: (hints["params"], hints["return"]) for method, hints in handlers.items()} == REQUESTS


@pytest.mark.parametrize(
    ("codes", "name"),
    [(Rule, "decisions.md"), (RefusalCode, "protocol.md"), (DiagnosticCode, "diagnostics.md")],
)
def test_each_code_is_documented(codes, name):
    assert [code for code in get_args(codes) if not re.search(f"`{code}`|### {code}", page(name))] == []
