"""Asking before a call changes what agents may do."""

from lsp_server.model.words import quoted
from lsp_server.policy import front_matter
from lsp_server.policy.calls import Decision, relative
from lsp_server.policy.case import Case
from lsp_server.policy.protected import holds_protected, protection_of

# These write only text that the command shows.
_PLAIN_WRITERS = ("cat", "cd", "echo", "mkdir", "printf", "rm", "rmdir", "sed", "tee", "touch")


def protected(case: Case) -> Decision | None:
    if found := _first_changed(case):
        reason = f"{quoted(found)} sets what agents may do, so the user must approve this."
    elif case.script and (discarded := next(case.script.discarded(case.context.uncommitted), None)):
        name = quoted(relative(discarded, case.context.workspace) or discarded)
        reason = (
            f"{name} sets what agents may do, and Git would discard its changes. The user must approve this."
        )
    else:
        return None
    return case.rule("ask", "protected", reason, mandatory=True)


def suspected_self_approval(case: Case) -> Decision | None:
    if case.script is None or not (found := case.script.suspected_mode_change()):
        return None
    reason = f"With {quoted(found)}, this may change the mode or answer a request. The user must approve it."
    return case.rule("ask", "self-approval", reason, mandatory=True)


def _first_changed(case: Case) -> str | None:
    named, removed = list(case.edited), list[str]()
    if case.script:
        named = [mention.path for mention in case.script.mentions if mention.may_write]
        if case.is_edit_by_shell:
            named += [each.path for each in case.all_changed]
        removed = case.script.taken_whole("rm", "mv")
    elif case.tool == "delete_file":
        removed = list(case.edited)
    if case.may_change_mentioned:
        named += case.mentioned
    for path in named:
        protection = protection_of(path, case.context)
        if protection == "whole" or (protection == "front matter" and not _keeps_front_matter(case, path)):
            return path
    return next((path for path in removed if holds_protected(path, case.context)), None)


def _keeps_front_matter(case: Case, path: str) -> bool:
    """Whether a skill or a command will grant no more than it does."""
    context, script = case.context, case.script
    if case.tool == "delete_file" or case.call.makes_folders:
        return True
    before = "\n".join(context.disk.lines(context.real_path(path)))
    if script is None:
        return bool(case.call.texts) and front_matter.stays_as_it_is(before, case.call.texts)
    if script.runs_only("cd", "mkdir", "rm", "rmdir"):
        return not script.has_redirects()
    is_shown = script.runs_only(*_PLAIN_WRITERS) and script.shows_what_it_writes() and "*" not in path
    return (
        is_shown
        and front_matter.grants_nothing(before)
        and front_matter.stays_as_it_is(before, [script.text])
    )
