"""Checking a script's steps against one mode."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.calls import Context
from lsp_server.policy.commands.equivalents import equivalents
from lsp_server.policy.shell.folders import joined, with_folders

_TOOLS_OF_OPERATION = {
    "mkdir": ["write_to_file"],
    "mv": ["write_to_file", "delete_file"],
    "rm": ["delete_file"],
    "rmdir": ["delete_file"],
}


class CommandRules:
    def __init__(self, mode: Mode, script: shell.Script, context: Context) -> None:
        self._mode, self._script, self._context = mode, script, context
        self._readers = None  # unless the mode may read
        if mode.has_tool("read_file"):
            has_web = mode.has_tool("web_fetch") and "web_search" in context.settings.features
            self._readers = shell.Readers(context.settings.read_only_commands, has_web)

    def is_read_only(self) -> bool:
        """Whether the mode may read, and the script only reads and is not in `deniedCommands`."""
        return self._readers is not None and self._readers.cover(self._script) and not self._first_denied()

    def first_non_reader(self) -> shell.Step | None:
        """Return the first step that may do more than read, if the mode may read."""
        return self._readers.first_other(self._script) if self._readers else None

    def is_edit(self) -> bool:
        """Whether the script only makes folders, or moves or removes files, and so counts as an edit."""
        others = [step for step in self._script.steps if not self._is_edit(step)]
        if len(others) == len(self._script.steps):
            return False
        return all(self._is_reader(step) and not shell.redirected(step) for step in others)

    def first_destroying_history(self) -> shell.Step | None:
        return shell.first_destroying_history(self._script, self._mode.allowed_commands or ())

    def violation(self) -> str | None:
        """Return how the script breaks `allowedCommands` or `deniedCommands`, as the end of a sentence."""
        script, allowed = self._script, self._mode.allowed_commands
        if not script.text.strip():
            return "and the call names none"
        if unresolved := shell.first_unresolved(
            script, self._mode.denied_commands if allowed is None else None
        ):
            return f"and cannot tell what {quoted(unresolved)} runs"
        if denied := self._first_denied():
            return f"which rules out {quoted(denied.step.text)}{denied.doubt}"
        if allowed is not None and (step := next(self._unlisted(allowed), None)):
            return f"which rules out {quoted(step.text)}: {_why_not(step, allowed)}"
        return None

    def missing_entries(self) -> tuple[str, ...]:
        """Return what `allowedCommands` lacks for the script: each step, up to a word that no entry can hold."""
        entries = []
        for step in self._unlisted(self._mode.allowed_commands or ()):
            plain = [word.text for word in takewhile(_is_plain, step.command.words)]
            # Cut short, `rm` or `python -c` would allow far more. A subcommand keeps it narrow.
            if len(plain) == len(step.command.words) or (plain[1:] and plain[1].isalpha()):
                entries.append(" ".join(plain))
        return tuple(dict.fromkeys(filter(None, entries)))

    def _unlisted(self, allowed: Sequence[str]) -> Iterator[shell.Step]:
        for step, folders in with_folders(self._script.steps, self._context.is_folder):
            if not (self._is_listed(step, folders, allowed) or self._is_harmless(step, allowed)):
                yield step

    def _is_listed(self, step: shell.Step, folders: Sequence[str | None], allowed: Sequence[str]) -> bool:
        def found(path: str) -> list[bool | None]:
            return [
                None if folder is None else self._context.exists(joined(folder, path)) for folder in folders
            ]

        others = equivalents(
            step.command.words,
            exists=lambda path: all(found(path)),
            hides=lambda path: any(each is not False for each in found(path)),
        )
        steps = chain([step], (shell.Step(step.command._replace(words=tuple(words))) for words in others))
        return any(shell.is_listed(each, allowed) for each in steps)

    def _first_denied(self) -> shell.DeniedStep | None:
        mode, branches = self._mode, self._context.branches
        return shell.first_denied(self._script, mode.denied_commands, branches, mode.allowed_commands or ())

    def _is_reader(self, step: shell.Step) -> bool:
        return self._readers is not None and self._readers.include(step)

    def _is_edit(self, step: shell.Step) -> bool:
        if self._mode.file_regex is None or (program := shell.file_operation(step)) is None:
            return False
        return all(map(self._mode.has_tool, _TOOLS_OF_OPERATION[program]))

    def _is_harmless(self, step: shell.Step, allowed: Sequence[str]) -> bool:
        """Whether a step that is not listed may stand beside those that are."""
        if step.wrapper or self._is_edit(step) or shell.only_makes_temporary(step):
            return True
        outputs = shell.redirected(step)
        if step.program == "tee" and step.is_standard:
            outputs += [word for word in step.arguments if word.text != "-a"]
        elif not step.command.words and step.is_standard:
            # The redirect after a subshell belongs to the commands inside.
            others = (each for each in self._script.steps if each.command.words and not each.wrapper)
            if step.command.after == ")" and all(shell.is_listed(each, allowed) for each in others):
                return True
        elif not self._is_reader(step):
            return False
        return all(map(self._is_temporary, outputs))

    def _is_temporary(self, word: shell.Word) -> bool:
        if not (word.literal and word.text.startswith("/")):
            return False
        location = self._context.locate(word.text)
        return location is not None and self._context.is_temporary(location.real)


def _is_plain(word: shell.Word) -> bool:
    return word.text.split() == [word.text] and not word.dynamic


def _why_not(step: shell.Step, allowed: Sequence[str]) -> str:
    plain = shell.Step(step.command._replace(assignments=()))
    if step.command.assignments and (not step.program or shell.is_listed(plain, allowed)):
        return "such a variable can change what runs"
    return "it is not listed, and is not known to only read"
