"""A busy day in each real editor: several agents, missed requests and grants."""

import threading
from itertools import count

import pytest

from lsp_server.approvals import switches
from lsp_server.conversations.asker import Asker
from tests.agents.drivers import Codex
from tests.editors.drivers import Helix, Neovim, VSCode, shows
from tests.support.chats import Chat
from tests.support.site import commit_all, eventually, worktree

pytestmark = pytest.mark.posix


def modes(site):
    return {agent["id"]: agent["mode"] for agent in site.json("agents")["agents"]}


def grants(site):
    return site.json("allow", "--list")["grants"]


def ask(site, id, seconds, folder=None):
    asker = Asker(site.open(folder), "default", "codex", timeout_seconds=seconds, conversation=id)
    switches.open_switch(asker, "agent", "The plan is ready, and I need to change the parser")


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_busy_day(site, driver):
    site.write("app.py", "print(1)\n")
    commit_all(site.root)
    site.switch("plan")
    tree = worktree(site.root, site.base / "tree")
    chats = {id: Chat(site, id, tree if id == "away" else None) for id in ("one", "two", "three", "away")}
    for id, chat in chats.items():
        chat.prompt(f"Task {id}")
    editor = driver(site, "app.py")

    ask(site, "two", 600)
    for text in ("Task two", "change the parser", "this agent alone"):
        shows(editor.prompt, text)
    editor.answer(True)
    eventually(lambda: modes(site) == dict.fromkeys(chats, "plan") | {"two": "agent"})
    editor.rejoin("Task two")
    eventually(lambda: set(modes(site).values()) == {"plan"})

    ask(site, "away", 0, tree)
    shows(editor.mode, "missed agent")
    editor.grant_missed("tree")
    eventually(lambda: modes(site) == dict.fromkeys(chats, "plan") | {"away": "agent"})
    shows(editor.mode, "missed", present=False)

    assert chats["one"].write("fix.py") == "deny"
    editor.allow("fix.py", "Allow for an hour")
    eventually(lambda: grants(site))
    assert [chats["one"].write("fix.py", text) for text in "ab"] == [None, None]
    editor.revoke("fix.py")
    eventually(lambda: not grants(site))
    assert chats["one"].write("fix.py") == "deny"


def test_vscode_click_hits_its_own_row_while_calls_stream_in(site):
    site.switch("plan")
    linter, other = Chat(site, "linter"), Chat(site, "other")
    assert linter.shell("npm run lint > report.txt") == "deny"
    code = VSCode(site)
    row = code.row("Activity", "npm run lint")
    row.hover()
    button = row.get_by_role("button", name="Allow...")
    button.hover()
    place, is_over = button.bounding_box(), threading.Event()

    def stream():
        for number in count():
            other.write(f"{number}.md"), other.shell("ls"), other.shell(f"rm -rf src{number % 4}")
            if is_over.is_set():
                break

    streaming = threading.Thread(target=stream)
    streaming.start()
    site.callback(streaming.join), site.callback(is_over.set)
    code.row("Activity", "rm -rf src3").wait_for()
    shows(code.view("Activity").inner_text, "2×")
    assert button.bounding_box() == place and "run ls" not in code.view("Activity").inner_text()
    code.page.mouse.down(), code.page.mouse.up()
    code.reply("npm run lint", "Allow once")
    [grant] = eventually(lambda: grants(site))
    assert (grant["agent"], grant["summary"]) == ("linter", 'run "npm run lint > report.txt"')


def test_vscode_shows_a_timed_grant_until_it_expires_and_an_edit_before_it_is_allowed(site):
    site.switch("plan")
    chat, code = Chat(site), VSCode(site)
    assert chat.write("fix.py", "the_new_line") == "deny"
    code.row("Activity", "fix.py").wait_for()
    site.run("allow", "--for", "5s")
    shows(code.view("Activity").inner_text, "Allowed by you")
    shows(code.view("Activity").inner_text, "Allowed by you", present=False)
    assert chat.write("fix.py", "the_new_line") == "deny"

    code.use("Activity", "fix.py", "Allow...")
    shows(code.text, "+the_new_line")
    code.reply("fix.py", "Always allow")
    shows(code.text, "+customModes")
    code.reply("is copied to", "Make this change")
    eventually(lambda: grants(site))
    assert chat.write("fix.py", "any") is None


def test_vscode_takes_a_real_agent_from_denial_to_approval(site):
    site.settings("switch.timeout_seconds = 600")
    site.write("README.md", "")
    commit_all(site.root)
    site.switch("plan")
    agent = Codex(site)
    site.run("install", "codex")
    code = VSCode(site)
    write = agent.shell("echo made > fix.py")
    process = agent.start(write, agent.ours("switch_mode", mode="agent", reason="To write fix.py"), write)
    code.row("Activity", "fix.py").wait_for()
    shows(code.toasts, "codex asks: Switch to Agent?")
    shows(code.prompt, "To write fix.py")
    assert not (site.root / "fix.py").exists()
    code.answer(True)
    agent.finish(process)
    assert (site.root / "fix.py").read_text() == "made\n"
