"""Every request gets exactly one reply, and the server goes on serving."""

import json
import signal

import pytest

from tests.support.site import PATIENCE
from tests.support.wire import Wire, frame


def test_params_may_be_missing_null_or_an_empty_list(site):
    wire = Wire(site)
    for params in ((), (None,), ([],), ({"future": {"jsonrpc": "2.0", "id": 1}},)):
        assert wire.call("modes/current", *params)["result"]["mode"]["slug"] == "agent"


def test_wrong_params_are_named_and_never_coerced(site):
    wire = Wire(site)
    for method, params, named in [
        ("modes/switch", {}, "mode"),
        ("modes/switch", {"mode": None}, "mode"),
        ("modes/switch", {"mode": 1}, "mode"),
        ("modes/switch", ["plan"], "object"),
        ("modes/switch", {"mode": "plan", "session": ""}, "session"),
        ("modes/trust", {"trusted": "false"}, "trusted"),
        ("modes/answer", {"id": "a", "approve": 1}, "approve"),
        ("modes/checkTool", {"tool": "edit", "paths": "a.md"}, "paths"),
        ("modes/checkTool", {"tool": "edit", "paths": [1]}, "paths"),
        ("modes/checkTool", {"tool": "task", "targetmode": "agent"}, "targetMode"),
        ("modes/requestSwitch", {"mode": "plan", "timeoutMs": True}, "timeoutMs"),
        ("modes/requestSwitch", {"mode": "plan", "timeoutMs": -1}, "timeoutMs"),
        ("modes/setKeybinding", {"mode": "plan", "keybinding": "a+b"}, "keybinding"),
        ("workspace/executeCommand", {"command": "modes.switch", "arguments": [1]}, "strings"),
        ("textDocument/codeAction", {}, ""),
    ]:
        error = wire.call(method, params)["error"]
        assert error["code"] == -32602 and named in error["message"], (method, params, error)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        pytest.param(frame(b"{nonsense"), -32700, id="not JSON"),
        pytest.param(frame(b'"\xff"'), -32700, id="not UTF-8"),
        pytest.param(frame(b"[" * 100_000), -32700, id="deep"),
        pytest.param(frame(b""), -32700, id="empty"),
        pytest.param(frame(b"[]"), -32600, id="batch"),
        pytest.param(frame({"id": 1}), -32600, id="no method"),
        pytest.param(frame({"id": [], "method": "modes/list"}), -32600, id="odd id"),
        pytest.param(frame({"id": 1, "method": "nonsense"}, b"content-length"), -32601, id="header case"),
        pytest.param(b"noise\r\n\r\nmore" + frame({"id": 1, "method": "nonsense"}), -32601, id="noise"),
    ],
)
def test_odd_frames(site, data, code):
    wire = Wire(site)
    wire.send(data)
    assert wire.reply()["error"]["code"] == code
    assert "result" in wire.call("modes/list")


def test_odd_notifications_and_responses_get_no_reply(site):
    wire = Wire(site)
    for message in [
        {"method": "nonsense"},
        {"method": "textDocument/didChange", "params": 1},
        {"method": "$/cancelRequest"},
        {"method": "modes/switch", "params": {"mode": "plan"}},
        {"id": "unasked", "result": None},
    ]:
        wire.send(frame(message))
    assert wire.call("modes/current")["result"]["mode"]["slug"] == "agent"


def test_oversized_message(site):
    wire = Wire(site)
    assert wire.call("modes/checkTool", {"tool": "x" * 33 * 2**20})["error"]["data"] == {"code": "limit"}
    assert "result" in wire.call("modes/checkTool", {"tool": "\ud800", "paths": ["\0"], "session": "\ud800"})


def test_cancelled_request(site):
    wire = Wire(site)
    wire.send(frame({"id": 1, "method": "modes/requestSwitch", "params": {"mode": "plan"}}))
    [approval] = wire.call("modes/approvals")["result"]["approvals"]
    wire.send(frame({"method": "$/cancelRequest", "params": {"id": 1}}))
    assert wire.reply()["error"]["code"] == -32800
    assert json.loads(site.run("approve", approval["id"], "--json").stdout) == {"outcome": "cancelled"}


def test_an_answer_right_behind_a_cancel_is_too_late(site):
    wire = Wire(site)
    wire.send(frame({"id": 1, "method": "modes/requestSwitch", "params": {"mode": "plan"}}))
    [approval] = wire.call("modes/approvals")["result"]["approvals"]
    answer = {"id": 2, "method": "modes/answer", "params": {"id": approval["id"], "approve": True}}
    wire.send(frame({"method": "$/cancelRequest", "params": {"id": 1}}) + frame(answer))
    replies = {each["id"]: each for each in (wire.reply(), wire.reply())}
    assert (replies[1]["error"]["code"], replies[2]["result"]) == (-32800, {"outcome": "cancelled"})
    assert site.json("status")["mode"]["slug"] == "agent"


def test_lifecycle(site):
    wire = Wire(site, initialize=False)
    assert wire.call("modes/list")["error"]["code"] == -32002
    wire.call("initialize", {"capabilities": {}, "processId": None})
    assert wire.call("modes/current")["result"]["workspace"] == site.root.as_uri()
    assert wire.call("shutdown")["result"] is None
    assert wire.call("modes/list")["error"]["code"] == -32600
    wire.send(frame({"method": "exit"}))
    assert wire.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    "end",
    [
        lambda process: process.stdin.close(),
        pytest.param(lambda process: process.send_signal(signal.SIGINT), marks=pytest.mark.posix),
    ],
)
def test_server_ends_with_its_client_and_takes_its_request_along(site, end):
    wire = Wire(site)
    wire.send(frame({"id": 1, "method": "modes/requestSwitch", "params": {"mode": "plan"}}))
    assert wire.call("modes/approvals")["result"]["approvals"]
    end(wire.process)
    wire.process.wait(PATIENCE)
    assert site.json("approvals") == {"approvals": [], "missed": []}


def test_an_id_that_is_still_in_use(site):
    wire = Wire(site)
    wire.send(frame({"id": 1, "method": "modes/requestSwitch", "params": {"mode": "plan"}}) * 2)
    assert wire.reply()["error"]["code"] == -32600
    site.run("approve")
    assert wire.reply()["result"]["outcome"] == "approved"


def test_a_second_initialize(site):
    assert Wire(site).call("initialize", {"capabilities": {}})["error"]["code"] == -32600
