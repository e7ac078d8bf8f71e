"""The one interface through which the rules ask about a shell command."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from lsp_server.model.modes import Mode
from lsp_server.policy import shell
from lsp_server.policy.calls import Context
from lsp_server.policy.commands import files
from lsp_server.policy.commands.command_rules import CommandRules
from lsp_server.policy.shell.folders import joined, with_folders, worked_in
from lsp_server.policy.shell.mentions import Mention
from lsp_server.policy.shell.patching import Patches
from lsp_server.policy.touched import Touched


class ShellScript:
    """A command's text, with the context in which it would run."""

    def __init__(self, text: str, context: Context) -> None:
        self.text, self._context = text, context
        self.syntax = shell.analyse(text)

    @cached_property
    def mentions(self) -> list[Mention]:
        return shell.mentions(self.syntax)

    def under(self, mode: Mode) -> CommandRules:
        return CommandRules(mode, self.syntax, self._context)

    def patches(self) -> Patches:
        return shell.patches(self.syntax)

    def only_reads(self) -> bool:
        """Whether it only reads, by our own tables alone."""
        return shell.Readers().cover(self.syntax)

    def is_explicit(self, *, with_reads: bool) -> bool:
        return shell.is_explicit(self.syntax, with_reads=with_reads)

    def first_unresolved(self) -> str | None:
        return shell.first_unresolved(self.syntax)

    def first_mode_change(self) -> str | None:
        return shell.changes_modes(self.syntax)

    def first_in_deny_list(self, entries: Sequence[str]) -> shell.DeniedStep | None:
        return shell.first_in_deny_list(self.syntax, entries, self._context.branches)

    def first_discarded(self) -> str | None:
        return files.first_discarded(self.syntax, self._context)

    def changed(self) -> Iterator[Touched]:
        return files.changed(self.syntax, self._context)

    def read(self) -> Iterator[Touched]:
        return files.read(self.syntax, self._context)

    def emptied(self) -> Iterator[str]:
        return files.emptied(self.syntax, self._context)

    def taken_whole(self, *programs: str) -> list[str]:
        return [word.text for word in shell.taken_whole(self.syntax, *programs)]

    def searched_folders(self) -> Iterator[str]:
        for scan, _ in shell.scans(self.syntax, self._context.exists):
            yield from (joined(scan.folder.text, word.text) for word in scan.starts)

    def working_folders(self) -> Iterator[str]:
        """Yield each folder in which it runs a program that may do more than read."""
        if not self.syntax.parsed:
            yield "."
        readers = shell.Readers(self._context.settings.read_only_commands, has_web=True)
        for step, folders in with_folders(self.syntax.all_steps, self._context.is_folder):
            if step.program and not readers.include(step):
                yield from (path or "." for folder in folders for path in worked_in(step, folder))
