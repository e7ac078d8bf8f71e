"""The `modes/*` requests. The client checks each reply against the protocol's schema."""

import asyncio

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.site import edit, mode


async def refusal(task):
    with pytest.raises(JsonRpcException) as error:
        await task
    assert error.value.code == -32803
    return error.value.data["code"]


async def test_list(site, client):
    site.project_modes(mode("docs", "read", edit("x"), iconName="book"), mode("broken", "raed"))
    docs, agent, *rest = (await client.ask("list"))["modes"]
    assert (docs["groups"], docs["icon"], docs["uri"]) == (
        ["read", edit("x")],
        "book",
        site.modes_file.as_uri(),
    )
    assert (agent["protected"], agent["keybinding"], agent["actionId"]) == (
        True,
        "mod+i",
        "agentModes.switch.agent",
    )
    everything = {each["slug"]: each for each in (await client.ask("list", all=True))["modes"]}
    assert len(rest) == 5 and len(everything) == 16
    assert "raed" in everything["broken"]["unavailable"] and not everything["code"]["listed"]


async def test_tools_and_instructions(client):
    tools = {tool["name"]: tool for tool in (await client.ask("tools", mode="plan"))["tools"]}
    assert (tools["apply_diff"]["decision"], tools["apply_diff"]["restriction"]) == (
        "ask",
        r"only files matching \.md$",
    )
    assert tools["read_file"]["decision"] == "allow" and "execute_command" not in tools
    assert "You plan" in (await client.ask("instructions", mode="plan"))["text"]


async def test_sessions_are_separate(client):
    await client.ask("switch", mode="debug", session="second")
    found = (await client.ask("sessions"))["sessions"]
    assert [(each["session"], bool(each["traceFile"])) for each in found] == [
        ("default", False),
        ("second", True),
    ]
    assert [each["session"] for each in (await client.ask("endSession", session="second"))["sessions"]] == [
        "default"
    ]


@pytest.mark.parametrize(
    ("approve", "decision", "outcome"), [(True, "allow", "approved"), (False, "deny", "rejected")]
)
async def test_request_tool(client, approve, decision, outcome):
    assert (await client.ask("requestTool", tool="read_file"))["outcome"] is None
    waiting = client.ask("requestTool", tool="execute_command", command="make")
    [approval] = (await client.ask("approvals"))["approvals"]
    await client.ask("answer", id=approval["id"], approve=approve)
    assert ((await waiting)["decision"], (await waiting)["outcome"]) == (decision, outcome)


async def test_joined_requests_share_one_prompt_across_processes(connect):
    clients = [await connect(), await connect()]
    waiting = []
    for client in clients:
        waiting.append(client.ask("requestSwitch", mode="plan", toolCallId="7"))
        [approval] = (await client.ask("approvals"))["approvals"]
    await clients[0].ask("answer", id=approval["id"], approve=True)
    assert [result["outcome"] for result in await asyncio.gather(*waiting)] == ["approved", "approved"]


async def test_choices(site, client):
    site.project_modes(mode("a", "edit", autoRun=True))
    assert (await client.ask("trust", trusted=True))["modes"][0]["autoRun"]
    assert not (await client.ask("trust", trusted=False))["modes"][0]["autoRun"]
    assert (await client.ask("setAutoRun", mode="plan", fullAutoRun=True))["autoRun"]
    assert (await client.ask("setKeybinding", mode="plan", keybinding="Shift+Mod+P"))[
        "userKeybinding"
    ] == "mod+shift+p"
    for taken in ("mod+shift+p", "ctrl+shift+p", "mod+i"):
        assert await refusal(client.ask("setKeybinding", mode="a", keybinding=taken)) == "keybinding-conflict"
    assert (await client.ask("setKeybinding", mode="agent", keybinding=None))["keybinding"] is None
    assert (await client.ask("setKeybinding", mode="a", keybinding="mod+i"))["keybinding"] == "mod+i"


async def test_refusals(site, client):
    assert await refusal(client.ask("switch", mode="nonsense")) == "unknown-mode"
    assert await refusal(client.ask("checkTool", tool="read_file", mode="spec")) == "mode-unavailable"
    assert await refusal(client.ask("setAutoRun", mode="review-edits", autoRun=True)) == "auto-run-forbidden"
    assert await refusal(client.ask("answer", id="nonsense", approve=True)) == "unknown-approval"
    assert (
        await refusal(client.ask("requestSwitch", mode="a", workspace=site.home.as_uri()))
        == "unknown-workspace"
    )
