"""The start: the handshake, and first diagnostics that wait neither for pygls nor for a request that needs it."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder

from lsp_server.lsp import connection, features, sync
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import actions, commands, convert, fixes
from tests.support.client import position
from tests.support.mistakes import VALID
from tests.support.shared import captured
from tests.support.site import mode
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


def test_diagnostics_do_without_lsprotocol(site):
    shadow = site.write("shadow/lsprotocol.py", "raise SystemExit('imported')").parent
    wire = Wire(site, initialize=False, env=site.environment | {"PYTHONPATH": str(shadow)})
    wire.call("initialize", {"capabilities": {}})
    wire.send(frame(opening(site)))
    assert {each["code"] for each in wire.message()["params"]["diagnostics"]} == {"unknown-group"}
    wire.send(frame(changing(site, {"text": VALID})))
    assert wire.message()["params"]["diagnostics"] == []
    wire.send(frame({"id": 1, "method": "modes/list"}))
    assert wire.process.stdout.read() == b""  # which shows that the import was really barred


async def conversation(site, monkeypatch, *messages):
    """What is sent to a client that says all this within the opening, and leaves."""
    monkeypatch.setattr(connection, "_OPENING_SECONDS", 600)
    inbox, sent = asyncio.Queue(), []
    for message in ({"id": 0, "method": "initialize", "params": {"capabilities": {}}}, *messages):
        inbox.put_nowait(json.dumps({"jsonrpc": "2.0", **message}).encode())
    inbox.put_nowait(None)
    outbox = SimpleNamespace(send=sent.append, write=lambda body: sent.append(json.loads(body)))
    editor = Editor(outbox, site.open().host, str(site.root), "default")
    await connection.Connection(editor, inbox, lambda: features.assembled(editor).protocol).serve()
    await asyncio.sleep(0)  # for the reply of a handler that has just ended
    return sent[1:]


async def test_a_document_overtakes_the_first_questions(site, monkeypatch):
    asked = [{"id": 1, "method": "modes/list"}, {"id": 2, "method": "modes/current"}]
    diagnostics, listed, current = await conversation(site, monkeypatch, *asked, opening(site))
    assert diagnostics["method"] == "textDocument/publishDiagnostics"
    assert (listed["id"], current["id"], current["result"]["mode"]["slug"]) == (1, 2, "agent")


async def test_a_document_overtakes_no_request_that_it_would_affect(site, monkeypatch):
    save = {"id": 1, "method": "modes/save", "params": {"definition": mode("new"), "scope": "project"}}
    [saved] = [each for each in await conversation(site, monkeypatch, save, opening(site)) if "id" in each]
    assert saved["result"]["slug"] == "new"


async def test_an_edit_overtakes_nothing(site, monkeypatch):
    messages = opening(site), hovering(site, 1), changing(site, {"text": ""}), hovering(site, 2)
    replies = {
        each["id"]: each["result"]
        for each in await conversation(site, monkeypatch, *messages)
        if "id" in each
    }
    assert replies[1]["contents"] and replies[2] is None


async def test_nothing_overtakes_shutdown(site, monkeypatch):
    sent = await conversation(site, monkeypatch, {"id": 1, "method": "shutdown"}, opening(site))
    assert sent == [{"jsonrpc": "2.0", "id": 1, "result": None}]


@pytest.mark.parametrize("profile", [pytest.param(None, id="bare"), *captured("clients", "*.json")])
def test_what_is_announced_is_what_pygls_finds_registered(site, profile):
    can = json.loads(profile.read_text())["capabilities"] if profile else {}
    announced = Wire(site, initialize=False).call("initialize", {"capabilities": can})["result"][
        "capabilities"
    ]

    client = convert.CONVERTER.structure(can, types.ClientCapabilities)
    server = features.assembled(Editor(None, site.open().host, str(site.root), "default"))
    registered = {*server.protocol.fm.features, *sync.HANDLERS}
    encoding = ServerCapabilitiesBuilder.choose_position_encoding(client)
    builder = ServerCapabilitiesBuilder(
        client,
        registered,
        {},
        list(commands._COMMANDS),
        types.TextDocumentSyncKind.Incremental,
        None,
        encoding,
    )
    derived = convert.as_json(builder.build())

    assert announced.keys() - {"experimental"} == derived.keys()
    for key in derived.keys() - {"textDocumentSync", "workspace", "completionProvider", "codeActionProvider"}:
        assert announced[key] == derived[key], key
    assert announced["codeActionProvider"] == {
        "codeActionKinds": [fixes.QUICK_FIX, fixes.FIX_ALL, fixes.REFACTOR, actions._MODES_KIND],
        "resolveProvider": types.CODE_ACTION_RESOLVE in registered,
    }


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


def test_a_capability_that_is_false_is_missing(site):
    editor = Editor(None, site.open().host, str(site.root), "default")
    for value, has_it in [(False, False), (None, False), ({}, True), ([], True)]:
        editor.capabilities = {"window": {"showMessage": value}, "experimental": {"modes": value}}
        assert (editor.shows_prompts, editor.knows_modes) == (has_it, has_it)


def test_a_malformed_edit_is_logged_and_changes_nothing(site):
    with (site.base / "log").open("wb") as log:
        wire = Wire(site, stderr=log)
    wire.send(frame(opening(site)))
    for wrong in ({"text": 1}, {"text": "", "range": {"start": START, "end": {"line": -1, "character": 0}}}):
        wire.send(frame(changing(site, {"text": ""}, wrong)))
    assert wire.call("textDocument/hover", hovering(site, 1)["params"])["result"]["contents"]
    assert (site.base / "log").read_text().splitlines() == [
        'Ignored textDocument/didChange. "text" must be a string.',
        "Ignored textDocument/didChange. A position cannot be negative.",
    ]
