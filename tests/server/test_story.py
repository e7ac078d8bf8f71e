"""From a new mode to a restart, through the real process, as each editor."""

import json

import pytest

from tests.support.client import OURS
from tests.support.shared import captured
from tests.support.site import mode


@pytest.mark.parametrize(
    "profile", [pytest.param(None, id="minimal", marks=pytest.mark.installed), *captured("clients", "*.json")]
)
async def test_story(site, connect, profile):
    capabilities = (json.loads(profile.read_text())["capabilities"] if profile else {}) | OURS
    client = await connect(capabilities)
    assert client.capabilities["experimental"] == {"modes": {"version": 1}}

    site.project_modes(mode("code-review", "read"))
    assert (await client.next("modes/didChangeList"))["modes"][0]["slug"] == "code-review"

    await client.ask("switch", mode="code-review")
    switched = await client.next("modes/didSwitch")
    assert (switched["previous"], switched["mode"]["slug"], switched["cause"]) == (
        "agent",
        "code-review",
        "user",
    )
    assert (await client.ask("checkTool", tool="read_file", paths=["a.py"]))["decision"] == "allow"
    assert (await client.ask("checkTool", tool="write_to_file", paths=["a.py"]))["decision"] == "deny"

    assert (await client.ask("requestSwitch", mode="agent", timeoutMs=200))["outcome"] == "timeout"
    missed = await client.next("modes/didRequestApproval")
    assert await client.next("modes/didResolveApproval") == {"id": missed["id"], "outcome": "timeout"}
    assert await client.ask("answer", id=missed["id"], approve=True) == {"outcome": "timeout"}
    session = await client.ask("current")
    assert (session["mode"]["slug"], session["missedRequest"]) == ("code-review", "agent")

    again = client.ask("requestSwitch", mode="agent", reason="To fix it", asker="bot")
    approval = await client.next("modes/didRequestApproval")
    assert (approval["asker"], approval["reason"]) == ("bot", "To fix it")
    assert site.run("approve").returncode == 0
    assert ((await again)["outcome"], (await again)["mode"]) == ("approved", "agent")
    assert (await client.next("modes/didSwitch"))["cause"] == "agent"

    await client.stop()
    site.settings('default_mode = "chat"')  # so that a session which was forgotten would show
    assert (await (await connect(capabilities)).ask("current"))["mode"]["slug"] == "agent"
