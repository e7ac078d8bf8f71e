"""What a client is told, whichever process caused it."""

import asyncio

import pytest

from tests.support.client import ACTIONS
from tests.support.site import mode, modes_text, outcome


def first_slug(params):
    return params["modes"][0]["slug"]


async def test_switch_in_a_terminal_reaches_every_client(site, connect):
    clients = [await connect(), await connect()]
    for slug in ("plan", "chat"):
        site.run("switch", slug)
    for client in clients:
        heard = [await client.next("modes/didSwitch") for _ in range(2)]
        assert [(each["previous"], each["mode"]["slug"]) for each in heard] == [
            ("agent", "plan"),
            ("plan", "chat"),
        ]


async def test_files_are_watched_however_they_change(site, client):
    site.project_modes(mode("created"))
    assert first_slug(await client.next("modes/didChangeList")) == "created"
    site.write("draft", modes_text(mode("renamed"))).replace(site.modes_file)
    assert first_slug(await client.next("modes/didChangeList")) == "renamed"
    site.write(".roomodes", "# only a comment is new\n" + modes_text(mode("renamed")))
    await client.ask("list")
    site.modes_file.unlink()
    assert first_slug(await client.next("modes/didChangeList")) == "agent"
    site.settings('global_modes_file = "later/modes.yaml"')
    await client.next("window/showMessage")
    site.write(site.state / "later/modes.yaml", modes_text(mode("later")))
    assert first_slug(await client.next("modes/didChangeList")) == "later"


async def test_fallback_and_return(site, client):
    site.project_modes(mode("a"))
    await client.ask("switch", mode="a")
    await client.next("modes/didSwitch")
    site.modes_file.unlink()
    fell = await client.next("modes/didSwitch")
    assert (fell["cause"], fell["previous"], fell["fellBackFrom"]) == ("fallback", "a", "a")
    site.project_modes(mode("a"))
    back = await client.next("modes/didSwitch")
    assert (back["cause"], back["mode"]["slug"], back["fellBackFrom"]) == ("restored", "a", None)


async def test_user_is_told_of_broken_settings(site, client):
    site.settings("auto_run_disable = true")
    assert 'did you mean "auto_run_disabled"?' in (await client.next("window/showMessage"))["message"]


async def test_folder_added_later_is_a_workspace_of_its_own(site, client):
    second = site.write(site.base / "second/.roomodes", modes_text(mode("one"))).parent
    event = {"added": [{"uri": second.as_uri(), "name": "second"}], "removed": []}
    client.notify("workspace/didChangeWorkspaceFolders", event=event)
    assert first_slug(await client.next("modes/didChangeList")) == "one"
    site.write(second / ".roomodes", modes_text(mode("two")))
    changed = await client.next("modes/didChangeList")
    assert (changed["workspace"], first_slug(changed)) == (second.as_uri(), "two")
    await client.ask("switch", mode="two", workspace=second.as_uri())
    assert (await client.ask("current"))["mode"]["slug"] == "agent"


async def test_editor_that_opens_late_sees_the_request_and_that_its_asker_died(site, connect):
    asker = site.ask("plan")
    client = await connect()
    approval = await client.next("modes/didRequestApproval")
    asker.kill()
    assert await client.next("modes/didResolveApproval") == {"id": approval["id"], "outcome": "cancelled"}


async def test_editor_that_closes_does_not_answer_for_the_user(site, connect):
    asker = site.ask("plan")
    client = await connect({"window": {"showMessage": {}}})
    await client.next("window/showMessageRequest")
    await client.stop()
    site.run("approve")
    assert outcome(asker) == "approved"


@pytest.mark.parametrize(
    ("choice", "expected"),
    [({"title": "Approve"}, "approved"), ({"title": "Reject"}, "rejected"), (None, "rejected")],
)
async def test_plain_client_gets_a_standard_prompt(site, connect, choice, expected):
    client = await connect({"window": {"showMessage": {}}})
    asker = site.ask("yolo-mode", "--reason", "[ok](command:evil)")
    prompt = await client.next("window/showMessageRequest")
    assert "without asking" in prompt["message"] and "every agent" in prompt["message"]
    assert "](" not in prompt["message"]
    prompt["reply"].set_result(choice)
    assert await asyncio.to_thread(outcome, asker) == expected
    assert client.inbox["modes/didRequestApproval"].empty()


async def test_standard_prompt_is_withdrawn(site, connect):
    client = await connect({"window": {"showMessage": {}}})
    site.ask("plan")
    prompt = await client.next("window/showMessageRequest")
    site.run("reject")
    await client.next("window/showMessage", lambda shown: "rejected" in shown["message"])
    await asyncio.wait([prompt["reply"]], timeout=30)
    assert prompt["reply"].cancelled()


async def test_client_without_prompts_gets_a_diagnostic_and_actions(site, connect):
    client = await connect({"textDocument": {"codeAction": ACTIONS}})
    await client.open("groups: [not, parsed", "app.py", expect_diagnostics=False)
    asker = site.ask("plan")
    [diagnostic] = await client.diagnostics()
    assert "Switch to Plan?" in diagnostic["message"]
    commands = {action["command"]["command"]: action["command"] for action in await client.actions()}
    assert set(commands) == {"modes.status", "modes.approve", "modes.reject", "modes.switch"}
    await client.request("workspace/executeCommand", command="modes.approve")
    assert await client.diagnostics() == []
    assert outcome(asker) == "approved"
    await client.next("window/showMessage", lambda shown: shown["message"].startswith("Mode: Plan"))
    assert await client.actions(only=["quickfix"]) == await client.actions(triggerKind=2) == []
