"""Holding a script to a mode's lists of commands."""

from collections.abc import Sequence

from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.calls import Decision
from lsp_server.policy.case import Case


def runs_freely(mode: Mode) -> bool:
    return mode.has_tool("execute_command") and restriction(mode, "command") is None


def command_restricted(case: Case) -> Decision | None:
    if case.script is None or runs_freely(case.mode) or not (fault := _fault(case, case.script)):
        return None
    limit = f"{case.title} limits commands ({restriction(case.mode, 'command')})"
    return case.breach("command-restricted", "command", f"{limit}, {fault}.")


def _fault(case: Case, script: shell.Script) -> str | None:
    if not script.text.strip():
        return "and the call names none"
    if unresolved := shell.first_unresolved(script):
        return f"and cannot tell what {quoted(unresolved)} runs"
    if denied := case.first_denied(script):
        return f"which rules out {quoted(denied.step.text)}{denied.doubt}"
    allowed = case.mode.allowed_commands
    for step in script.steps:
        if allowed is not None and not (
            shell.is_listed(step, allowed) or _may_accompany(case, script, step, allowed)
        ):
            return f"which rules out {quoted(step.text)}: {_why_not(step, allowed)}"
    return None


def _may_accompany(case: Case, script: shell.Script, step: shell.Step, allowed: Sequence[str]) -> bool:
    if step.wrapper or case.is_edit(step):
        return True
    outputs = shell.redirected(step)
    if step.program == "tee" and step.is_standard:
        outputs += [word for word in step.arguments if word.text != "-a"]
    elif not step.command.words and step.is_standard:
        # The redirect after a subshell belongs to the commands inside.
        others = (each for each in script.steps if each.command.words and not each.wrapper)
        if step.command.after == ")" and outputs and all(shell.is_listed(each, allowed) for each in others):
            return True
    elif not (case.readers and case.readers.include(step)):
        return False
    return all(_is_temporary(case, word) for word in outputs)


def _is_temporary(case: Case, word: shell.Word) -> bool:
    is_absolute = word.literal and word.text.startswith("/")
    location = case.context.locate(word.text) if is_absolute else None
    return location is not None and case.context.is_temporary(location.real)


def _why_not(step: shell.Step, allowed: Sequence[str]) -> str:
    plain = shell.Step(step.command._replace(assignments=()))
    if step.command.assignments and (not step.program or shell.is_listed(plain, allowed)):
        return "such a variable can change what runs"
    return "it is not listed, and is not known to only read"
