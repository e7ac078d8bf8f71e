"""Diagnostics as the user types."""

import asyncio
import threading

import pytest

from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features import diagnostics
from lsp_server.lsp.main import create_server
from lsp_server.lsp.text import Text
from tests.support.client import position
from tests.support.marked import in_mode
from tests.support.site import PATIENCE, eventually, mode, modes_text
from tests.support.wire import Wire, frame

TEXT = (
    "# \u2028 \x0c \x85\r\ncustomModes:\r\n  - {name: é😀, slug: a, roleDefinition: x, groups: [comand]}\r\n"
)
LONG = modes_text(*(mode(f"m{number}", "read", "edit", "command") for number in range(5_000))) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_in_each_encoding(connect, encoding):
    client = await connect({"general": {"positionEncodings": [encoding]}})
    assert client.capabilities["positionEncoding"] == encoding
    [diagnostic] = await client.open(TEXT)
    assert diagnostic["range"] == {
        "start": position(TEXT, "comand", encoding),
        "end": position(TEXT, "]}", encoding),
    }
    assert await client.change({"range": diagnostic["range"], "text": "read"}) == []


async def test_diagnostics_follow_the_buffer_and_decisions_the_disk(site, client):
    site.project_modes(mode("a", "read"))
    assert await client.open(in_mode("groups: [edit]")) == []
    assert (await client.ask("checkTool", tool="edit_file", paths=["a"], mode="a"))["decision"] == "deny"


@pytest.mark.parametrize(
    "name",
    [".kilocodemodes", "elsewhere/custom_modes.yaml", "custom_modes.json", "../agent-modes/config.toml"],
)
async def test_each_kind_of_file_is_checked_until_it_is_closed(client, name):
    assert [each["code"] for each in await client.open("[", name)] == ["syntax"]
    client.notify("textDocument/didClose", textDocument={"uri": client.uri})
    assert (await client.next("textDocument/publishDiagnostics"))["diagnostics"] == []


@pytest.mark.parametrize("name", ["other.yaml", "config.toml"])
async def test_other_files_get_no_comment(client, name):
    await client.open("[", name, expect_diagnostics=False)
    assert await client.actions() == []
    assert client.inbox["textDocument/publishDiagnostics"].empty()


def typing(site, version):
    """A character at the start of the last line, which breaks the syntax, so that all must be checked."""
    place = {"line": LONG.count("\n"), "character": 0}
    changes = [{"range": {"start": place, "end": place}, "text": "]"}]
    params = {
        "textDocument": {"uri": site.modes_file.as_uri(), "version": version},
        "contentChanges": changes,
    }
    return frame({"method": "textDocument/didChange", "params": params})


@pytest.fixture
def wire(site):
    """A server with a long file open."""
    wire = Wire(site)
    document = {"uri": site.modes_file.as_uri(), "languageId": "yaml", "version": 0, "text": LONG}
    wire.send(frame({"method": "textDocument/didOpen", "params": {"textDocument": document}}))
    assert wire.message()["params"]["diagnostics"] == []
    return wire


def test_burst_of_edits_is_published_once(site, wire):
    wire.send(b"".join(typing(site, version) for version in range(1, 101)))
    assert wire.message()["params"]["version"] == 100


async def test_a_long_check_leaves_the_loop_free_and_its_fault_is_logged(site, monkeypatch, caplog):
    has_begun, loop_has_run = threading.Event(), threading.Event()

    def findings(_):
        has_begun.set()
        assert loop_has_run.wait(PATIENCE)
        return 1 / 0

    monkeypatch.setattr(Buffer, "findings", findings)
    server = create_server(site.open().process, str(site.root), "default")
    buffer = Buffer(site.modes_file.as_uri(), Text.of(LONG, "utf-16"), "project")
    diagnostics.publish_soon(server, buffer)
    await asyncio.to_thread(has_begun.wait, PATIENCE)
    loop_has_run.set()
    await asyncio.to_thread(eventually, lambda: "ZeroDivisionError" in caplog.text)


def test_server_ends_in_the_middle_of_a_long_job(site):
    wire, document = Wire(site), {"uri": site.modes_file.as_uri()}
    text = in_mode("enabledTools: [" + "raed_file, " * 20_000 + "]")
    opened = {"textDocument": document | {"languageId": "yaml", "version": 0, "text": text}}
    wire.send(frame({"method": "textDocument/didOpen", "params": opened}))
    start = {"line": 0, "character": 0}
    context = {"diagnostics": [], "only": ["source.fixAll"]}
    params = {"textDocument": document, "range": {"start": start, "end": start}, "context": context}
    wire.send(frame({"id": 1, "method": "textDocument/codeAction", "params": params}))
    assert wire.message()["params"]["diagnostics"] and "result" in wire.call("modes/current")
    wire.process.stdin.close()
    assert wire.process.wait(PATIENCE) == 1
