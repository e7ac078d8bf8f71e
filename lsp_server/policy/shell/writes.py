"""The paths that a script evidently writes to."""

import re
from collections.abc import Callable, Iterator, Sequence

from lsp_server.policy.shell.folders import entered, is_absolute, joined, with_folders
from lsp_server.policy.shell.programs import files, git, toolchains
from lsp_server.policy.shell.programs.options import Write, known
from lsp_server.policy.shell.script import Script, Step, bare_name
from lsp_server.policy.shell.syntax.variables import MKTEMP_ARGUMENTS, NEW_TEMPORARY
from lsp_server.policy.shell.syntax.words import Word

_DEVICES = frozenset({"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"})


def write_targets(
    script: Script, exists: Callable[[str], bool] = lambda folder: False
) -> Iterator[tuple[Write, Step | None]]:
    """Yield each write with its step. Paths start where the script does, and a dynamic word could be any path."""
    if not script.parsed:
        yield Write(Word.unknown(script.text)), None
    is_index_changed = False  # by an earlier step, so that nobody knows what Git will be tracking
    may_be_gone = False  # a folder, by an earlier step

    def is_there(folder: str) -> bool:
        return not may_be_gone and (folder == NEW_TEMPORARY or exists(folder))

    for step, folders in with_folders(script.all_steps, is_there):
        may_be_gone |= bare_name(step.program) in (*files.REMOVE_EACH, "mv") or not step.resolved
        if not step.resolved:
            yield Write(Word.unknown(step.text)), step
        for folder in folders:
            for word in redirected(step):
                yield Write(_from(folder, word)), step
            for write in _by_program(step, folder):
                if write.word.text not in _DEVICES:
                    yield write._replace(only=None) if is_index_changed else write, step
        if call := step.git_call:
            is_index_changed |= git.may_change_index(call)
            may_be_gone |= call.subcommand.text not in git.READERS


def redirected(step: Step) -> list[Word]:
    """Return the files that a step's output is sent to."""
    return [word for word in step.command.writes if word.text not in _DEVICES]


def only_makes_temporary(step: Step) -> bool:
    arguments = "".join(f" {word.shape}" for word in step.arguments)
    is_plain = step.is_standard and not redirected(step) and re.fullmatch(MKTEMP_ARGUMENTS, arguments)
    return step.program == "mktemp" and bool(is_plain)


def file_operation(step: Step) -> str | None:
    """Return the program, if the step only makes folders, or moves or removes the files that it names."""
    program, arguments = step.program, list(step.arguments)
    call = git.GitCall.of(arguments)
    if program == "git" and call.is_plain and call.subcommand.text in ("mv", "rm"):
        program, arguments = call.subcommand.text, call.arguments
    if program not in files.FILE_OPERATIONS or not (step.resolved and step.is_standard) or redirected(step):
        return None
    if any(word.dynamic for word in arguments):
        return None
    return program if known([word.text for word in arguments], files.FILE_OPERATIONS[program]) else None


def _by_program(step: Step, folder: str | None) -> Iterator[Write]:
    writes: Sequence[Write] = ()
    program = bare_name(step.program)
    if call := step.git_call:
        is_elsewhere = any(word.text.startswith("--work-tree") for word in call.options)
        folder = None if is_elsewhere else entered(folder, *call.folders)
        writes = files.writes("mv", call.arguments) if call.subcommand.text == "mv" else git.writes(call)
    elif program:
        arguments = step.arguments
        writes = files.writes(program, arguments) or toolchains.formatted(program, arguments)
    for write in writes:
        yield write._replace(
            word=_from(folder, write.word), sources=[_from(folder, word) for word in write.sources]
        )


def _from(folder: str | None, word: Word) -> Word:
    if word.dynamic:
        return word
    if folder is None and not is_absolute(word.text):
        return Word.unknown(word.text)
    return Word(joined(folder, word.text), wildcard=word.wildcard)
