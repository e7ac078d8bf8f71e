"""The same story in each real editor, then what is particular to each."""

import json
import shutil
import time

import pytest

from tests.editors.drivers import Helix, Neovim, VSCode, shows, slug
from tests.support.site import COMMAND, PROJECT, commit_all, eventually, mode, outcome
from tests.support.tools import Terminal, installed

MODES = "customModes:\n  - slug: docs\n    name: Docs\n    roleDefinition: Writes docs.\n    groups: [raed]"
REASON = "See [this](command:evil)"


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_story(site, driver):
    site.write(".roomodes", "# A file this long gets no edits in advance.\n" * 1_500 + MODES)
    editor = driver(site, ".roomodes")

    shows(editor.problems, "raed")
    editor.replace_last_line("groups: [read]")
    shows(editor.problems, "Roo Code", present=False)
    shows(editor.problems, "raed", present=False)

    editor.switch("plan", "Plan")
    eventually(lambda: slug(site) == "plan")
    site.run("switch", "chat")
    shows(editor.mode, "Ask")

    for approve, target, expected in ((False, "agent", "rejected"), (True, "debug", "approved")):
        asker = site.ask(target, "--reason", REASON, "--timeout", "600")
        for text in ("Switch to", "edit any file", "command:evil", "every agent", " by "):
            shows(editor.prompt, text)
        editor.type_on()
        editor.answer(approve)
        assert outcome(asker) == expected
        shows(editor.prompt, "Switch to", present=False)
    shows(editor.mode, "Debug")

    asker = site.spawn("request-switch", "plan", "--timeout", "8", "--json")
    shows(editor.prompt, "Switch to Plan")
    assert outcome(asker) == "timeout"
    shows(editor.prompt, "Switch to", present=False)
    shows(editor.mode, "missed plan")

    site.global_modes(mode("mine", "read"))
    site.run("switch", "mine")
    site.global_modes(mode("mine", "raed"))
    shows(editor.mode, "stale")
    site.global_modes()
    shows(editor.mode, "mine is gone")
    shows(editor.mode, "no agent")

    editor.refactor("built-in Plan")  # an edit that is worked out once it is picked
    shows(lambda: editor.save() or site.modes_file.read_text()[-1_000:], "- slug: plan")


def test_vscode_never_brings_back_the_row_of_a_request_that_has_ended(site):
    editor = VSCode(site)
    site.run("switch", "chat")
    for _ in range(6):
        asker = site.ask("agent", "--timeout", "600")
        shows(editor.prompt, "Switch to")
        editor.answer(False)
        assert outcome(asker) == "rejected"
        shows(editor.prompt, "Switch to", present=False)


def test_two_editors_on_one_workspace_with_no_modes_file(site):
    site.write("app.py", "print(1)\n")
    neovim, helix = Neovim(site), Helix(site, "app.py")
    neovim.switch("plan", "Plan")
    shows(helix.mode, "Plan")
    asker = site.ask("agent")
    shows(neovim.prompt, "Switch to Agent")
    shows(helix.prompt, "Switch to Agent")
    helix.answer(True)
    assert outcome(asker) == "approved"
    shows(neovim.prompt, "Switch to", present=False)
    shows(neovim.mode, "Agent")


def test_neovim_keys_events_health_and_directory(site):
    neovim = Neovim(site)
    neovim.press(":au User AgentModesChanged let g:heard = 'yes'<CR>")
    site.run("keybinding", "plan", "alt+p")
    shows(lambda: neovim.lua('vim.fn.maparg("<M-p>", "n")'), "Mode plan")
    neovim.press("<M-p>")
    shows(neovim.mode, "Plan")
    assert neovim.lua("vim.g.heard") == "yes"

    neovim.press(":lua vim.ui.select = function(items, _, choose) choose(items[2]) end<CR>:Mode<CR>")
    shows(neovim.mode, "Ask")

    neovim.press("ione")
    site.settings("a_long_and_unknown_setting = true")  # its message must not ask for Enter
    shows(lambda: neovim.lua('vim.fn.execute("messages")'), "…")
    site.ask("agent")
    shows(neovim.prompt, "Switch to")
    neovim.press(" two<CR>three<Esc>")
    shows(lambda: neovim.lua('table.concat(vim.fn.getline(1, "$"), "|")'), "one two|three")

    neovim.press(f":cd {site.home}<CR>")
    shows(neovim.mode, "Agent")
    shows(neovim.prompt, "Switch to", present=False)
    neovim.press(":checkhealth agent-modes<CR>")
    shows(lambda: neovim.lua('table.concat(vim.fn.getline(1, "$"))'), f"Workspace: {site.home}")


def test_neovim_creates_on_disk_and_deletes_in_an_unsaved_buffer(site):
    neovim = Neovim(site)

    def buffer():
        return neovim.lua('table.concat(vim.fn.getline(1, "$"))')

    neovim.press(
        ":lua vim.ui.select = function(items, _, choose) choose(items[1]) end<CR>:ModeNew<CR>Release Notes<CR>"
    )
    shows(buffer, "slug: release-notes")
    neovim.press("ggO# unsaved<Esc>:ModeDelete release-notes<CR>")
    shows(buffer, "# unsavedcustomModes: []")
    assert "release-notes" in site.modes_file.read_text()


def test_helix_takes_the_printed_keybinding(site):
    site.run("keybinding", "plan", "alt+p")
    site.write(site.home / ".config/helix/config.toml", site.run("keybinding", "--editor", "helix").stdout)
    helix = Helix(site, site.write("app.py", "print(1)\n"))
    helix.terminal.press("M-p")
    helix.terminal.expect("Mode: Plan")


_CALLER = """
const vscode = require("vscode");

async function call(name) {
  const result = await vscode.lm.invokeTool(name, { input: { mode: "chat", reason: "By tool" } });
  vscode.window.showInformationMessage("Tool said " + result.content[0].value);
}

async function callThroughMcp() {
  await vscode.commands.executeCommand("workbench.mcp.startServer", "*");
  const tool = vscode.lm.tools.find(({ name }) => /^mcp_.*switch_mode$/.test(name));
  return tool ? call(tool.name) : setTimeout(callThroughMcp, 500);
}

exports.activate = () => {
  vscode.commands.registerCommand("caller.ask", () => call("switch_mode"));
  vscode.commands.registerCommand("caller.mcp", callThroughMcp);
};
"""


def install_caller(site):
    """Another extension, which calls our tools as a chat would. Its name makes it pass for Roo Code too."""
    caller = site.home / "code/extensions/rooveterinaryinc.roo-cline-1.0.0"
    manifest = {"name": "roo-cline", "publisher": "rooveterinaryinc", "version": "1.0.0", "main": "main.js"}
    commands = [
        {"command": "caller.ask", "title": "Agent Modes: Call the Tool"},
        {"command": "caller.mcp", "title": "Agent Modes: Call Through MCP"},
    ]
    site.write(
        caller / "package.json",
        json.dumps(manifest | {"engines": {"vscode": "^1.101.0"}, "contributes": {"commands": commands}}),
    )
    site.write(caller / "main.js", _CALLER)


def test_vscode_chat_gets_our_mcp_server(site):
    install_caller(site)
    code = VSCode(site, settings={"chat.disableAIFeatures": False})
    code.command("Call Through MCP")
    code.click("Yes")  # VS Code asks before any MCP tool runs
    shows(code.prompt, "By tool")
    code.answer(True)
    shows(code.text, "Tool said")
    assert slug(site) == "chat", code.text()


def test_vscode_commands_and_tool(site):
    install_caller(site)
    site.write(
        site.home / "code/User/keybindings.json", '[{"key": "alt+p", "command": "agentModes.switch.mine"}]'
    )
    site.project_modes(mode("mine", "read", name="$(bug) Mine", icon="book", color="#3b82f6"))
    code = VSCode(site)

    code.page.keyboard.press("Alt+P")
    shows(code.mode, "$(bug) Mine")
    assert code.item.locator(".codicon-book").count() == 1
    code.item.hover()
    shows(code.text, "read_file, search_files")
    shows(code.text, "Roo Code has its own mode")

    code.command("Toggle Auto-Run")
    eventually(lambda: site.json("status")["mode"]["autoRun"])
    code.command("Open Global Modes")
    code.page.locator(".editor-instance .monaco-editor.focused").wait_for()
    assert (site.state / "custom_modes.yaml").exists()

    code.command("New Mode")
    code.titled("For this project")
    code.page.keyboard.type("Release Notes\n")
    shows(code.text, '"release-notes"')
    code.command("Delete Mode")
    code.page.locator(".quick-input-widget", has_text="release-notes").wait_for()
    code.pick(None, "Release Notes")
    code.page.get_by_role("button", name="Delete", exact=True).click()
    shows(site.modes_file.read_text, "release-notes", present=False)

    code.command("Restart Server")
    code.command("Call the Tool")
    shows(code.prompt, "By tool")
    code.answer(True)
    shows(code.text, "Tool said approved")

    site.write(site.home / "code/Machine/settings.json", '{"agentModes.serverPath": "no-such-program"}')
    shows(code.text, 'could not run "no-such-program"')


def test_terminal(site):
    note = site.home / "note"
    site.settings(f'notify_command = ["sh", "-c", "echo $0 > {note}"]')
    terminal = Terminal(site, COMMAND, "watch")
    terminal.expect("Mode: Agent")
    for key, expected in (("n", "rejected"), ("y", "approved")):
        asker = site.ask("plan", "--reason", "To think")
        terminal.expect("To think")
        terminal.press("Enter")
        terminal.press(key)
        assert outcome(asker) == expected
        terminal.expect("To think", present=False)
    terminal.expect("Mode: Plan")
    shows(note.read_text, "Switch to Plan?")
    site.run("request-switch", "debug", "--timeout", "0")
    terminal.expect("asked to switch to Debug")
    eventually(lambda: terminal.press("m") or slug(site) == "debug")  # it is ignored for a second


def replace_request(site, asker):
    """Withdraw a request, and make another."""
    asker.kill()
    asker.wait()
    return site.ask("yolo-mode")


def test_key_meant_for_a_withdrawn_request_does_not_approve_the_next(site):
    terminal = Terminal(site, COMMAND, "watch")
    first = site.ask("plan")
    terminal.expect("Switch to Plan")
    second = replace_request(site, first)
    terminal.expect("Switch to YOLO")
    terminal.press("y")
    time.sleep(0.3)  # two keys that come at once count as a paste
    terminal.press("n")
    assert outcome(second) == "rejected"


def test_command_meant_for_a_withdrawn_request_does_not_approve_the_next(site):
    neovim = Neovim(site)
    first = site.ask("plan")
    shows(neovim.prompt, "Switch to Plan")
    neovim.press(":ModeApprove")
    second = replace_request(site, first)
    shows(lambda: neovim.lua('vim.inspect(require("agent-modes.server").approvals)'), "YOLO")
    neovim.press("<CR>:ModeReject<CR>")
    assert outcome(second) == "rejected"


def test_vscode_in_restricted_mode_cannot_trust_by_the_quick_fix(site):
    site.write(
        ".roomodes", "customModes: [{autoRun: true, slug: a, name: A, roleDefinition: A, groups: [edit]}]"
    )
    code = VSCode(site, ".roomodes", restricted=True)
    code.refactor('Trust "a"', keys="Control+.")
    shows(code.page.locator("body").inner_text, "needs a trusted workspace")
    assert not site.mode("a").trusted


def test_neovim_set_up_from_the_docs(site):
    source = site.base / "checkout"
    shutil.copytree(PROJECT / "editor-clients/neovim", source / "editor-clients/neovim")
    commit_all(source)
    docs = (PROJECT / "docs/editors.md").read_text()
    set_up = docs[docs.index("vim.pack.add") : docs.index("-- With lazy.nvim")].replace(
        "CHECKOUT", str(source)
    )
    status_line = next(line for line in docs.splitlines() if line.startswith("vim.o.statusline"))
    site.write(site.home / ".config/nvim/init.lua", set_up + status_line)
    terminal = Terminal(site, installed("nvim/bin/nvim"))
    terminal.expect("Proceed?")
    terminal.press("y", "Enter")
    terminal.expect("Agent [no agent]")


@pytest.mark.parametrize("driver", [VSCode, Neovim, Helix])
def test_mode_of_the_active_files_workspace(site, driver):
    nested = site.write("part/.roomodes", "customModes: []").parent
    site.write("part/inner.py", "print(1)\n")
    site.run("switch", "plan", "--workspace", nested)
    editor = driver(site, "inner.py" if driver is VSCode else "part/inner.py")
    shows(editor.mode, "Plan")
    if driver is VSCode:
        shows(editor.mode, "in part")
        editor.command("Switch All Agents")
        editor.titled("Switch All Agents")
        assert "part:" not in editor.page.locator(".quick-input-title").inner_text()
        editor.page.keyboard.press("Escape")
        editor.pick("F1", "View: Close All Editors")
        shows(editor.mode, "Agent")


def test_watch_all_answers_for_another_workspace(site):
    terminal = Terminal(site, COMMAND, "watch", "--all")
    terminal.expect("Mode: Agent")
    asker = site.spawn("request-switch", "plan", "--json", "--workspace", site.home)
    terminal.expect("Switch to Plan")
    terminal.press("y")
    assert outcome(asker) == "approved" and slug(site) == "agent"
