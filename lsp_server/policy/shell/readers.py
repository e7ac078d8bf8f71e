"""Which commands provably only read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.policy.shell.command_lists import starts_with
from lsp_server.policy.shell.ourselves import is_harmless_use_of_ours
from lsp_server.policy.shell.programs import builtins, git, inspectors, remote, runners, text, toolchains
from lsp_server.policy.shell.script import Script, Step
from lsp_server.policy.shell.syntax.variables import has_harmless_assignments
from lsp_server.policy.shell.syntax.words import Command, Word
from lsp_server.policy.shell.writes import redirected


class Readers(NamedTuple):
    """What counts as reading in one mode."""

    trusted: Sequence[str] = ()  # the word prefixes of `read_only_commands` and `readOnlyCommands`
    has_web: bool = False

    def cover(self, script: Script) -> bool:
        return any(step.program for step in script.steps) and self.first_other(script) is None

    def first_other(self, script: Script) -> Step | None:
        """Return the first step that may do more than read."""
        return next((step for step in script.steps if redirected(step) or not self.include(step)), None)

    def include(self, step: Step) -> bool:
        """Whether a step only reads, wherever its output goes."""
        command = step.command
        if (
            not step.resolved
            or not has_harmless_assignments(command)
            or any(map(self._may_connect, command.reads))
        ):
            return False
        if any(starts_with(command.words, prefix) for prefix in self.trusted):
            return True
        return step.is_standard and (step.wrapper or not command.words or self._is_reader(step))

    def _may_connect(self, source: Word) -> bool:
        """Whether an input could be `/dev/tcp/...`, for which the shell itself opens a connection."""
        if not source.dynamic:
            return source.text.startswith(("/dev/tcp", "/dev/udp"))
        is_file = source.text.startswith("<(") or re.match(r"[\w.~]|/(?!d)\w", source.shape)
        # A variable there all but always names a file, and with the web a mode can reach any host anyway.
        return not (is_file or self.has_web)

    def _is_reader(self, step: Step) -> bool:
        program, arguments = step.program, step.arguments
        if program in text.ALWAYS_READ or program in builtins.ALWAYS_READ or step.only_checks_syntax:
            return True
        if is_harmless_use_of_ours(step):  # which is how an agent asks to leave
            return True
        if program in builtins.READERS:
            return builtins.READERS[program](arguments)
        if program == "git":
            return self._git_reads(git.GitCall.of(arguments))
        if words := runners.passed_on(program, arguments):
            return words[0].literal and self.include(Step(Command(tuple(words)))) and not _has_actions(words)
        if any(_could_be_anything(word, program) for word in arguments):
            return False
        shapes = [word.shape for word in arguments]
        tables = [
            text.READERS,
            toolchains.READERS,
            inspectors.READERS,
            *([remote.READERS] if self.has_web else []),
        ]
        is_listed = any(table[program](shapes) for table in tables if program in table)
        return is_listed or toolchains.gives_version(program, shapes)

    def _git_reads(self, call: git.GitCall) -> bool:
        if not call.has_plain_options:
            return False
        subcommand, shapes = call.subcommand.text, [word.shape for word in call.arguments]
        if subcommand == "ls-remote":
            return self.has_web and remote.lists_remote(shapes)
        return subcommand in git.READERS and git.READERS[subcommand](shapes)


def _has_actions(words: Sequence[Word]) -> bool:
    """Whether `find` runs something. Behind a runner, that is no step of its own."""
    return any(word.text.startswith(("-exec", "-ok")) for word in words)


def _could_be_anything(word: Word, program: str) -> bool:
    if program not in text.BY_POSITION or word.is_single:
        return word.could_be_any_option
    # A wildcard that looks like a file's name cannot turn into a script.
    is_file = re.fullmatch(r"(?!s/)[\w./~\0][\w./*?@\0-]*", word.shape) is not None
    return word.could_be_any_option or program in ("uniq", "xxd") or not is_file
