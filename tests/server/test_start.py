"""The handshake, and the overrides that let simple clients through it."""

import json

import pytest
from lsprotocol import types

from lsp_server.diagnostics.check import Checker
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.capabilities import ClientSupport
from lsp_server.lsp.converter import create_converter
from lsp_server.lsp.text import Text
from tests.support.client import position
from tests.support.mistakes import VALID
from tests.support.shared import captured
from tests.support.wire import Wire, frame

MISSPELT = VALID.replace("- mcp", "- mpc", 1)
START = {"line": 0, "character": 0}


def opening(site):
    document = {"uri": site.modes_file.as_uri(), "languageId": "yaml", "version": 1, "text": MISSPELT}
    return {"method": "textDocument/didOpen", "params": {"textDocument": document}}


def changing(site, *changes):
    params = {"textDocument": {"uri": site.modes_file.as_uri(), "version": 2}, "contentChanges": changes}
    return {"method": "textDocument/didChange", "params": params}


def hovering(site, id):
    place = {"textDocument": {"uri": site.modes_file.as_uri()}, "position": position(VALID, "whenToUse")}
    return {"id": id, "method": "textDocument/hover", "params": place}


@pytest.mark.parametrize(
    ("opened", "encoding", "checks"),
    [(MISSPELT, "utf-8", 1), (VALID, "utf-8", 2), (MISSPELT, "utf-16", 2)],
    ids=["same text", "edited", "not UTF-8"],
)
def test_a_file_that_is_loaded_and_then_opened_is_checked_once(site, monkeypatch, opened, encoding, checks):
    reports, check = [], Checker.check

    def recording(*arguments, **options):
        reports.append(check(*arguments, **options))
        return reports[-1]

    monkeypatch.setattr(Checker, "check", recording)
    site.modes_file.write_bytes(MISSPELT.encode(encoding))
    site.open().state()
    findings = Buffer(site.modes_file.as_uri(), Text.of(opened, "utf-16"), "project").findings()
    assert len(reports) == checks and findings == reports[-1].without_text()


def test_an_edit_overtakes_no_request(site):
    wire = Wire(site)
    messages = opening(site), hovering(site, 1), changing(site, {"text": ""}), hovering(site, 2)
    wire.send(b"".join(map(frame, messages)))
    replies = {each["id"]: each["result"] for each in (wire.reply(), wire.reply())}
    assert replies[1]["contents"] and replies[2] is None


@pytest.mark.parametrize("profile", [pytest.param(None, id="bare"), *captured("clients", "*.json")])
def test_what_is_announced(site, profile):
    can = json.loads(profile.read_text())["capabilities"] if profile else {}
    announced = Wire(site, initialize=False).call("initialize", {"capabilities": can})["result"][
        "capabilities"
    ]
    providers = (
        "completion hover definition references documentSymbol workspaceSymbol foldingRange codeLens rename"
    )
    assert all(announced[f"{name}Provider"] for name in providers.split())
    assert announced["experimental"] == {"modes": {"version": 1}}
    assert announced["textDocumentSync"].items() >= {"openClose": True, "change": 2}.items()
    assert announced["codeActionProvider"] == {
        "codeActionKinds": ["quickfix", "source.fixAll", "refactor", "agentModes"],
        "resolveProvider": True,
    }
    commands = {f"modes.{name}" for name in ("switch", "approve", "reject", "status", "trust")}
    assert set(announced["executeCommandProvider"]["commands"]) >= commands


def test_fields_that_we_never_read_may_be_missing(site):
    wire, opened = Wire(site, initialize=False), opening(site)
    wire.call("initialize", {"capabilities": {}, "workspaceFolders": [{"uri": site.root.as_uri()}]})
    del opened["params"]["textDocument"]["languageId"]
    wire.send(frame(opened))
    assert wire.message()["params"]["diagnostics"]
    wire.send(frame(changing(site, {"text": VALID, "range": None})))
    assert wire.message()["params"]["diagnostics"] == []


def test_each_way_to_name_the_folder(site):
    other = site.write(site.base / "other/.roomodes", "").parent
    for named in (
        {"workspaceFolders": [{"uri": other.as_uri(), "name": ""}], "rootUri": site.root.as_uri()},
        {"workspaceFolders": [], "rootUri": other.as_uri(), "rootPath": str(site.root)},
        {"workspaceFolders": None, "rootUri": None, "rootPath": str(other)},
        {"workspaceFolders": {}, "rootUri": False, "rootPath": str(other)},
    ):
        wire = Wire(site, initialize=False)
        wire.call("initialize", {"capabilities": [], **named})
        assert wire.call("modes/current")["result"]["workspace"] == other.as_uri()


def test_a_malformed_initialize_is_named_and_may_be_sent_again(site):
    wire = Wire(site, initialize=False)
    for params, named in [
        (None, "object"),
        ({}, "capabilities"),
        ({"capabilities": {}, "rootUri": 1}, "rootUri"),
        ({"capabilities": {}, "workspaceFolders": [{"name": "a"}]}, "uri"),
    ]:
        error = wire.call("initialize", params)["error"]
        assert error["code"] == -32602 and named in error["message"]
    odd = {"general": {"positionEncodings": [[], "latin-1", "utf-32"]}, "textDocument": 1, "window": []}
    assert (
        wire.call("initialize", {"capabilities": odd})["result"]["capabilities"]["positionEncoding"]
        == "utf-32"
    )


@pytest.mark.parametrize("uri", ["file://[broken/project", "file:///\ud800"], ids=["host", "surrogate"])
def test_no_other_workspace_stands_in_for_an_unreadable_uri(site, uri):
    wire, other = Wire(site, initialize=False), site.write(site.base / "other/.roomodes", "").parent
    for named in ({"rootUri": uri}, {"workspaceFolders": [{"uri": uri, "name": ""}]}):
        error = wire.call("initialize", {"capabilities": {}, **named})["error"]
        assert error["code"] == -32602 and "is not a URI" in error["message"]
    assert wire.call("modes/checkTool", {"tool": "read_file"})["error"]["code"] == -32002
    wire.call("initialize", {"capabilities": {}, "rootUri": other.as_uri()})
    assert wire.call("modes/current")["result"]["workspace"] == other.as_uri()


def test_a_fault_in_initialize_is_answered(site):
    wire = Wire(site, initialize=False)
    assert wire.call("initialize", {"capabilities": {}, "rootPath": "/\ud800"})["error"]["code"] == -32603
    assert "result" in wire.call("initialize", {"capabilities": {}})


@pytest.mark.parametrize("number", [float, str])
def test_numbers_from_a_client_without_integers(site, number):
    wire, opened = Wire(site), opening(site)
    opened["params"]["textDocument"]["version"] = number(1)
    wire.send(frame(opened))
    [found, *_] = wire.message()["params"]["diagnostics"]
    range = {end: {key: number(at) for key, at in place.items()} for end, place in found["range"].items()}
    changed = changing(site, {"range": range, "text": "mcp"})
    changed["params"]["textDocument"]["version"] = number(2)
    wire.send(frame(changed))
    assert wire.message()["params"] == {"uri": site.modes_file.as_uri(), "diagnostics": [], "version": 2}


def test_notifications_that_come_with_an_id(site):
    wire = Wire(site, initialize=False)
    wire.call("initialize", {"capabilities": {"experimental": {"modes": {}}}})
    assert wire.call("initialized", {})["result"] is None
    assert wire.call("textDocument/didOpen", opening(site)["params"])["result"] is None
    assert wire.call("textDocument/hover", hovering(site, 1)["params"])["result"]["contents"]
    site.run("switch", "plan")
    switched = next(each for each in iter(wire.message, None) if each.get("method") == "modes/didSwitch")
    assert switched["params"]["mode"]["slug"] == "plan"


@pytest.mark.parametrize(("value", "has_it"), [(False, False), (None, False), ({}, True), ([], True)])
def test_a_capability_that_is_false_is_missing(value, has_it):
    given = {"window": {"showMessage": value}, "experimental": {"modes": value}}
    client = ClientSupport.of(create_converter().structure(given, types.ClientCapabilities))
    assert (client.shows_prompts, client.knows_modes) == (has_it, has_it)


def test_a_capability_from_a_newer_protocol_costs_no_other():
    given = {"workspace": {"workspaceEdit": {"resourceOperations": ["teleport", "rename"]}}}
    assert ClientSupport.of(create_converter().structure(given, types.ClientCapabilities)).renames_files


def test_a_malformed_edit_is_logged_and_changes_nothing(site):
    with (site.base / "log").open("wb") as log:
        wire = Wire(site, stderr=log)
    wire.send(frame(opening(site)))
    for wrong in ({"text": 1}, {"text": "", "range": {"start": START, "end": {"line": -1, "character": 0}}}):
        wire.send(frame(changing(site, {"text": ""}, wrong)))
    assert wire.call("textDocument/hover", hovering(site, 1)["params"])["result"]["contents"]
    lines = (site.base / "log").read_text().splitlines()
    assert len(lines) == 2 and all("Ignored textDocument/didChange" in line for line in lines)
