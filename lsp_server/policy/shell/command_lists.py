"""Matching a script against lists of commands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from lsp_server.policy.shell.programs import git
from lsp_server.policy.shell.programs.spellings import canonical, is_among, options_in
from lsp_server.policy.shell.pushes import Branches, explicit_pushes
from lsp_server.policy.shell.script import Script, Step, analyse, bare_name
from lsp_server.policy.shell.syntax.variables import has_harmless_assignments
from lsp_server.policy.shell.syntax.words import UNSEEN, Command, Word


def starts_with(words: Sequence[Word], prefix: str) -> bool:
    wanted = prefix.split()
    found = words[: len(wanted)]
    return (
        bool(wanted) and [word.text for word in found] == wanted and not any(word.dynamic for word in found)
    )


def first_unresolved(script: Script, denied: Sequence[str] | None = None) -> str | None:
    """Return the first step whose program cannot be told. With `denied`, only one that could be such a command."""
    if not script.parsed:
        return script.text
    unresolved = (step for step in script.steps if not step.resolved)
    return next((step.text for step in unresolved if denied is None or _could_hide(step, denied)), None)


def _could_hide(step: Step, denied: Sequence[str]) -> bool:
    denied = [entry for entry in denied if not _is_pattern(entry)]  # those are tried on the text as it is
    if step.powershell is not None:
        from lsp_server.policy.shell.programs import cmdlets  # as in `script.py`

        return (
            any(cmdlets.may_run(step.powershell, entry) for entry in denied if entry.strip("* "))
            or "*" in denied
        )
    program = step.command.words[0]
    if program.literal or not program.is_single or not all(word.literal for word in step.arguments):
        return True
    # As in `"$PYTHON" tool.py`. It could be any program, or a wrapper, but with these very arguments.
    for entry in denied:
        name, *rest = entry.rstrip("*").split() or [""]
        as_named = Step(Command((Word(name), *step.arguments)))
        if (
            not rest
            or entry.endswith("*")
            or name in step.text
            or _first_match(_spellings(as_named), entry, _may_be)
        ):
            return True
    return step.command.after == "|" or bool(step.command.documents)


def is_listed(step: Step, allowed: Sequence[str]) -> bool:
    words, cmdlet = step.command.words, step.command.cmdlet
    if not has_harmless_assignments(step.command):
        words = step.command.assignments + words  # such a variable can make a program run other code
    in_lower_case = [word._replace(text=word.text.lower()) for word in cmdlet]
    return any(starts_with(words, prefix) or starts_with(in_lower_case, prefix.lower()) for prefix in allowed)


class DeniedStep(NamedTuple):
    step: Step
    entry: str
    is_exact: bool  # if not, it matches only by what one of its words could become

    @property
    def doubt(self) -> str:
        if self.is_exact:
            return ""
        return " (a variable or wildcard in it could give anything, so spell that out)"


def first_denied(
    script: Script, denied: Sequence[str], branches: Branches, allowed: Sequence[str] = ()
) -> DeniedStep | None:
    """Return the first step that an entry rules out.

    Where `allowed` itself names another spelling, as `uv run pytest` for `pytest`, that one passes.
    """
    for entry in filter(str.strip, denied):
        meant = [prefix for prefix in allowed if _is_spelling_of(prefix, entry)]
        forms = (
            (step, form)
            for step, form in _forms(script, entry, branches)
            if not is_listed(step.runner or step, meant) or _may_be(step.runner or step, entry)
        )
        if found := _first_match(forms, entry, _may_be):
            return found
    return None


def first_in_deny_list(script: Script, denied: Sequence[str], branches: Branches) -> DeniedStep | None:
    """Return the first step that `deny.command` rules out. There a `*` stands for any text."""
    for entry in denied:
        if _is_pattern(entry) and (step := _first_with_text(script, entry)):
            return DeniedStep(step, entry, is_exact=True)
        start = " ".join(entry.removesuffix("*").split())
        if "*" in start.partition(" ")[0]:
            continue
        found = first_denied(script, [start], branches)
        if entry.endswith("*") and not (found and found.is_exact):
            found = _first_match(_forms(script, start, branches), start, _begins) or found
        if found:
            return found._replace(entry=entry)
    return None


def _is_pattern(entry: str) -> bool:
    return "*" in entry.rstrip("*")


def _first_with_text(script: Script, pattern: str) -> Step | None:
    """Return the step whose text matches a pattern or, if the whole command's does, its first."""
    texts = [(step, step.text) for step in script.all_steps]
    texts += [(step, script.text) for step, _ in texts[:1]]
    wanted = " ".join(pattern.split()).replace("[", "[[]").replace("?", "[?]")
    return next((step for step, text in texts if fnmatchcase(" ".join(text.split()), wanted)), None)


def is_named_by(step: Step, entry: str) -> bool:
    """Whether a step surely is what an entry says, in whatever order it has its options."""
    return _may_be(_known_part(step), entry)


def _forms(script: Script, entry: str, branches: Branches) -> Iterator[tuple[Step, Step]]:
    """Yield each step with each way to write it."""
    for step in script.all_steps:
        yield from _spellings(step)
    operands = [word for word in entry.split() if not word.startswith("-")]
    if operands[1:2] == ["push"] and operands[2:]:
        yield from explicit_pushes(script, branches)


def _spellings(step: Step) -> Iterator[tuple[Step, Step]]:
    yield step, step
    if step.program:
        yield step, Step(Command(tuple(canonical(bare_name(step.program), step.arguments))))
    if step.command.cmdlet:
        yield step, Step(Command(step.command.cmdlet))


def _first_match(
    forms: Iterable[tuple[Step, Step]], entry: str, matches: Callable[[Step, str], bool]
) -> DeniedStep | None:
    spellings = {entry}
    if entry[:1] not in ("", "-") and len(words := entry.split()) > 1:
        spellings.add(" ".join(word.text for word in canonical(bare_name(words[0]), [*map(Word, words[1:])])))
    for step, form in forms:
        if any(matches(form, each) for each in spellings):
            return DeniedStep(step, entry, any(matches(_known_part(form), each) for each in spellings))
    return None


def _is_spelling_of(prefix: str, entry: str) -> bool:
    return first_denied(analyse(prefix), [entry], branches=lambda folder: ()) is not None


def _known_part(step: Step) -> Step:
    program = step.command.words[:1]
    return Step(Command((*program, *(word for word in step.arguments if word.literal))))


def _begins(step: Step, start: str) -> bool:
    arguments = [word.text for word in step.arguments]
    return any(
        " ".join([name, *arguments]).startswith(start) for name in (step.program, bare_name(step.program))
    )


def _may_be(step: Step, entry: str) -> bool:
    """Whether a step may be what an entry says, in any folder, with options in any form and unknown words as any."""
    name, is_option = bare_name(step.program), entry.startswith("-")
    program, *rest = [name, *entry.split()] if is_option else entry.split()
    operands = [word for word in rest if not word.startswith("-")]
    if name != bare_name(program) or not _has_operands(step, operands):
        return False
    call = step.git_call
    command = f"git {call.subcommand.text}" if call else name
    given = options_in(command, step.arguments)
    if all(is_among(option, given) for option in options_in(command, [*map(Word, rest)])):
        return True
    if is_option and (call is None or call.subcommand.text in git.READERS):
        return False  # or else `--no-verify` would rule out `echo $PATH`
    values = _values(step)
    return any(
        word.could_be_any_option for word in step.arguments if not any(word is each for each in values)
    )


def _values(step: Step) -> list[Word]:
    """Return the words that are surely the values of Git's options, as in `-C "$d"` and `commit -m "$text"`."""
    if (call := step.git_call) is None:
        return []
    named = [word for before, word in pairwise(call.arguments) if git.takes_value(call, before.text)]
    return [word for word in (*call.options, *named) if word.is_single]


def _has_operands(step: Step, wanted: list[str]) -> bool:
    """Whether the step's operands begin so. A word after an option may be that option's value."""
    previous, values = "", _values(step)
    for word in step.arguments:
        is_known = word.literal or any(word is each for each in values)
        if not wanted or (not is_known and _could_become(word, wanted[0])):
            return True
        if word.text.removeprefix("+") == wanted[0].removeprefix("+"):
            del wanted[0]
        elif not (previous.startswith("-") or word.text.startswith("-")):
            return False
        previous = word.text
    return not wanted


def _could_become(word: Word, operand: str) -> bool:
    """Whether a word with an expansion could give an operand, or an option before it. `"./$x"` cannot give `push`."""
    start = word.shape.partition(UNSEEN)[0].removeprefix("+")
    return (
        not word.is_single
        or word.could_be_any_option
        or UNSEEN not in word.shape
        or operand.removeprefix("+").startswith(start)
    )
