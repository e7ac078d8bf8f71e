"""The one interface through which the rules ask about a shell command."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from lsp_server.model.modes import Mode
from lsp_server.policy import shell
from lsp_server.policy.calls import Context, Uncommitted
from lsp_server.policy.commands import files
from lsp_server.policy.commands.command_rules import CommandRules
from lsp_server.policy.shell.folders import joined, with_folders, worked_in
from lsp_server.policy.shell.mentions import Mention
from lsp_server.policy.shell.script import bare_name
from lsp_server.policy.touched import Touched, entry_at, files_under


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

    def patches(self) -> tuple[list[tuple[str, ...]], bool]:
        return shell.patches(self.syntax)

    def runs_any(self, *programs: str) -> bool:
        """Whether it may run one of some programs itself."""
        if not self.syntax.parsed:
            return any(program in self.text for program in programs)
        return any(bare_name(step.program) in programs for step in self.syntax.all_steps)

    def runs_only(self, *programs: str) -> bool:
        steps = self.syntax.all_steps
        return self.syntax.parsed and all(step.resolved and step.program in ("", *programs) for step in steps)

    def writes_evidently(self) -> bool:
        return any(not write.word.dynamic for write, _ in shell.write_targets(self.syntax))

    def has_redirects(self) -> bool:
        return any(map(shell.redirected, self.syntax.all_steps))

    def shows_what_it_writes(self) -> bool:
        """Whether no text comes from a file or an expansion."""
        for step in self.syntax.all_steps:
            command = step.command
            if command.reads or any(word.dynamic for word in (*command.words, *command.documents)):
                return False
            if step.program == "cat" and step.arguments:
                return False
            if step.program == "sed" and not shell.is_plain_replacement(step):
                return False
        return True

    def only_reads(self) -> bool:
        """Whether it only reads, by our own tables alone."""
        return shell.Readers().cover(self.syntax)

    def is_explicit(self, *, with_reads: bool, has_web: bool = True) -> bool:
        return shell.is_explicit(self.syntax, with_reads=with_reads, has_web=has_web)

    def writes_nothing_evident(self) -> bool:
        """Whether its text shows no change outside the temporary folder, and none by Git."""
        readers = shell.Readers(has_web=True)
        if not self.text.strip() or any(
            step.git_call and not readers.include(step) for step in self.syntax.all_steps
        ):
            return False
        words = (write.word for write, _ in shell.write_targets(self.syntax))
        return all(
            not word.dynamic and self._context.is_temporary(self._context.real_path(word.text))
            for word in words
        )

    def git_subcommands(self) -> set[str | None]:
        """Return the subcommands of its Git steps. None stands for one that cannot be told."""
        calls = filter(None, (step.git_call for step in self.syntax.all_steps))
        return {call.subcommand.text if call.subcommand.literal else None for call in calls}

    def first_unresolved(self, denied: Sequence[str] | None = None) -> str | None:
        return shell.first_unresolved(self.syntax, denied)

    def suspected_mode_change(self) -> str | None:
        return shell.may_change_modes(self.syntax)

    def first_mode_change(self) -> str | None:
        return shell.changes_modes(self.syntax)

    def first_in_deny_list(self, entries: Sequence[str]) -> shell.DeniedStep | None:
        return shell.first_in_deny_list(self.syntax, entries, self._context.branches)

    def changed(self) -> Iterator[Touched]:
        earlier: list[shell.Write] = []
        for write, step in shell.write_targets(self.syntax, self._context.is_folder):
            if self._context.is_confined and step and self._is_left_to_kernel(write, step):
                continue
            for each in files.reached_by(write, earlier, self._context):
                yield each._replace(step=step.text) if step else each
            earlier.append(write)

    def read(self) -> Iterator[Touched]:
        for mention in self.mentions:
            if mention.is_path or self._context.kind_at(mention.path) == "file":
                yield entry_at(mention.path, self._context)
            if mention.wildcard:
                yield from (entry_at(each, self._context) for each in self._context.disk.expand(mention.path))
        for word in shell.taken_whole(self.syntax, "cp"):
            for path in files.expanded(word, self._context):
                yield from files_under(path, self._context)

    def emptied(self) -> Iterator[str]:
        """Yield each path that is removed with all that it holds, or is emptied."""
        for word in shell.emptied(self.syntax, self._context.is_folder, self._context.workspace):
            yield from self._context.disk.expand(word.text) if word.wildcard else [word.text]

    def discarded(self, uncommitted: Uncommitted) -> Iterator[str]:
        """Yield the files whose uncommitted changes Git would throw away or stash."""
        return self._selected(shell.discards(self.syntax), uncommitted)

    def committed(self, uncommitted: Uncommitted) -> Iterator[str]:
        return self._selected(shell.commits(self.syntax), uncommitted)

    def removed(self) -> Iterator[str]:
        """Yield the real path of each file or folder that `rm` takes."""
        for word in shell.taken_whole(self.syntax, "rm"):
            yield from map(self._context.real_path, files.expanded(word, self._context))

    def stash_uses(self) -> Iterator[shell.StashUse]:
        for use in shell.stash_uses(self.syntax):
            yield use._replace(folder=self._real_folder(use.folder))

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

    def _is_left_to_kernel(self, write: shell.Write, step: shell.Step) -> bool:
        """Whether Git takes back or applies changes to files that the step does not name."""
        if (call := step.git_call) is None or step.program != "git" or not call.has_plain_options:
            return False
        if not write.word.dynamic:
            return write.only == "tracked" and self._context.is_folder(write.word.text)
        keeps_branch = call.subcommand.text == "reset" and call.given.texts in ([], ["HEAD"])
        return keeps_branch or call.subcommand.text in ("apply", "stash")

    def _selected(self, selections: Iterable[shell.Selection], uncommitted: Uncommitted) -> Iterator[str]:
        for selection in dict.fromkeys(selections):
            for path, state in uncommitted(self._real_folder(selection.folder)).items():
                if state in selection.states and files.is_selected(selection, path, self._context):
                    yield path

    def _real_folder(self, folder: str) -> str:
        location = self._context.locate(folder or ".")
        return location.real if location else self._context.workspace
