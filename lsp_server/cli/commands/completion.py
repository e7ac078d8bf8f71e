"""Shell completion, by argcomplete."""

import sys
from argparse import Action, ArgumentParser, Namespace
from collections import Counter
from contextlib import suppress

import argcomplete
from argcomplete.completers import BaseCompleter, DirectoriesCompleter, FilesCompleter

from lsp_server.conversations import roster
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import short_id
from lsp_server.model.tools import GROUP_OF
from lsp_server.model.words import one_line
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace


def print_script(arguments: Namespace) -> None:
    sys.stdout.write(argcomplete.shellcode(["agent-modes"], shell=arguments.shell))


def complete(parser: ArgumentParser) -> None:
    """Answer the shell, and exit."""
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=_Values())


class _Values(BaseCompleter):
    def __call__(
        self, *, prefix: str, action: Action, parser: ArgumentParser, parsed_args: Namespace
    ) -> dict[str, str] | list[str]:
        """Return what an argument can be, by its kind. Zsh and fish show the description beside each."""
        if action.metavar in ("FILE", "PATH") or action.dest == "path":
            return list(FilesCompleter()(prefix))
        if action.metavar == "TOOL":
            return list(GROUP_OF)
        if action.metavar == "DIR":
            return list(DirectoriesCompleter()(prefix))
        if action.metavar == "MODE" or (action.metavar, action.dest) == ("ID", "agent"):
            with suppress(Refusal), Host() as host:
                workspace = host.workspace(parsed_args.workspace)
                return _modes(workspace) if action.metavar == "MODE" else _agents(workspace)
        return []


def _modes(workspace: Workspace) -> dict[str, str]:
    return {
        mode.slug: one_line(mode.description or mode.name, 80) for mode in workspace.state().catalog.listed
    }


def _agents(workspace: Workspace) -> dict[str, str]:
    """Return each agent by its name if no other has that, or else by its id."""
    agents = [each for each in roster.recent(workspace) if not each.conversation.origin]
    names = Counter(each.conversation.agent for each in agents)
    found = {}
    for conversation, session, _ in agents:
        key = conversation.agent if names[conversation.agent] == 1 else short_id(conversation.id)
        found[key] = one_line(f"{conversation.agent} in {session.mode.slug}: {conversation.title or ''}", 80)
    return found
