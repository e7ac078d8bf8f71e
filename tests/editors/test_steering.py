"""Seeing and steering agents from each real editor."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.editors.drivers import Helix, Neovim, VSCode, shows
from tests.support.chats import Chat
from tests.support.site import COMMAND, edit, eventually, mode
from tests.support.tools import Terminal

EAGER = mode("eager", "read", "edit", autoRun=True)


def modes_by_agent(site):
    return {agent["id"]: agent["mode"] for agent in site.json("agents")["agents"]}


def was_allowed(site):
    return any(event["kind"] == "exception" for event in site.json("log")["events"])


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_denial_is_seen_and_allowed_once(site, driver):
    site.write("app.py", "print(1)\n")
    site.run("switch", "plan")
    editor, chat = driver(site, "app.py"), Chat(site)
    assert chat.write("fix.py") == "deny"
    editor.allow_once("fix.py")
    eventually(lambda: was_allowed(site))
    assert [chat.write("fix.py") == "deny" for _ in range(2)] == [False, True]


@pytest.mark.parametrize("driver", [VSCode, Neovim])
def test_two_agents_in_different_modes(site, driver):
    site.run("switch", "plan")
    Chat(site, "planner").prompt("Plan the release")
    Chat(site, "coder").prompt("Mend the parser")
    editor = driver(site)
    editor.switch_agent("Mend the parser", "Debug")
    eventually(lambda: modes_by_agent(site) == {"planner": "plan", "coder": "debug"})
    shows(editor.mode, "codex in debug")


def test_vscode_connects_an_agent_from_an_empty_start(site):
    settings = site.write(site.home / ".gemini/settings.json", "{}\n")
    code = VSCode(site)
    code.view("Agents").get_by_role("button", name="Connect an Agent").last.click()
    code.pick(None, "gemini")
    shows(code.text, "BeforeTool")
    assert settings.read_text() == "{}\n"
    code.click("Connect")
    shows(code.text, "gemini is connected")
    assert "hook gemini" in settings.read_text()

    code.switch("plan", "Plan")
    shows(code.mode, "Plan")
    assert Chat(site).write("a.py") == "deny"
    shows(code.view("Agents").inner_text, "Plan")
    code.use("Activity", "a.py", "Go to the Limit")
    shows(code.text, "fileRegex")


def test_vscode_previews_trust_and_a_call(site):
    site.project_modes(EAGER)
    site.run("switch", "eager")
    code = VSCode(site)
    shows(code.mode, "untrusted")
    code.command("Trust Project Modes")
    shows(code.text, "With trust, an agent may also")
    assert not site.mode("eager").trusted
    code.click("Trust")
    shows(code.mode, "untrusted", present=False)
    code.command("Revoke Trust")
    shows(code.mode, "untrusted")

    asker = ask_to_write(site, ".roomodes", "the_new_line")
    code.open_row("Requests", "Show the diff", until="+the_new_line")
    code.answer(False)
    assert asker.result() == "deny"
    shows(code.text, "+the_new_line", present=False)


def test_neovim_previews_trust_and_a_call(site):
    site.project_modes(EAGER)
    site.run("switch", "eager")
    neovim = Neovim(site, ".roomodes")
    assert neovim.lua("vim.bo.filetype") == "json.roomodes"
    shows(neovim.mode, "untrusted")
    neovim.choose_next("Trust")
    neovim.press(":ModeTrust<CR>")
    shows(neovim.mode, "untrusted", present=False)
    assert "With trust, an agent may also" in neovim.lua("table.concat(vim.g.behind_picker)")
    neovim.press(":ModeRevokeTrust<CR>")
    shows(neovim.mode, "untrusted")

    asker = ask_to_write(site, ".roomodes", "\n+".join([*"abcdefghijk", "the_last_line"]))
    shows(neovim.prompt, ":ModeReview")
    neovim.press(":ModeReview<CR>")
    shows(neovim.text, "+the_last_line")
    neovim.answer(False)
    assert asker.result() == "deny"
    shows(neovim.text, "+the_last_line", present=False)


def ask_to_write(site, path, text):
    return site.enter_context(ThreadPoolExecutor()).submit(Chat(site).write, path, text)


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_missed_request_for_an_unlisted_mode_can_be_taken(site, driver):
    site.write("app.py", "print(1)\n")
    site.run("switch", "plan")
    site.run("request-switch", "code", "--timeout", "0")
    editor = driver(site, "app.py")
    shows(editor.mode, "missed code")
    if driver is Neovim:
        editor.choose_next("an agent asked")
        editor.press(":Mode<CR>")
    else:
        editor.switch("code", "Code")
    eventually(lambda: site.json("status")["mode"]["slug"] == "code")


def test_vscode_with_two_folders(site):
    other = site.write(site.base / "other/.roomodes", "customModes: []").parent
    site.write(other / "second.py", "")
    site.run("switch", "plan", "--workspace", other)
    Chat(site, "one").prompt("Work here")
    Chat(site, "two", other).prompt("Work there")
    folders = [{"path": str(each)} for each in (site.root, other)]
    code = VSCode(
        site, window=site.write(site.home / "both.code-workspace", json.dumps({"folders": folders}))
    )
    shows(code.mode, "Agent · in project")
    code.pick("Control+P", "second.py")
    shows(code.mode, "Plan · in other")
    code.switch_agent("Work here", "Ask")
    eventually(lambda: modes_by_agent(site) == {"one": "chat"})
    shows(code.mode, "Plan · in other")


def test_vscode_run_from_start_to_apply(site, runs):
    runs.use_fake()
    site.project_modes(mode("source", edit("^src/")))
    code = VSCode(site)
    code.view("Runs").get_by_role("button", name="Start a Run").click()
    code.titled("The task")
    code.page.keyboard.type("echo mended > src/app.py\n")
    code.titled("In Which Mode?")
    code.pick(None, "Source")
    code.titled("Start From What?")
    code.pick(None, "The last commit")
    code.open_row("Runs", "src/app.py", until="original")
    shows(lambda: " ".join(code.page.locator(".monaco-diff-editor").all_inner_texts()), "original")
    assert [run["mode"] for run in site.json("run", "list")["runs"]] == ["source"]
    code.use("Runs", "finished", "Apply")
    shows((site.root / "src/app.py").read_text, "mended")
    shows(code.view("Runs").inner_text, "applied")
    code.use("Runs", "finished", "Archive")
    shows(code.view("Runs").inner_text, "Start a Run")


def test_neovim_run_from_start_to_apply(site, runs):
    runs.use_fake()
    site.project_modes(mode("source", edit("^src/")))
    neovim = Neovim(site)
    neovim.press(":ModeRun --mdoe source true<CR>")
    shows(neovim.messages, "--mdoe is not a flag")
    neovim.press("<CR>:ModeRun echo mended > src/app.py --mode source<CR>")
    [run] = eventually(lambda: site.json("run", "list")["runs"])
    assert run["mode"] == "source"
    runs.until(run["id"], "finished")
    neovim.choose_next(run["id"], run["id"])
    neovim.press(":ModeRunDiff<CR>")
    shows(neovim.text, "-original|+mended")
    neovim.press(":ModeRunApply<CR>")
    shows((site.root / "src/app.py").read_text, "mended")
    runs.do("follow-up", run["id"], "touch src/more.py")
    runs.until(run["id"], "finished")
    neovim.choose_next(run["id"], "Archive")  # it asks, since the follow-up is not applied
    neovim.press(":ModeRunArchive<CR>")
    shows(neovim.messages, "is archived. Its work is on")


def test_vscode_marks_files_that_the_mode_may_not_edit(site):
    for name in ("app.py", "notes.md"):
        site.write(name, "")
    site.run("switch", "plan")
    code = VSCode(site, settings={"agentModes.markLockedFiles": True})
    marked = code.page.locator('.explorer-folders-view [class*="decoration-itemBadge"]')
    eventually(lambda: marked.all_inner_texts() == ["app.py"], marked.all_inner_texts)


def test_watch_shows_agents_and_allows_a_denial_once(site):
    site.run("switch", "plan")
    chat = Chat(site)
    chat.prompt("Plan the release")
    terminal = Terminal(site, COMMAND, "watch")
    terminal.expect("Plan the release")
    assert chat.write("fix.py") == "deny"
    terminal.expect("fix.py")
    terminal.press("e")
    eventually(lambda: was_allowed(site), terminal.screen)
    assert chat.write("fix.py") != "deny"
