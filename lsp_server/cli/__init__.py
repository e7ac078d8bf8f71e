"""The `agent-modes` command. A subcommand's code is imported only when it runs."""

import gc
import os
import sys
from collections.abc import Mapping
from importlib import import_module

from lsp_server.model.environment import FOLDER_FLAGS
from lsp_server.model.refusal import Refusal

YES, NO, MISUSE, ASK = 0, 1, 2, 3
AGENTS = ("claude", "codex", "cursor", "gemini", "opencode", "vscode")


def default_session() -> str:
    return os.environ.get("AGENT_MODES_SESSION") or "default"


def use_folders(flags: Mapping[str, str | None]) -> None:
    """Set each variable that a flag stands in for, unless it is set already."""
    for flag, variable in FOLDER_FLAGS.items():
        if (folder := flags.get(flag)) and not os.environ.get(variable):
            os.environ[variable] = folder


def main() -> int:
    match sys.argv[1:]:
        # A hook runs before every tool call, and argparse alone would double its time.
        case ["hook", name, *rest] if name in AGENTS and _are_folder_flags(rest):
            gc.disable()
            from lsp_server.hooks.main import Hook

            use_folders(dict(zip(rest[::2], rest[1::2], strict=True)))
            Hook(name, default_session(), None).run()
    gc.set_threshold(50_000)  # a parse makes many objects, and no cycles
    from lsp_server.cli import output
    from lsp_server.cli.arguments import parse

    output.prepare()
    arguments = parse(sys.argv[1:])
    module, _, function = arguments.run.partition(":")
    try:
        code: int = getattr(import_module(f"lsp_server.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except Refusal as refusal:
        output.refuse(arguments, refusal)
        return MISUSE if refusal.code == "unknown-workspace" else NO
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `agent-modes list | head -1`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NO
    return code


def _are_folder_flags(words: list[str]) -> bool:
    return len(words) % 2 == 0 and all(flag in FOLDER_FLAGS for flag in words[::2])
