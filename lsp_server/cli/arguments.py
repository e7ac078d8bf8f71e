"""Every subcommand and its flags."""

import os
from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
    _SubParsersAction,
)
from collections.abc import Callable, Sequence
from functools import partial

import lsp_server
from lsp_server.agents import AGENTS
from lsp_server.cli.environment import default_session
from lsp_server.cli.examples import EXAMPLES
from lsp_server.cli.overview import overview
from lsp_server.model.environment import FOLDER_FLAGS, LOG_LEVELS
from lsp_server.protocol import times

_FORMATS = ("text", "json", "github", "sarif")


class _ShowVersion(Action):
    """As argparse's own, but it looks the version up only if it is asked for."""

    def __call__(self, parser: ArgumentParser, *_: object) -> None:
        print(f"agent-modes {lsp_server.__version__}")
        parser.exit()


def parse(words: Sequence[str]) -> Namespace:
    if "_ARGCOMPLETE" in os.environ:
        from lsp_server.cli.commands.completion import complete  # only a shell has use for it

        complete(parser())
    arguments = parser().parse_args(words or ["status"])
    if not words:
        arguments.run = "modes:welcome"
    arguments.named_session, arguments.session = arguments.session, arguments.session or default_session()
    return arguments


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="agent-modes",
        usage="%(prog)s COMMAND [-h] ...",
        description="Give AI coding agents a role, and limit their tools.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    # argparse cannot group subcommands, so its own list gives way to the overview.
    commands = top.add_subparsers(prog=top.prog, metavar="COMMAND", required=True, help=SUPPRESS)

    shared = ArgumentParser(add_help=False)
    shared.add_argument("--workspace", metavar="DIR", default=".", help="a folder of the workspace")
    shared.add_argument("--session", metavar="NAME", type=_name, help="which session")
    shared.add_argument("--json", action="store_true", help="print the result as JSON")
    shared.add_argument("--log-level", choices=LOG_LEVELS, help="default: warning, or info with a log file")
    shared.add_argument("--log-file", metavar="FILE", help="write the log there, and not to stderr")

    def command(
        name: str, run: str, help: str, under: "_SubParsersAction[ArgumentParser]" = commands
    ) -> ArgumentParser:
        added = under.add_parser(name, help=help, description=help, parents=[shared], allow_abbrev=False)
        added.epilog = f"Example: {added.prog} {EXAMPLES[added.prog.removeprefix('agent-modes ')]}".strip()
        added.set_defaults(run=run)
        return added

    each = command("status", "modes:status", "show the current mode")
    each.add_argument("--short", action="store_true", help="one word or so, for a shell prompt")

    each = command("list", "modes:list_modes", "list the modes")
    each.add_argument("--all", action="store_true", help="add those that are unlisted or unavailable")

    each = command("switch", "modes:switch", "change the mode")
    each.add_argument("mode", metavar="MODE")
    either = each.add_mutually_exclusive_group()
    either.add_argument("--agent", metavar="ID", type=_name, help="for this agent alone")
    either.add_argument(
        "--all", action="store_true", help="also for agents and worktrees that have their own"
    )

    command("agents", "roster:list_agents", "list the agents at work, each with its mode")
    each = command("rejoin", "modes:rejoin", "end an agent's own mode, so that it has that of the others")
    each.add_argument("agent", metavar="ID", type=_name)
    command("sessions", "roster:list_sessions", "list the sessions")
    each = command("exec", "roster:execute", "start an agent in a mode of its own")
    each.add_argument("--mode", metavar="MODE", required=True)
    each.add_argument("command", metavar="-- COMMAND", nargs="+")

    confine = command("confine", "confine:confine", "run a command with the mode's file limits enforced")
    confine.add_argument(
        "--mode", metavar="MODE", help="instead of the current mode, or as well as a --session"
    )
    confine.add_argument("--agent", metavar="ID", help="a subagent, whose limits are enforced as well")
    confine.add_argument("--exception", metavar="ID", type=int, help="the id to name after a refusal")
    confine.add_argument("--ticket", metavar="ID", help="from the hook, in place of the other flags")
    confine.add_argument("command", metavar="-- COMMAND", nargs="+")

    for each in (
        command("tools", "modes:tools", "list the tools that an agent may use"),
        command("instructions", "modes:instructions", "print what an agent is told about its mode"),
        can := command("can", "modes:can", "decide a tool call: exit 0 for allow, 1 for deny, 3 for ask"),
    ):
        each.add_argument("--mode", metavar="MODE", help="instead of the current mode")
    can.add_argument("tool", metavar="TOOL", help="such as read_file, write_to_file or execute_command")
    can.add_argument("--path", action="append", default=[], help="from the workspace root; may be repeated")
    can.add_argument("--command", help="the shell command")
    can.add_argument("--server", help="the MCP server")
    can.add_argument("--mcp-tool", metavar="NAME", help="the tool of that server")
    can.add_argument("--target-mode", metavar="MODE", help="the mode of a new task")

    each = command("request-switch", "approvals:request_switch", "ask the user for another mode, and wait")
    each.add_argument("mode", metavar="MODE")
    each.add_argument("--reason", help="shown to the user")
    each.add_argument("--asker", metavar="NAME", help="who is asking")
    each.add_argument("--timeout", metavar="SECONDS", type=_seconds, help="how long to wait")

    _request_commands(command)
    _change_commands(command)

    each = command("check", "check:check", "find mistakes in modes files")
    each.add_argument("files", metavar="FILE", nargs="*", help="default: the files in use; - for stdin")
    each.add_argument("--format", choices=_FORMATS, default="text")
    each.add_argument("--fix", action="store_true", help="apply all safe fixes")
    each.add_argument("--strict", action="store_true", help="fail on warnings too")
    each.add_argument(
        "--ignore", metavar="CODE", action="append", default=[], help="silence a warning or hint"
    )

    each = command("verify", "verify:verify", "check the changed files against a mode")
    each.add_argument(
        "--mode",
        dest="modes",
        metavar="MODE",
        action="append",
        required=True,
        help="as the base defines it; if repeated, any of them may allow a change",
    )
    each.add_argument(
        "--base", metavar="REV", default="HEAD", help="the commit to compare with; default: HEAD"
    )
    each.add_argument("--format", choices=_FORMATS, default="text")

    command("init", "files:init", "write modes that fit this project")

    each = command("delete", "files:delete", "delete a mode")
    each.add_argument("mode", metavar="MODE")
    each.add_argument("--scope", choices=("project", "global"), help="default: both")

    each = command("import", "files:import_", "take in modes, or another program's agents and rules")
    each.add_argument(
        "file",
        metavar="PATH",
        help="a pack, an agent file or a folder of those, settings.json, opencode.json or an ignore file; - for stdin",
    )
    each.add_argument("--scope", choices=("project", "global"), default="project")
    each.add_argument("--dry-run", action="store_true", help="show the changes, and make none")
    either = each.add_mutually_exclusive_group()
    on_conflict = partial(either.add_argument, dest="on_conflict", action="store_const", default="refuse")
    on_conflict("--overwrite", const="overwrite", help="on a conflict, take the file's mode")
    on_conflict("--skip-existing", const="skip", help="on a conflict, keep yours")

    each = command(
        "export", "files:export", "print modes with their rules, or write another program's agent files"
    )
    each.add_argument("modes", metavar="MODE", nargs="*", help="default: all project and global modes")
    each.add_argument("--to", choices=("roo", "opencode", "kilo", "claude", "vscode"), default="roo")
    each.add_argument("--output", metavar="PATH", help="a file for roo, or else a folder")
    each.add_argument(
        "--allow-wider", action="store_true", help="grant a tool whose limit cannot be expressed"
    )
    each.add_argument("--overwrite", action="store_true", help="replace files that differ")
    each.add_argument("--dry-run", action="store_true", help="show the changes, and make none")

    each = command("trust", "preferences:set_trust", "trust what the project's modes grant now")
    each.add_argument("--revoke", action="store_true", help="take the trust back")
    each.add_argument("--dry-run", action="store_true", help="only show what each mode would gain")
    each.add_argument("--yes", action="store_true", help="do not ask, even in a terminal")

    command(
        "accept",
        "preferences:accept",
        "lift the limits that Git or an empty file has dropped",
    )

    each = command("auto-run", "preferences:auto_run", "show or set what runs without asking")
    each.add_argument("level", nargs="?", choices=("off", "on", "full"))
    each.add_argument("--mode", metavar="MODE", help="instead of the current mode")

    each = command("keybinding", "preferences:keybinding", "show or set the keys that switch modes")
    each.add_argument("mode", metavar="MODE", nargs="?")
    each.add_argument("keys", metavar="KEYS", nargs="?", type=_chord, help="such as alt+p; `none` removes it")
    each.add_argument("--editor", choices=("vscode", "helix"), help="print the lines for this editor alone")

    each = command("watch", "watch:watch", "show the mode live, and answer requests with one key")
    each.add_argument("--all", action="store_true", help="take the requests of every workspace")

    for each in (
        install := command("install", "install:install", "add agent-modes to a program's configuration"),
        command("uninstall", "install:uninstall", "take it out again"),
    ):
        either = each.add_mutually_exclusive_group(required=True)
        either.add_argument("name", metavar="NAME", nargs="?", choices=(*AGENTS, "helix"), help="%(choices)s")
        either.add_argument("--all", action="store_true", help="every one that you have")
        if each is install:
            either.add_argument("--list", action="store_true", help="only show which ones you have")
        each.add_argument("--shared", action="store_true", help="in the project's files, for the whole team")
        each.add_argument("--dry-run", action="store_true", help="show the changes, and make none")
    install.add_argument("--languages", metavar="NAME", nargs="+", help="for Helix; default: the common ones")

    runs = commands.add_parser(
        "run",
        help=(about_runs := "hand a task to an agent in the background"),
        description=about_runs,
        epilog=f"Example: agent-modes run start {EXAMPLES['run start']}",
    )
    _run_commands(partial(command, under=runs.add_subparsers(metavar="COMMAND", required=True)))

    command("doctor", "doctor:doctor", "check the files, the store and each agent's set-up")
    each = command("log", "history:log", "show what agents did and were denied, and each switch")
    each.add_argument("--follow", action="store_true", help="keep printing")
    each.add_argument(
        "--agent", metavar="ID", type=_name, help="only this agent's events; a name such as codex works too"
    )
    each.add_argument(
        "--since", metavar="TIME", type=_moment, default=0, help="such as 10m, 2h or 2026-01-31"
    )

    for each in (
        hook := command("hook", "agents:hook", "decide the tool call on stdin; agents run this"),
        command("mcp", "agents:mcp", "run the MCP server; agents run this"),
        confine,
    ):
        for flag, variable in FOLDER_FLAGS.items():
            each.add_argument(flag, dest=flag, metavar="DIR", help=f"{variable}, if that is not set")
    hook.add_argument("name", metavar="NAME", choices=AGENTS, help="%(choices)s")

    each = command("serve", "serve:serve", "run the language server")
    each.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    each.add_argument("--clientProcessId", help="ignored: the server ends when its input does")

    each = command(
        "completion", "completion:print_script", "print the script that completes commands in a shell"
    )
    each.add_argument(
        "shell", metavar="SHELL", choices=("bash", "zsh", "fish", "powershell"), help="%(choices)s"
    )

    helps = {name: each.description or "" for name, each in commands.choices.items()}
    top.epilog = f"{overview(helps)}\n\nExample: agent-modes switch plan"
    return top


def _request_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    command("approvals", "approvals:list_approvals", "list the requests that wait, and those that you missed")
    for each in (
        approve := command("approve", "approvals:approve", "say yes to a request"),
        command("reject", "approvals:reject", "say no to a request"),
    ):
        each.add_argument("id", metavar="ID", nargs="?", help="not needed if there is only one")
        each.add_argument("--missed", action="store_true", help="grant or dismiss one that has timed out")
    either = approve.add_mutually_exclusive_group()
    either.add_argument("--remember", action="store_true", help="allow the same call until the mode changes")
    either.add_argument(
        "--server", action="store_true", help="allow that agent all of the MCP server's tools"
    )
    either = approve.add_mutually_exclusive_group()
    either.add_argument(
        "--only", action="store_const", const=True, help="switch the asker alone, even if no other is at work"
    )
    either.add_argument(
        "--all",
        dest="only",
        action="store_const",
        const=False,
        help="switch every agent of the asker's session",
    )

    each = command("allow", "grants:allow", "let a denied call pass: once, for a time, or always")
    each.add_argument("id", metavar="ID", nargs="?", help="from the denial or the log; default: the latest")
    either = each.add_mutually_exclusive_group()
    either.add_argument("--for", dest="seconds", metavar="TIME", type=_duration, help="such as 30m or 1h")
    either.add_argument("--always", action="store_true", help="change the mode or the settings to allow it")
    either.add_argument("--list", action="store_true", help="list all that you have allowed")
    either.add_argument("--revoke", metavar="ID", help="take back one of those")
    each.add_argument("--dry-run", action="store_true", help="only show what would be allowed")
    each.add_argument("--yes", action="store_true", help="with --always, do not ask first")


def _change_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    each = command("changes", "changes:list_changes", "list the files that each agent has changed")
    each.add_argument("--agent", metavar="ID", type=_name, help="only this agent's, and its subagents'")
    each.add_argument("--diff", action="store_true", help="show each change")

    each = command("undo", "changes:undo", "take back an agent's latest turn, all its work, or some files")
    each.add_argument("paths", metavar="PATH", nargs="*", help="only these files or folders")
    each.add_argument("--agent", metavar="ID", type=_name, help="whose changes")
    either = each.add_mutually_exclusive_group()
    either.add_argument("--all", action="store_true", help="those of every turn")
    either.add_argument("--turn", metavar="N", type=int, help="those of this turn")
    either.add_argument("--warning", metavar="ID", help="those that a warning is about")
    either.add_argument("--redo", action="store_true", help="reverse the latest undo")
    each.add_argument("--dry-run", action="store_true", help="show the changes, and make none")

    each = command("keep", "changes:keep", "answer a warning by keeping its changes")
    each.add_argument("warning", metavar="ID", nargs="?", help="default: the latest")


def _run_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    each = command("start", "runs:start", "start a run")
    each.add_argument("prompt", metavar="PROMPT")
    each.add_argument("--agent", metavar="NAME", help="default: the first under [agents]")
    each.add_argument("--mode", metavar="MODE", help="default: background")
    each.add_argument(
        "--model", dest="models", metavar="NAME", action="append", default=[], help="one run for each"
    )
    each.add_argument(
        "--count", dest="runs_each", metavar="N", type=int, default=1, help="runs for each model"
    )
    each.add_argument(
        "--allow", metavar="PREFIX", action="append", default=[], help="a command that needs no asking"
    )
    each.add_argument(
        "--include-uncommitted", action="store_true", help="start from your files, not from HEAD"
    )
    command("list", "runs:list_runs", "list the runs")
    for name, function, help in (
        ("show", "show", "show one run"),
        ("attach", "attach", "print what a run has done, and follow it"),
        ("logs", "logs", "print what a run has done"),
        ("follow-up", "follow_up", "send another prompt"),
        ("pause", "pause", "stop a run, keeping its history"),
        ("resume", "follow_up", "carry on with a run that has stopped"),
        ("diff", "diff", "print a run's changes"),
        ("apply", "apply", "make a run's changes in your files"),
        ("pr", "pull_request", "push a run's branch, and open a pull request"),
        ("archive", "archive", "remove a run's worktree, keeping its work and its ignored files"),
    ):
        each = command(name, f"runs:{function}", help)
        each.add_argument("id", metavar="RUN", help="its id or name")
        if name == "follow-up":
            each.add_argument("prompt", metavar="PROMPT")
        if name in ("apply", "pr"):
            each.add_argument(
                "--allow-protected", action="store_true", help="also take changes to agents' settings"
            )


def _name(text: str) -> str:
    if not 0 < len(text) <= 200:
        raise ArgumentTypeError("expected a name of 1 to 200 characters")
    return text


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise ArgumentTypeError("expected a number of seconds")
    return float(text)


def _duration(text: str) -> int:
    if (seconds := times.duration(text)) is None:
        raise ArgumentTypeError("expected a length of time, such as 90s, 30m or 1h")
    return seconds


def _moment(text: str) -> float:
    try:
        return times.moment(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _chord(text: str) -> str:
    from lsp_server.model.keybindings import normalise

    try:
        return text if text == "none" else normalise(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
