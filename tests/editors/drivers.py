"""Each editor behind the same few methods, doing what its user would do."""

import json
import re
import subprocess
import time

import pytest

from tests.support.site import PATIENCE, PROJECT, eventually
from tests.support.tools import Terminal, from_system, installed, socket_path, start


class Neovim:
    def __init__(self, site, *files):
        self.site, self.socket, self.program = site, socket_path(site), installed("nvim/bin/nvim")
        set_up = f"lua vim.opt.rtp:append('{PROJECT}/editor-clients/neovim')"
        command = [
            self.program,
            "--clean",
            "--headless",
            "-n",
            "--listen",
            self.socket,
            "--cmd",
            set_up,
            *files,
        ]
        start(site, command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(self.mode)

    def remote(self, *arguments):
        command = [self.program, "--clean", "--headless", "--server", self.socket, *arguments]
        options = {
            "cwd": self.site.home,
            "env": self.site.environment,
            "stdin": subprocess.DEVNULL,
            "timeout": PATIENCE,
        }
        return subprocess.run(command, capture_output=True, text=True, **options).stdout

    def lua(self, expression):
        return self.remote("--remote-expr", f"luaeval('{expression}')")

    def press(self, keys):
        self.remote("--remote-send", keys)

    def mode(self):
        return self.lua('require("agent-modes").status()')

    def problems(self):
        return self.lua("vim.inspect(vim.diagnostic.get(0))")

    def replace_last_line(self, text):
        self.press(f"Gcc{text}<Esc>")

    def switch(self, slug, name):
        self.press(f":Mode {slug[:3]}<Tab><CR>")

    def prompt(self):
        return self.lua(
            "vim.iter(vim.api.nvim_list_wins())"
            ':filter(function(w) return vim.fn.win_gettype(w) == "popup" end)'
            ':map(function(w) return vim.fn.getbufline(vim.fn.winbufnr(w), 1, "$") end):flatten():join(" ")'
        )

    def type_on(self):
        self.press("A<CR><BS><Esc>")

    def answer(self, approve):
        self.press(":ModeApprove<CR>" if approve else ":ModeReject<CR>")

    def grant_missed(self, text):
        self.choose_next(text, "Grant")
        self.press(":ModeMissed<CR>")

    def rejoin(self, title):
        self.choose_next(title)
        self.press(":ModeRejoin<CR>")

    def revoke(self, text):
        self.choose_next(text)
        self.press(":ModeRevoke<CR>")

    def choose_next(self, *texts):
        """Have the next pickers take the item that holds each text."""
        wanted = ", ".join(f"[[{text}]]" for text in texts)
        self.press(
            f":lua local wanted = vim.iter({{{wanted}}}); vim.ui.select = function(items, options, choose) "
            "local text = wanted:next(); vim.g.behind_picker = vim.fn.getline(1, '$'); "
            "choose(vim.iter(items):find(function(item) "
            "return (options.format_item or tostring)(item):find(text, 1, true) end)) end<CR>"
        )

    def text(self):
        return self.lua('table.concat(vim.fn.getline(1, "$"), "|")')

    def messages(self):
        return self.lua('vim.fn.execute("messages")')

    def allow(self, text, life):
        self.choose_next(life)
        self.press(":ModeLog<CR>")
        eventually(lambda: text in self.text(), self.text)
        self.press(f"/{text}<CR>:ModeAllow<CR>")

    def switch_agent(self, title, name):
        self.choose_next(title, name)
        self.press(":ModeAgents<CR>")

    def refactor(self, title):
        has_title = f"function(item) return item.action.title:find('{title}', 1, true) end"
        self.press(
            f":lua vim.ui.select = function(items, _, choose) choose(vim.iter(items):find({has_title})) end<CR>"
        )
        self.press("gra")

    def save(self):
        self.press(":w<CR>")

    def reload(self):
        self.press(":edit!<CR>")

    def undo_warning(self):
        self.choose_next("Warning: ")
        self.press(":ModeUndo<CR>")

    def undo_change(self, path, shown):
        self.choose_next(path)
        self.press(":ModeChanges<CR>")
        eventually(lambda: shown in self.text() and self.lua("vim.wo.diff") == "true", self.messages)
        self.press(":ModeUndo<CR>")


class Helix:
    def __init__(self, site, *files):
        program = installed("helix/bin/hx")
        site.environment["PATH"] += f":{program.parent}"
        assert site.run("install", "helix").returncode == 0
        self.terminal = Terminal(site, program, *files)
        self.terminal.expect("NOR")
        eventually(self.mode, self.terminal.screen)

    def escape(self):
        self.terminal.press("Escape")
        time.sleep(0.1)  # or the next key would count as Alt

    def menu(self):
        self.terminal.press("Space", "a")
        for _ in range(20):
            if re.search(r"Mode: .*\n(.*\n)*.*Switch to", screen := self.terminal.screen()):
                return screen
            time.sleep(0.05)
        return ""

    def choose(self, title):
        rows = eventually(self.menu, self.terminal.screen).splitlines()
        starts = "Ruff|Mode|Reject|Approve.*|Grant.*|Dismiss|Allow.*|Revoke|Rejoin the others|Keep|Undo|Redo"
        entries = [
            row for row in rows[:-2] if re.search(rf"({starts}): |Override the |Switch to .*[^?] *$", row)
        ]
        assert any(title in row for row in entries), "\n".join(rows)
        index = next(at for at, row in enumerate(entries) if title in row)
        self.terminal.press(*["Down"] * index, "Enter")

    def mode(self):
        shown = re.search("Mode: (.*)", self.menu())
        self.escape()
        return shown[1] if shown else ""

    def problems(self):
        self.terminal.press("Space", "d")
        self.terminal.expect("severity")
        screen = self.terminal.screen()
        self.escape()
        return "\n".join(re.findall(r"(?:ERROR|WARN).*", screen))

    def replace_last_line(self, text):
        self.terminal.press("g", "e", "g", "s", "v", "g", "l", "c", text)
        self.escape()
        self.terminal.press("g", "g")  # menus open at the cursor, and are cut short at the screen's end

    def switch(self, slug, name):
        self.choose(f"Switch to {name}")

    def prompt(self):
        screen = self.terminal.screen()
        return " ".join(screen.split()) if "Newly granted" in screen else ""

    def type_on(self):
        self.terminal.press("Enter")

    def answer(self, approve):
        self.choose("Approve: " if approve else "Reject: ")

    def grant_missed(self, text):
        self.choose("Grant: ")

    def rejoin(self, title):
        self.choose("Rejoin the others: ")

    def revoke(self, text):
        self.choose("Revoke: ")

    def allow(self, text, life):
        self.choose(f"{life}: ")

    def refactor(self, title):
        self.choose(title)

    def save(self):
        self.terminal.press(":w", "Enter")

    def reload(self):
        self.terminal.press(":reload", "Enter")

    def undo_warning(self):
        self.choose("Undo: the breach")

    def undo_change(self, path, shown):
        self.choose("Undo: the latest turn")


class VSCode:
    def __init__(self, site, *files, restricted=False, window=None, settings=None):
        from playwright.sync_api import sync_playwright

        program, browser = installed("code-server/bin/code-server"), from_system("chromium")
        package = PROJECT / "editor-clients/vscode/agent-modes.vsix"
        if not package.exists():
            pytest.skip("the extension is not packaged: run make vsix")
        environment = {
            **site.environment,
            "PATH": f"{program.parent}:{site.environment['PATH']}",
            "EXTENSIONS_GALLERY": "{}",
        }
        site.write(site.home / ".profile", f"export PATH='{environment['PATH']}'")  # it asks a login shell
        data = site.home / "code"
        site.write(data / "User/settings.json", json.dumps(_VSCODE_SETTINGS | (settings or {})))
        command = [program, "--user-data-dir", data, "--extensions-dir", data / "extensions"]
        subprocess.run(
            [*command, "--install-extension", package], env=environment, check=True, capture_output=True
        )
        log = site.write(site.home / "code.log", "")
        quiet = ["--disable-telemetry", "--disable-update-check"]
        if not restricted:
            quiet.append("--disable-workspace-trust")
        local = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--session-socket", socket_path(site)]
        start(site, [*command, *quiet, *local], env=environment, stdout=site.enter_context(log.open("w")))
        address = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()), log.read_text)[0]

        playwright = site.enter_context(sync_playwright())
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(
            executable_path=browser, args=[only_loopback], env=site.environment
        )
        site.callback(chromium.close)
        self.page = chromium.new_page(viewport={"width": 1100, "height": 720})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.goto(f"{address}/?workspace={window}" if window else f"{address}/?folder={site.root}")
        self.item = self.page.locator('[id="agent-modes.agent-modes.mode"]')
        self.item.filter(has_not_text="starting").wait_for(timeout=180_000)
        for file in files:
            self.pick("Control+P", file)
            self.page.locator(".editor-instance .view-line").first.wait_for()

    def pick(self, keys, text):
        if keys:
            self.page.keyboard.press(keys)
        self.page.locator(".quick-input-widget input:focus").wait_for()
        self.page.keyboard.type(text)
        self.page.locator(".quick-input-list .monaco-list-row.focused", has_text=text).wait_for()
        self.page.keyboard.press("Enter")

    def command(self, title):
        self.pick("F1", f"Agent Modes: {title}")

    def mode(self):
        return self.item.inner_text()

    def problems(self):
        if not self.page.locator(".markers-panel").is_visible():
            self.page.keyboard.press("Control+Shift+M")
        return " ".join(self.page.locator(".markers-panel .monaco-list-row").all_inner_texts())

    def replace_last_line(self, text):
        self.page.keyboard.press("Control+1")
        for key in ("Control+End", "Shift+Home"):
            self.page.keyboard.press(key)
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Escape")

    def switch(self, slug, name):
        self.pick("Control+Alt+M", name)

    def text(self):
        return self.page.locator("body").inner_text().replace("\N{NO-BREAK SPACE}", " ")

    def view(self, name):
        """One part of the Agent Modes view, which is opened first."""
        if not self.page.locator(".sidebar .composite.title", has_text="Agent Modes").is_visible():
            self.page.locator(".activitybar").get_by_role("tab", name="Agent Modes").click()
            self.page.mouse.move(600, 5)  # or the tab's tooltip would cover a row
        if name == "Agents":  # while it is the only part, it has no heading
            return self.page.locator(".sidebar .pane", has=self.page.locator('[aria-label*="Agents"]')).first
        return self.page.locator(".pane", has=self.page.locator(f'.pane-header[aria-label^="{name}"]'))

    def row(self, view, text):
        return self.view(view).locator(".monaco-list-row", has_text=text).first

    def open_row(self, view, text, until):
        self.row(view, text).click()
        shows(self.text, until)

    def use(self, view, text, button):
        """Point at a row once it has a button, and click that."""
        row = (
            self.view(view)
            .locator(".monaco-list-row", has_text=text, has=self.page.locator(f'[aria-label="{button}"]'))
            .first
        )
        self.page.mouse.move(600, 715)  # which closes any tooltip
        row.hover()
        row.get_by_role("button", name=button, exact=True).click()

    def click(self, button):
        self.page.get_by_role("button", name=button, exact=True).last.click()

    def titled(self, title):
        self.page.locator(".quick-input-widget", has_text=title).wait_for()

    def allow(self, text, life):
        self.use("Activity", text, "Allow...")
        self.reply(text, life)

    def toasts(self):
        return " ".join(self.page.locator(".notification-toast").all_inner_texts())

    def reply(self, question, link):
        toast = self.page.locator(".notification-toast", has_text=question)
        toast.get_by_role("link", name=link, exact=True).click()

    def grant_missed(self, text):
        self.use("Requests", "Missed: ", "Grant")

    def rejoin(self, title):
        self.use("Agents", title, "Rejoin the Others")

    def revoke(self, text):
        self.use("Activity", text, "Revoke")

    def switch_agent(self, title, name):
        self.use("Agents", title, "Change This Agent's Mode")
        self.pick(None, name)

    def prompt(self):
        """The text of the requests that wait."""
        rows = " ".join(self.view("Requests").locator(".monaco-list-row").all_inner_texts())
        return " ".join(rows.split()).partition("Missed: ")[0]

    def type_on(self):
        self.page.keyboard.press("Enter")

    def answer(self, approve):
        self.use("Requests", "", "Approve" if approve else "Reject")

    def refactor(self, title, keys="Control+Shift+R"):
        self.page.keyboard.press("Control+1")
        entry = self.page.locator(".action-widget .monaco-list-row", has_text=title)
        eventually(lambda: entry.is_visible() or self.page.keyboard.press(keys) or time.sleep(1))
        self.page.mouse.move(0, 0)  # the menu ignores the mouse until it has moved
        self.page.mouse.move(5, 5)
        entry.click()

    def save(self):
        self.page.keyboard.press("Control+S")

    def reload(self):
        self.pick("F1", "File: Revert File")

    def undo_warning(self):
        self.reply("", "Undo")

    def undo_change(self, path, shown):
        self.open_row("Agents", re.compile(r"files? changed"), until="Turn")  # a warning says "changed" too
        self.open_row("Agents", path, until=shown)
        self.use("Agents", path, "Undo")


_VSCODE_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "terminal.integrated.gpuAcceleration": "off",
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
}


def shows(read, text, present=True):
    eventually(lambda: (text in read()) == present, lambda: f"{text!r}, {present=}: {read()}")


def slug(site):
    return site.json("status")["mode"]["slug"]
