"""The `agent-modes` command. A subcommand's code is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module

from lsp_server.agents import AGENTS
from lsp_server.cli.environment import default_session, use_folders
from lsp_server.cli.exit_codes import MISUSE, NO, YES
from lsp_server.model.environment import FOLDER_FLAGS, LOG_FILE, LOG_LEVEL
from lsp_server.model.refusal import Refusal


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
        _start_log(arguments.log_level, arguments.log_file, arguments.run)
        code: int | None = getattr(import_module(f"lsp_server.cli.commands.{module}"), function)(arguments)
        sys.stdout.flush()
    except Refusal as refusal:
        output.refuse(arguments, refusal)
        return MISUSE if refusal.code == "unknown-workspace" else NO
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `agent-modes list | head -1`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NO
    return code or YES


def _start_log(level: str | None, path: str | None, command: str) -> None:
    """Start the log, if one is wanted. The flags become variables, so that our child processes follow them."""
    if level:
        os.environ[LOG_LEVEL] = level
    if path:
        os.environ[LOG_FILE] = os.path.abspath(os.path.expanduser(path))
    # A hook starts its own after it has replied, since a failure here would let the tool run.
    if command != "agents:hook" and (os.environ.get(LOG_LEVEL) or os.environ.get(LOG_FILE)):
        import logging  # slow to import, and `status` is run from shell prompts

        from lsp_server.system import log

        log.start()
        logging.getLogger(__name__).info("Running %s in %s.", sys.argv[1], os.getcwd())


def _are_folder_flags(words: list[str]) -> bool:
    return len(words) % 2 == 0 and all(flag in FOLDER_FLAGS for flag in words[::2])
