"""The docs, the schema, the Python types and the server's handlers all describe one protocol."""

import re
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import pytest

from lsp_server.diagnostics.problems import DiagnosticCode
from lsp_server.lsp.main import create_server
from lsp_server.model.refusal import RefusalCode
from lsp_server.model.rules import Rule
from lsp_server.protocol.methods import NOTIFICATIONS, REQUESTS
from lsp_server.protocol.structuring import wire_names
from tests.support.client import PROTOCOL
from tests.support.site import PROJECT


def page(name):
    return (PROJECT / "docs" / name).read_text(encoding="utf-8")


def flattened(schema):
    """Follow references, and join the parts of an `allOf`."""
    if "$ref" in schema:
        return flattened(PROTOCOL["definitions"][schema["$ref"].rpartition("/")[2]])
    if "allOf" in schema:
        parts = [flattened(part)["properties"] for part in schema["allOf"]]
        return {"properties": {key: value for part in parts for key, value in part.items()}}
    return schema


def assert_same_shape(kind, schema):
    schema = flattened(schema)
    if get_origin(kind) in (Union, UnionType):
        options = [each for each in get_args(kind) if each is not NoneType]
        if len(options) == 1:
            assert_same_shape(options[0], schema.get("oneOf", [schema])[0])
    elif get_origin(kind) is list:
        assert_same_shape(get_args(kind)[0], schema["items"])
    elif get_origin(kind) is Literal and "enum" in schema:
        assert set(schema["enum"]) <= set(get_args(kind))
    elif is_typeddict(kind):
        fields = get_type_hints(kind)
        assert fields.keys() == schema["properties"].keys(), kind
        for name, field in fields.items():
            assert_same_shape(field, schema["properties"][name])


def test_docs_and_schema_name_the_same_methods():
    documented = set(re.findall(r"^\| `(modes/[\w/]+)`", page("protocol.md"), re.MULTILINE))
    assert documented == {*REQUESTS, *NOTIFICATIONS}
    assert (REQUESTS.keys(), NOTIFICATIONS.keys()) == (
        PROTOCOL["requests"].keys(),
        PROTOCOL["notifications"].keys(),
    )


def test_each_request_has_a_handler_of_its_types(site):
    features = create_server(site.open().process, str(site.root), "default").protocol.fm.features
    handlers = {
        method: get_type_hints(handler) for method, handler in features.items() if method.startswith("modes/")
    }
    assert {method: (hints["params"], hints["return"]) for method, hints in handlers.items()} == REQUESTS


@pytest.mark.parametrize("method", REQUESTS)
def test_schema_has_the_types_of_each_request(method):
    params, result = REQUESTS[method]
    schema = PROTOCOL["requests"][method]
    assert set(flattened(schema["params"])["properties"]) == set(wire_names(params).values())
    assert_same_shape(result, schema["result"])


@pytest.mark.parametrize("method", NOTIFICATIONS)
def test_schema_has_the_type_of_each_notification(method):
    assert_same_shape(NOTIFICATIONS[method], PROTOCOL["notifications"][method]["params"])


@pytest.mark.parametrize(
    ("codes", "name"),
    [(Rule, "decisions.md"), (RefusalCode, "protocol.md"), (DiagnosticCode, "diagnostics.md")],
)
def test_each_code_is_documented(codes, name):
    assert [code for code in get_args(codes) if not re.search(f"`{code}`|### {code}", page(name))] == []
