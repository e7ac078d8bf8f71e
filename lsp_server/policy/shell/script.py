"""Every program that a command line runs, seen through wrappers such as `env`, `xargs` and `bash -c`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.policy.shell.programs import find, options, runners
from lsp_server.policy.shell.programs.git import GitCall
from lsp_server.policy.shell.syntax.parser import Budget, TooLong, Unparsable, parse
from lsp_server.policy.shell.syntax.variables import has_harmless_assignments, with_values
from lsp_server.policy.shell.syntax.words import SUBSHELL_END, UNSEEN, Command, Part, Word

_MAX_WRAPPERS = 16

_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh"})
_INDIRECT = frozenset({"eval", "alias", "watch", "su", "fish"})
_ENDINGS = r"0|EXIT|(SIG)?(HUP|INT|QUIT|TERM)"
_POWERSHELLS = frozenset({"pwsh", "powershell"})
_POWERSHELL_OPTIONS = r"(?i)(-(no(logo|ninteractive|profile)|executionpolicy \w+) )*-c(ommand)?"
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")

_HOLE = "\ue000"  # stands for an expansion in the text of a script
_INPUT = Word.unknown("...")  # what `xargs` appends


class _Wrapper(NamedTuple):
    options: str = ""  # all that it may be given
    operands: int = 0  # words between the options and the command
    transparent: bool = True  # it adds nothing to what the command may do


_WRAPPERS = {
    "builtin": _Wrapper(),
    "command": _Wrapper("-p"),
    "doas": _Wrapper("-n -u=", transparent=False),
    "env": _Wrapper("-i -u= --ignore-environment --unset="),
    "exec": _Wrapper("-c -l"),
    "gtimeout": _Wrapper("-k= -s=", operands=1),
    "nice": _Wrapper("-0 -n="),
    "nohup": _Wrapper(transparent=False),
    "setsid": _Wrapper("-f -w", transparent=False),
    "stdbuf": _Wrapper("-e= -i= -o="),
    "sudo": _Wrapper("-E -H -n -g= -u=", transparent=False),
    "time": _Wrapper("-l -p -v"),
    "timeout": _Wrapper("-k= -s= --foreground --kill-after= --preserve-status --signal=", operands=1),
    "xargs": _Wrapper("-0 -r -t -x -d= -I= -L= -n= -P= --no-run-if-empty --null"),
}
_CONFINER = _Wrapper(
    "--agent= --config-home= --exception= --home= --mode= --session= --state-home= --workspace="
)


class Step(NamedTuple):
    """One program that is run."""

    command: Command
    wrapper: bool = False  # it only runs the steps that follow, which speak for it
    resolved: bool = True  # what it runs can be told from the text
    runner: "Step | None" = None  # the step of the script that starts it, as `uv run` does
    folder: Word | None = None  # where that starts it, if in another folder
    subshells: int = 0  # how many it is in, with those of `bash -c`
    powershell: str | None = None  # its text, if that is what could not be resolved

    @property
    def program(self) -> str:
        """The program's name, without its folder."""
        return self.command.words[0].text.rpartition("/")[2] if self.command.words else ""

    @property
    def is_standard(self) -> bool:
        """Whether the name means the usual program: no folder or variable picks another."""
        words = self.command.words
        is_found_as_usual = not words or words[0].text.rpartition("/")[0] in _SYSTEM_FOLDERS
        return is_found_as_usual and has_harmless_assignments(self.command)

    @property
    def is_confiner(self) -> bool:
        """Whether this is `agent-modes confine`, which only narrows what its command may do."""
        return self.program == "agent-modes" and [word.text for word in self.arguments[:1]] == ["confine"]

    @property
    def is_powershell(self) -> bool:
        return bare_name(self.program) in _POWERSHELLS

    @property
    def only_checks_syntax(self) -> bool:
        """Whether this is `bash -n FILE`, which runs nothing."""
        match self.arguments:
            case [option, file, *_] if self.program in _SHELLS and option.text == "-n":
                return file.literal and not file.text.startswith(("-", "+"))
        return False

    @property
    def arguments(self) -> tuple[Word, ...]:
        return self.command.words[1:]

    @property
    def git_call(self) -> GitCall | None:
        """What Git is given, if the program is Git under any spelling."""
        return GitCall.of(self.arguments) if bare_name(self.program) == "git" else None

    @property
    def text(self) -> str:
        words = (*self.command.assignments, *self.command.words)
        return " ".join([*(word.text for word in words), *(f"> {word.text}" for word in self.command.writes)])

    @property
    def instructions(self) -> Sequence[Word]:
        """The here-documents that it may act on, rather than just pass on as text."""
        is_commit = self.program == "git" and any(word.text == "commit" for word in self.arguments)
        return () if is_commit or self.program in ("cat", "tee", "gh") else self.command.documents


class Script(NamedTuple):
    text: str
    steps: tuple[Step, ...]
    parsed: bool
    is_too_long: bool = False
    # With each runner's command after it. A runner does more than that, so these can only rule a script out.
    all_steps: tuple[Step, ...] = ()


@lru_cache(maxsize=8)  # each mode that decides a call asks for the same script
def analyse(text: str) -> Script:
    try:
        if len(text) > limits.COMMAND_CHARACTERS:
            raise TooLong
        nesting = _Nesting(0, Budget())
        steps = tuple(_line_steps(text, nesting))
        return Script(text, steps, parsed=True, all_steps=tuple(_with_launched(steps, nesting)))
    except Unparsable:
        return Script(text, (), parsed=False)
    except TooLong:
        return Script(text, (), parsed=False, is_too_long=True)


class _Nesting(NamedTuple):
    depth: int  # in wrappers
    budget: Budget

    def deeper(self) -> "_Nesting":
        return self._replace(depth=self.depth + 1)


def _with_launched(steps: Iterable[Step], nesting: _Nesting) -> Iterator[Step]:
    for step in steps:
        yield step
        if not (launch := runners.launch_of(bare_name(step.program), step.arguments)):
            continue
        words = tuple(dropwhile(lambda word: re.match(r"\w+=", word.text), launch.words))
        try:
            inner = list(_steps(Command(words, after="wrapped"), nesting.deeper()))
        except Unparsable:
            continue
        runner, folder = step.runner or step, launch.folder or step.folder
        inner = [each._replace(runner=runner, folder=folder) for each in inner if each.resolved]
        yield from _with_launched(_nested(inner, step.subshells), nesting.deeper())


def bare_name(program: str) -> str:
    """Return a program's name in one spelling. On macOS `RM` is `rm`, and on Windows so is `rm.exe`."""
    return re.sub(r"\.(cmd|exe)$", "", program.replace("\\", "/").rpartition("/")[2].lower())


def _line_steps(text: str, nesting: _Nesting) -> Iterator[Step]:
    for command in with_values(parse(text, nesting.budget)):
        yield from _nested(
            _steps(_with_holes(command) if _HOLE in text else command, nesting), command.subshells
        )


def _with_holes(command: Command) -> Command:
    def unknown(words: Sequence[Word]) -> tuple[Word, ...]:
        return tuple(word.unknown_at(_HOLE, "...") for word in words)

    return command._replace(
        words=unknown(command.words), reads=unknown(command.reads), writes=unknown(command.writes)
    )


def _nested(steps: Iterable[Step], subshells: int) -> Iterator[Step]:
    return (step._replace(subshells=step.subshells + subshells) for step in steps)


def _steps(command: Command, nesting: _Nesting) -> Iterator[Step]:
    if nesting.depth > _MAX_WRAPPERS:
        raise Unparsable
    step = Step(command)
    if command.words and (
        not _names_a_program(command.words[0]) or step.program in _INDIRECT or _is_syntax(step)
    ):
        yield step._replace(resolved=False)
    elif step.program in ("source", "."):  # a file is like any script, but a stream could hold anything
        yield step._replace(
            resolved=all(word.literal and "/dev/" not in word.text for word in step.arguments)
        )
    elif step.program in _SHELLS:
        yield from _shell(step, nesting.deeper())
    elif step.program == "trap":
        yield from _trap(step, nesting.deeper())
    elif step.is_powershell:
        yield from _powershell(step, nesting.deeper())
    elif step.program in _WRAPPERS and not _is_lookup(step):
        yield from _unwrap(step, _WRAPPERS[step.program], step.arguments, nesting.deeper())
    elif step.is_confiner:
        yield from _unwrap(step, _CONFINER, step.arguments[1:], nesting.deeper())
    else:
        yield step
        if step.program == "find":
            yield from _find_actions(step, nesting.deeper())


def _names_a_program(word: Word) -> bool:
    """Whether a word's program is known. Its folder may be a harmless expansion, as in `$HOME/bin/tool`."""
    is_known = all(part.kind != "unknown" for part in word.parts) and not word.wildcard
    return word.literal or (is_known and "/" in word.shape and UNSEEN not in word.shape.rpartition("/")[2])


def _is_syntax(step: Step) -> bool:
    """Whether a wrapped command starts with an assignment or a `{`, which the shell obeys after `time -p`."""
    return step.command.after == "wrapped" and (
        "=" in step.command.words[0].text or step.program in ("{", "!")
    )


def _is_lookup(step: Step) -> bool:
    return step.program == "command" and [word.text for word in step.arguments[:1]] in (["-v"], ["-V"])


def _shell(step: Step, nesting: _Nesting) -> Iterator[Step]:
    flags = list(
        takewhile(lambda word: re.fullmatch("-[celux]+|-[eux]*o|pipefail", word.text), step.arguments)
    )
    rest = step.arguments[len(flags) :]
    runs_text = any("c" in flag.text for flag in flags)
    if step.only_checks_syntax:
        yield step
    elif runs_text and rest and _is_template(rest[0]):
        yield step  # what is filled in could be more code, so this is no mere wrapper
        yield from _inner_script(rest[0], nesting)
    elif not rest or not rest[0].literal or rest[0].text.startswith(("-", "+", "/dev/")):
        yield step._replace(resolved=False)  # it runs its input, or has options that we do not follow
    elif runs_text:
        yield step._replace(wrapper=step.is_standard)
        yield from _inner_script(rest[0], nesting)
    else:
        yield step


def _trap(step: Step, nesting: _Nesting) -> Iterator[Step]:
    """Follow a handler for the script's end. It counts in the folder where it is set, and in an unknown one."""
    handler, *signals = step.arguments or [Word("")]
    is_at_end = all(re.fullmatch(_ENDINGS, signal.text) for signal in signals)
    if not (is_at_end and (handler.literal or _is_template(handler))):
        yield step._replace(resolved=False)
        return
    yield step
    for folder in (None, Word.unknown("$PWD")):
        yield from (each._replace(folder=folder) for each in _inner_script(handler, nesting))


def _is_template(script: Word) -> bool:
    """Whether a script's text has expansions, which most likely fill in words."""
    return script.dynamic and re.match(r"\s*\w", script.shape) is not None


def _inner_script(script: Word, nesting: _Nesting) -> Iterator[Step]:
    yield from _nested(_line_steps(script.shape.replace(UNSEEN, _HOLE), nesting), 1)
    yield Step(SUBSHELL_END)


def _powershell(step: Step, nesting: _Nesting) -> list[Step]:
    # These are slow to import, and few commands need them.
    from lsp_server.policy.shell.programs import cmdlets
    from lsp_server.policy.shell.syntax import powershell

    *flags, text = step.arguments or [Word("")]
    if text.literal and re.fullmatch(_POWERSHELL_OPTIONS, " ".join(word.text for word in flags)):
        with suppress(Unparsable):
            commands = cmdlets.as_posix(powershell.parse(text.text, nesting.budget))
            inner = [each for command in commands for each in _steps(command, nesting)]
            return [step._replace(wrapper=step.is_standard), *_nested(inner, 1), Step(SUBSHELL_END)]
        return [step._replace(resolved=False, powershell=text.text)]
    return [step._replace(resolved=False)]


def _unwrap(step: Step, wrapper: _Wrapper, words: tuple[Word, ...], nesting: _Nesting) -> Iterator[Step]:
    given = options.parse(words, wrapper.options, ends_at_operand=True)
    if given.unknown or given.texts[:1] == ["-"]:
        yield step._replace(resolved=False)
        return
    at = len(words) - len(given.operands) + wrapper.operands
    own, words = words[:at], words[at:]
    assignments = tuple(
        takewhile(lambda word: "=" in word.text, words) if step.program in ("env", "sudo") else ()
    )
    words = words[len(assignments) :]
    if not words:
        yield step
        return
    if step.program == "xargs":
        words = _with_input(given.values("-I"), words)
    yield step._replace(
        wrapper=wrapper.transparent and step.is_standard, resolved=all(word.literal for word in own)
    )
    yield from _steps(Command(words, assignments, after="wrapped"), nesting)


def _with_input(markers: Sequence[Word], words: Sequence[Word]) -> tuple[Word, ...]:
    """Return what `xargs` runs: its input replaces the `-I` marker, or else is appended."""
    for marker in markers:
        words = [_unknown_if(marker.text, word) for word in words]
    return (*words, _INPUT)


def _find_actions(step: Step, nesting: _Nesting) -> Iterator[Step]:
    found = Word.of([Part("{}", "operand", quoted=False)])  # it begins with the folder that is searched
    for action in find.actions(step.arguments):
        words = (found if word.text == "{}" else _unknown_if("{}", word) for word in action)
        yield from _steps(Command(tuple(words), after="wrapped"), nesting)


def _unknown_if(marker: str, word: Word) -> Word:
    if marker not in word.text:
        return word
    if not (marker and word.literal):
        return Word.unknown(word.text)
    pieces = re.split(f"({re.escape(marker)})", word.text)
    return Word.of(
        [Part(text, "unknown", quoted=False) if at % 2 else Part(text) for at, text in enumerate(pieces)]
    )
