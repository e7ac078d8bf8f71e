"""The MCP server, through the official client."""

import json

from mcp import Client, StdioServerParameters

from tests.support.payloads import payload
from tests.support.site import COMMAND, mode


def server(site, folder):
    arguments = ["mcp", "--home", str(site.state)]
    return Client(
        StdioServerParameters(command=COMMAND, args=arguments, env={"HOME": str(site.home)}, cwd=folder)
    )


async def result(client, name, **arguments):
    return json.loads((await client.call_tool(name, arguments)).content[0].text)


async def test_tools(site):
    site.settings('[switch]\ntimeout_seconds = 0.1\nnever = ["*->yolo-mode"]')
    site.switch("plan")
    async with server(site, site.root) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "switch_mode",
            "current_mode",
            "list_modes",
            "check_tool",
            "request_exception",
        ]
        assert "You plan" in (await result(client, "current_mode"))["instructions"]
        assert "yolo-mode" not in [each["slug"] for each in (await result(client, "list_modes"))["modes"]]
        assert (await result(client, "check_tool", tool="write_to_file", paths=["a.py"]))[
            "decision"
        ] == "deny"
        assert (await result(client, "switch_mode", mode="agent"))["outcome"] == "timeout"
        assert (await client.call_tool("switch_mode", {})).is_error


async def test_server_works_where_the_hook_does(site):
    site.workspace.switch("side", "chat")
    environment = site.environment | {"AGENT_MODES_SESSION": "side"}
    async with server(site, site.home) as client:
        assert (await result(client, "current_mode"))["mode"] == "agent"
        site.run(
            "hook", "gemini", input=payload(site, "gemini", "mcp_agent-modes_current_mode"), env=environment
        )
        assert (await result(client, "current_mode"))["mode"] == "chat"
        assert (
            '"chat"'
            in (await client.call_tool("list_modes", {}, meta={"sessionId": "g"}))
            .content[0]
            .text.split("modes")[0]
        )


async def test_list_says_what_an_untrusted_mode_gets(site):
    site.project_modes(mode("plan", "read", "edit", "command"))
    async with server(site, site.root) as client:
        [plan] = [each for each in (await result(client, "list_modes"))["modes"] if each["slug"] == "plan"]
    assert plan["allows"] == ["read files", r"edit files (only files matching \.md$)"]
