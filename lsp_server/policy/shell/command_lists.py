"""Matching a script against lists of commands, and finding where it runs `agent-modes` itself."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lsp_server.policy.shell.programs import git
from lsp_server.policy.shell.programs.spellings import canonical, is_among, options_in
from lsp_server.policy.shell.pushes import Branches, explicit_pushes
from lsp_server.policy.shell.script import Script, Step, analyse, bare_name
from lsp_server.policy.shell.syntax.variables import has_harmless_assignments
from lsp_server.policy.shell.syntax.words import Command, Word

_OURSELVES = frozenset({"agent-modes", "agent-modes.exe"})
_HARMLESS = frozenset(
    {"list", "status", "tools", "instructions", "can", "request-switch", "approvals", "check", "log"}
    | {"agents", "changes", "sessions", "doctor", "verify", "-h", "--help", "--version"}
)
_STATE_CHANGE = (
    r"(?i:agent-modes|lsp_server)[\w.@=]{0,20}[\s'\",]{1,20}"
    r"(?:switch|approve|reject|trust|auto-run|keybinding|serve|watch|install|uninstall|hook|mcp|run"
    r"|exec|rejoin|allow|accept|undo|keep|init|import|export|delete|check\b[^;&|\n]{0,200}--fix)\b"
)

# Their arguments are text, and are never run.
_QUOTERS = frozenset({"echo", "printf", "grep", "rg", "git", "gh"})


def starts_with(words: Sequence[Word], prefix: str) -> bool:
    wanted = prefix.split()
    found = words[: len(wanted)]
    return (
        bool(wanted) and [word.text for word in found] == wanted and not any(word.dynamic for word in found)
    )


def first_unresolved(script: Script) -> str | None:
    if not script.parsed:
        return script.text
    return next((step.text for step in script.steps if not step.resolved), None)


def is_listed(step: Step, allowed: Sequence[str]) -> bool:
    words = step.command.words
    if not has_harmless_assignments(step.command):
        words = step.command.assignments + words  # such a variable can make a program run other code
    return any(starts_with(words, prefix) for prefix in allowed)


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
    """Return the first step that `deny.command` rules out. There a last `*` stands for any ending."""
    for entry in denied:
        start = " ".join(entry.removesuffix("*").split())
        found = first_denied(script, [start], branches)
        if entry.endswith("*") and not (found and found.is_exact):
            found = _first_match(_forms(script, start, branches), start, _begins) or found
        if found:
            return found._replace(entry=entry)
    return None


def is_named_by(step: Step, entry: str) -> bool:
    """Whether a step surely is what an entry says, in whatever order it has its options."""
    return _may_be(_known_part(step), entry)


def _forms(script: Script, entry: str, branches: Branches) -> Iterator[tuple[Step, Step]]:
    """Yield each step with each way to write it."""
    for step in script.all_steps:
        yield step, step
        if step.program:
            yield step, Step(Command(tuple(canonical(bare_name(step.program), step.arguments))))
    operands = [word for word in entry.split() if not word.startswith("-")]
    if operands[1:2] == ["push"] and operands[2:]:
        yield from explicit_pushes(script, branches)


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
    return any(word.could_be_any_option for word in step.arguments)


def _has_operands(step: Step, wanted: list[str]) -> bool:
    """Whether the step's operands begin so. A word after an option may be that option's value."""
    previous = ""
    for word in step.arguments:
        is_folder = previous == "-C" and word.is_single
        if not wanted or not (word.literal or is_folder):
            return True
        if word.text.removeprefix("+") == wanted[0].removeprefix("+"):
            del wanted[0]
        elif not (previous.startswith("-") or word.text.startswith("-")):
            return False
        previous = word.text
    return not wanted


def changes_modes(script: Script) -> str | None:
    """Return the part of the script that runs `agent-modes` to change state, if any does."""
    hidden = first_unresolved(script) is not None
    if hidden and (found := re.search(_STATE_CHANGE, script.text)):
        return found[0]
    for step in script.steps:
        if bare_name(step.program) in _OURSELVES:
            if not (is_harmless_use_of_ours(step) or (step.is_confiner and step.resolved)):
                return step.text
        elif not step.wrapper and step.program not in _QUOTERS:
            texts = [step.text, *(document.text for document in step.instructions)]
            if found := re.search(_STATE_CHANGE, "\n".join(texts)):
                return found[0]  # through a launcher, such as `uvx` or `python -m`
    return None


def is_harmless_use_of_ours(step: Step) -> bool:
    texts = [word.text for word in step.arguments]
    if step.program not in _OURSELVES or not texts or texts[1:] in (["-h"], ["--help"]):
        return step.program in _OURSELVES
    fixes = texts[0] == "check" and any(word.dynamic or word.text == "--fix" for word in step.arguments)
    return texts[0] in _HARMLESS and not fixes
