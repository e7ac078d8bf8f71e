"""Seeing and steering agents from each real editor."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.editors.drivers import Helix, Neovim, VSCode, shows, slug
from tests.support.chats import Chat
from tests.support.site import COMMAND, edit, eventually, mode
from tests.support.tools import Terminal

EAGER = mode("eager", "read", "edit", autoRun=True)


def modes_by_agent(site):
    return {agent["id"]: agent["mode"] for agent in site.json("agents")["agents"]}


def was_allowed(site):
    return any(event["kind"] == "exception" for event in site.json("log")["events"])


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_steering_from_plan(site, driver):
    site.write("app.py", "print(1)\n")
    site.write("notes.md", "")
    site.run("switch", "plan")
    site.run("request-switch", "code", "--timeout", "0")
    if driver is VSCode:
        editor = VSCode(site, "app.py", settings={"agentModes.markLockedFiles": True})
        sees_which_files_the_mode_may_not_edit(editor)
    else:
        editor = driver(site, "app.py")
    takes_a_missed_request_for_an_unlisted_mode(site, editor)
    site.run("switch", "plan")
    allows_a_denial_once(site, editor)
    if driver is not Helix:
        switches_one_of_two_agents(site, editor)


def sees_which_files_the_mode_may_not_edit(code):
    marked = code.page.locator('.explorer-folders-view [class*="decoration-itemBadge"]')
    eventually(lambda: marked.all_inner_texts() == ["app.py"], marked.all_inner_texts)


def takes_a_missed_request_for_an_unlisted_mode(site, editor):
    shows(editor.mode, "missed code")
    if isinstance(editor, Neovim):
        editor.choose_next("an agent asked")
        editor.press(":Mode<CR>")
    elif isinstance(editor, Helix):
        editor.grant_missed("Code")
    else:
        editor.switch("code", "Code")
    eventually(lambda: slug(site) == "code")


def allows_a_denial_once(site, editor):
    chat = Chat(site, "planner")
    chat.prompt("Plan the release")
    assert chat.write("fix.py") == "deny"
    editor.allow("fix.py", "Allow once")
    eventually(lambda: was_allowed(site))
    assert [chat.write("fix.py") == "deny" for _ in range(2)] == [False, True]


def switches_one_of_two_agents(site, editor):
    coder = Chat(site, "coder")
    coder.prompt("Mend the parser")
    editor.switch_agent("Mend the parser", "Debug")
    eventually(lambda: modes_by_agent(site) == {"planner": "plan", "coder": "debug"})
    shows(editor.mode, "codex in debug")
    if isinstance(editor, VSCode):
        coder.send(hook_event_name="SubagentStart", agent_id="sub", agent_type="explorer")
        assert editor.row("Agents", "explorer").get_attribute("aria-level") == "2"


def test_vscode_walkthrough_leads_to_an_enforced_mode(site):
    settings = site.write(site.home / ".gemini/settings.json", "{}\n")
    code = VSCode(site)
    done = code.page.locator(".getting-started-step .codicon.complete")

    def press(step, button):
        if not code.page.locator(".getting-started-step").first.is_visible():
            code.command("Get Started")
        step = code.page.locator(f'.getting-started-step[data-step-id$="#{step}"]')
        if "expanded" not in step.get_attribute("class"):
            step.locator(".step-title").click()
        step.get_by_role("button", name=button).click()

    press("make", "New Mode")
    code.titled("For this project")
    code.page.keyboard.press("Escape")
    press("connect", "Connect an Agent")
    assert done.count() == 0
    code.pick(None, "gemini")
    shows(code.text, "BeforeTool")
    code.page.locator(".editor-instance .view-line").first.click(force=True)
    assert settings.read_text() == "{}\n"
    code.reply("Make these changes", "Connect")
    shows(code.text, "gemini is connected")
    assert "hook gemini" in settings.read_text()

    press("make", "New Mode")
    code.titled("For this project")
    code.page.keyboard.type("Reader\n")
    shows(code.text, "slug: reader")
    press("pick", "Switch Mode")
    code.pick(None, "Reader")
    shows(code.mode, "Reader")
    eventually(lambda: done.count() == 3)
    assert Chat(site).write("a.py") == "deny"
    code.use("Activity", "a.py", "Go to the Limit")
    shows(code.text, "Ln 6,")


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
    code = VSCode(site)
    code.command("Start Background Run")
    code.titled("The task")
    code.page.keyboard.type("touch new\n")
    code.titled("In Which Mode?")
    code.pick(None, "Background")
    shows(code.text, "Run touch-new is finished")
    code.command("Follow Background Run")
    code.titled("touch-new")
    code.pick(None, "touch-new")
    shows(code.text, "Finished.")
    runs.do("archive", "touch-new")

    site.project_modes(mode("source", edit("^src/")))
    shows(code.toasts, "Run touch-new is finished", present=False)
    code.command("Start Background Run")
    code.titled("The task")
    code.page.keyboard.type("echo mended > ")
    code.page.mouse.click(700, 400)
    code.page.locator(".quick-input-widget input").click()
    code.page.keyboard.press("End")
    code.page.keyboard.type("src/app.py\n")
    code.titled("In Which Mode?")
    code.pick(None, "Source")
    code.titled("Start From What?")
    code.pick(None, "The last commit")
    code.open_row("Runs", "src/app.py", until="original")
    shows(lambda: " ".join(code.page.locator(".monaco-diff-editor").all_inner_texts()), "original")
    run = site.json("run", "list")["runs"][-1]
    assert run["mode"] == "source"
    runs.do("follow-up", run["id"], "echo mended_again > src/app.py")
    shows(lambda: " ".join(code.page.locator(".monaco-diff-editor").all_inner_texts()), "mended_again")
    code.use("Runs", "finished", "Apply")
    shows((site.root / "src/app.py").read_text, "mended")
    shows(code.view("Runs").inner_text, "applied")
    code.use("Runs", "finished", "Archive")
    code.view("Runs").wait_for(state="hidden")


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


def test_vscode_says_why_nothing_works(site):
    site.write(".roomodes", "customModes: [{slug: agent, groups: [read")
    code = VSCode(site)
    shows(code.mode, "read only")
    code.command("Open Settings")
    shows(code.text, '# default_mode = "agent"')
    site.write(site.home / "code/Machine/settings.json", '{"agentModes.serverPath": "no-such-program"}')
    shows(code.view("Agents").inner_text, "server is not running")
    code.click("Hide")
    code.command("Connect an Agent")
    shows(code.toasts, 'could not run "no-such-program"')
    assert "ENOENT" not in code.toasts()
