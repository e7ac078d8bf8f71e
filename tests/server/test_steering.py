"""What an editor needs to show and steer agents: previews, trust, activity and new modes."""

import asyncio

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.chats import Chat
from tests.support.site import edit, mode


async def refusal(asked):
    with pytest.raises(JsonRpcException) as raised:
        await asked
    return raised.value.data["code"]


async def test_approval_shows_a_long_command_in_full(site, client):
    site.run("switch", "review-edits")
    command = "make " + "target " * 400 + "&& touch the-end"
    asked = client.ask("requestTool", tool="run_terminal_cmd", command=command)
    approval = await client.next("modes/didRequestApproval")
    assert approval["preview"] == {"language": "shellscript", "text": command}
    assert "touch the-end" in site.run("approvals").stdout
    await client.ask("answer", id=approval["id"], approve=False)
    assert (await asked)["outcome"] == "rejected"


async def test_approval_shows_an_edit_as_a_diff(site, client):
    site.write(".roomodes", "customModes: []\n")
    chat = Chat(site, agent="gemini")
    sent = {"file_path": str(site.modes_file), "content": "customModes: [wider]\n"}
    asked = asyncio.ensure_future(asyncio.to_thread(chat.call, "write_file", sent))
    approval = await client.next("modes/didRequestApproval")
    assert approval["preview"]["text"].splitlines()[-2:] == ["-customModes: []", "+customModes: [wider]"]
    await client.ask("answer", id=approval["id"], approve=False)
    assert await asked == "deny"


async def test_tool_approval_that_timed_out_can_be_allowed_afterwards(site, client):
    site.settings("[switch]\ntimeout_seconds = 1")
    site.run("switch", "review-edits")
    chat = Chat(site)
    assert chat.write("a.py") == "deny"
    [event] = (await client.ask("log", kinds=["denial"]))["events"]
    assert event["canAllowOnce"] and event["summary"] == "edit a.py"
    await client.ask("allowOnce", id=event["id"])
    assert chat.write("a.py") != "deny"


async def test_denial_leads_to_its_limit(site, client):
    text = site.project_modes(mode("other", edit("^lib/")), mode("docs", edit("^docs/"))).read_text()
    site.run("switch", "docs")
    Chat(site).write("a.py")
    event = await client.next("modes/didLog", lambda event: event["kind"] == "denial")
    assert event["limit"]["uri"] == site.modes_file.as_uri()
    assert "^docs/" in text.splitlines()[event["limit"]["line"]]


async def test_trust_is_previewed_given_lapses_and_is_revoked(site, client):
    async def flag():
        return (await client.ask("list"))["modes"][0]["trustFlag"]

    shell = ["command", {"confine": True, "scratch": ["out"]}]
    site.project_modes(mode("a", shell), mode("plain", "read"))
    preview = await client.ask("previewTrust")
    assert [bool(each["gains"]) for each in preview["modes"]] == [True, False]
    assert "out" in preview["modes"][0]["text"] and await flag() == "untrusted"
    await client.ask("trust", trusted=True, basis=preview["basis"])
    assert await flag() is None

    site.project_modes(mode("a", shell, "edit", autoRun=True))
    assert await flag() == "trust lapsed"
    assert await refusal(client.ask("trust", trusted=True, basis=preview["basis"])) == "file-changed"
    await client.ask("trust", trusted=False)
    assert await flag() == "untrusted"


async def test_renaming_a_slug_carries_its_sessions(site, client):
    docs = mode("docs", edit("^docs/"))
    site.project_modes(docs)
    await client.ask("switch", mode="docs")
    site.project_modes(docs | {"slug": "writer"})
    switched = await client.next("modes/didSwitch", lambda session: session["previous"] == "docs")
    assert (switched["cause"], switched["mode"]["slug"], switched["fellBackFrom"]) == (
        "renamed",
        "writer",
        None,
    )


async def test_a_new_slug_that_grants_more_is_no_rename(site, client):
    docs = mode("docs", edit("^docs/"))
    site.project_modes(docs)
    await client.ask("switch", mode="docs")
    site.project_modes(docs | {"slug": "writer", "groups": ["edit"]})
    assert (await client.ask("current"))["fellBackFrom"] == "docs"


async def test_new_modes_get_usable_slugs(client):
    names = ("文档", "Révision Café", "!!!")
    slugs = [(await client.ask("create", name=name, scope="project"))["slug"] for name in names]
    assert slugs[:2] == ["wendang", "revision-cafe"] and slugs[2]


async def test_no_project_file_is_made_in_the_home_folder(site, connect):
    client = await connect(folders=[site.home])
    assert await refusal(client.ask("create", name="Docs", scope="project"))
    assert not (site.home / ".roomodes").exists()


async def test_toggling_auto_run_twice_keeps_full_auto_run(client):
    assert not (await client.ask("setAutoRun", mode="yolo-mode", autoRun=False))["fullAutoRun"]
    assert (await client.ask("setAutoRun", mode="yolo-mode", autoRun=True))["fullAutoRun"]


async def test_problem_is_withdrawn_once_it_is_mended(site, connect):
    client = await connect({"experimental": {"modes": {"problems": True}}})
    site.settings("default_mode = plan")
    await client.next("modes/didChangeProblems", lambda params: params["problems"])
    site.settings('default_mode = "plan"')
    await client.next("modes/didChangeProblems", lambda params: not params["problems"])


async def test_switching_to_a_mode_with_unsaved_edits_says_so(site, client):
    text = site.project_modes(mode("docs", "read")).read_text()
    await client.open(text.replace("read", "edit"))
    await client.request("workspace/executeCommand", command="modes.switch", arguments=["docs"])
    await client.next("window/showMessage", lambda params: "once you save" in params["message"])
