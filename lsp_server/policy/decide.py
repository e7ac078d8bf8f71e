"""The decision table. The first rule that applies decides, and an `ask` list can then only make it stricter."""

from collections.abc import Callable, Sequence

from lsp_server.model import limits, tools
from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Context, Decision, TooManyFiles, describe
from lsp_server.policy.case import Case, script_of
from lsp_server.policy.confinement.need import under_confinement, with_confinement
from lsp_server.policy.deny_rules import denied, with_asks
from lsp_server.policy.destructive_rules import destructive
from lsp_server.policy.edit_rules import file_restricted, writes_without_edit
from lsp_server.policy.protection_rules import protected, suspected_self_approval

_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}
_FINAL_RULES = ("limit", "feature-off", "self-approval", "changes-mode")


def decide(mode: Mode, call: Call, context: Context) -> Decision:
    case = Case.of(mode, call, context)
    try:
        decision = _first(case, _TABLE) or _needs_approval(case)
        return decision if decision.decision == "deny" else with_asks(decision, case)
    except TooManyFiles:
        limit = f"{limits.FOLDER_ENTRIES:,} files in a folder, or for a wildcard"
        return case.rule("deny", "limit", f"Under a limit on files, a call is limited to {limit}.")


def decide_under(modes: Sequence[Mode], call: Call, context: Context) -> Decision:
    """Decide for a mode that is followed by its ceilings. The strictest decision stands."""
    decision = _strictest_under(modes, call, context)
    if decision.decision == "deny" and (confining := under_confinement(modes, decision, call, context)):
        confined = _strictest_under(confining, call, context._replace(is_confined=True))
        return confined._replace(confined=confined.decision != "deny")
    return with_confinement(decision, modes, call, context)


def _strictest_under(modes: Sequence[Mode], call: Call, context: Context) -> Decision:
    decisions = [decide(mode, part, context) for part in parts_of(call, context) for mode in modes]
    return strictest(decisions)._replace(mode=modes[0].slug)


def parts_of(call: Call, context: Context) -> list[Call]:
    """Split a call into those to decide. A patch sent through the shell is an edit, and a command if it does more."""
    if "patch" not in (call.command or "") or not (script := script_of(call, context)):
        return [call]
    paths, is_only_patches = script.patches()
    edits = [Call("apply_patch", each) for each in paths]
    return edits if is_only_patches else [*edits, call]


def decide_ordinary(mode: Mode, tool: str, context: Context) -> Decision:
    """Decide a call of a catalogue tool that keeps within the mode's limits."""
    case = Case(mode, Call(tool, ("file",)), context, tool, None)
    return _first(case, (_feature_off, _not_in_mode, _granted)) or _needs_approval(case)


def strictest(decisions: Sequence[Decision]) -> Decision:
    """Return the strictest. Among denials, that is one for which no exception can be made, or else a `deny` entry."""

    def strictness(each: Decision) -> tuple[int, ...]:
        is_ordinary = each.rule == "needs-approval"  # which a run may answer by itself
        return (
            _STRICTNESS[each.decision],
            each.mandatory,
            not is_ordinary,
            is_final(each),
            each.rule == "denied",
        )

    return max(decisions, key=strictness)


def is_final(decision: Decision) -> bool:
    """Whether this is a denial that neither another mode nor an exception lifts."""
    if decision.denied_by:
        return decision.denied_by.holder == "policy"
    return decision.decision == "deny" and decision.rule in _FINAL_RULES


def holds_in_every_mode(decision: Decision) -> bool:
    return decision.denied_by is not None and decision.denied_by.holder != "mode"


def _first(case: Case, rules: Sequence[Callable[[Case], Decision | None]]) -> Decision | None:
    return next((decision for rule in rules if (decision := rule(case))), None)


def _limit(case: Case) -> Decision | None:
    script = case.script
    if script and script.syntax.is_too_long:
        limit = f"{limits.COMMAND_CHARACTERS:,} characters and {limits.COMMAND_WORDS:,} parts"
    elif len(script.mentions if script else case.call.paths + case.call.mentioned) > limits.PATHS:
        limit = f"{limits.PATHS:,} words that could be paths"
    else:
        return None
    return case.rule("deny", "limit", f"A call is limited to {limit}. Split it, or put the text in a file.")


def _feature_off(case: Case) -> Decision | None:
    if case.tool in tools.RETIRED:
        return case.rule("deny", "feature-off", f"{case.tool} is switched off in every mode.")
    feature = tools.FEATURE_OF.get(case.tool)
    if feature is None or feature in case.context.settings.features:
        return None
    if case.tool == "ask_question" and case.mode.slug == "plan":
        return None
    return case.rule("deny", "feature-off", f"{case.tool} is switched off by the setting features.{feature}.")


def _unknown_tool(case: Case) -> Decision | None:
    mode = case.mode
    if case.group is not None or (mode.edits_freely and _runs_freely(mode) and not mode.requires_confinement):
        return None
    reason = (
        f"{case.title} cannot tell what {quoted(case.call.tool)} does: "
        "it is not a known tool, and the setting tool_aliases does not name it."
    )
    return case.rule("deny", "unknown-tool", reason)


def _self_approval(case: Case) -> Decision | None:
    if case.script is None or not (found := case.script.first_mode_change()):
        return None
    reason = f"Only the user may run {quoted(found)}. To ask for another mode, use switch_mode."
    return case.rule("deny", "self-approval", reason)


def _read_only_command(case: Case) -> Decision | None:
    if case.script and case.script.under(case.mode).is_read_only():
        return case.rule("allow", "read-only-command", f"{quoted(case.script.text)} only reads.")
    return None


def _not_in_mode(case: Case) -> Decision | None:
    if case.group is None or case.mode.has_tool(case.tool) or case.is_edit_by_shell:
        return None
    reason = f"{case.title} does not allow an agent to {describe(case.call)}."
    if case.script and (step := case.script.under(case.mode).first_non_reader()):
        reason += f" It runs only what is known to only read, and {quoted(step.text)} is not."
    return case.rule("deny", "not-in-mode", reason)


def _runs_freely(mode: Mode) -> bool:
    return mode.has_tool("execute_command") and restriction(mode, "command") is None


def _command_restricted(case: Case) -> Decision | None:
    mode = case.mode
    if case.script is None or _runs_freely(mode) or not (fault := case.script.under(mode).violation()):
        return None
    reason = f"{case.title} limits commands ({restriction(mode, 'command')}), {fault}."
    return case.deny_by_limit("command-restricted", "command", reason)


def _server_restricted(case: Case) -> Decision | None:
    servers, server = case.mode.mcp_servers, case.call.server
    if case.group != "mcp" or servers is None or server in servers:
        return None
    fault = f"which rules out {quoted(server)}" if server else "and the call names none"
    reason = f"{case.title} limits MCP servers ({restriction(case.mode, 'mcp')}), {fault}."
    return case.deny_by_limit("server-restricted", "mcp", reason)


def _changes_mode(case: Case) -> Decision | None:
    origin, slug, settings = case.mode.slug, case.call.target_mode, case.context.settings
    if case.tool not in ("new_task", "task_v2") or not slug or slug == origin:
        return None
    if settings.forbids_switch(origin, slug):
        reason = f"The setting switch.never forbids going from {quoted(origin)} to {quoted(slug)}."
        return case.rule("deny", "changes-mode", reason)
    target = case.context.find_mode(slug)
    if target and target.trusted and not target.unavailable and settings.approves_switch(origin, slug):
        return None
    reason = f"The task would run in {quoted(slug)} instead of {quoted(origin)}, so the user must approve it."
    return case.rule("ask", "changes-mode", reason, mandatory=True)


def _granted(case: Case) -> Decision | None:
    is_edit_inside = (case.group == "edit" or case.is_edit_by_shell) and _stays_inside(case)
    automatic = case.group in ("browser", "mcp") or is_edit_inside
    if case.group in ("read", "modes") or case.mode.full_auto_run or (case.mode.auto_run and automatic):
        return case.rule("allow", "granted", f"{case.title} allows an agent to {describe(case.call)}.")
    return None


def _needs_approval(case: Case) -> Decision:
    # An MCP tool can write anywhere, which would undo a limit on edits.
    trusted = {*(case.mode.mcp_servers or ()), *case.context.settings.read_only_mcp_servers}
    may_leak = case.group == "mcp" and not case.mode.edits_freely and case.call.server not in trusted
    reason = f"{case.title} allows an agent to {describe(case.call)} once the user approves."
    return case.rule("ask", "needs-approval", reason, mandatory=may_leak)


def _stays_inside(case: Case) -> bool:
    if case.script:
        locations = [each.location for each in case.all_changed]
    else:
        locations = [case.context.locate(path) for path in case.edited]
    return bool(locations) and all(
        each and case.context.in_project(each.real, case.mode) for each in locations
    )


_TABLE = (
    _limit,
    _feature_off,
    _self_approval,
    denied,
    _unknown_tool,
    _read_only_command,
    _not_in_mode,
    file_restricted,
    _command_restricted,
    writes_without_edit,
    _server_restricted,
    protected,
    suspected_self_approval,
    destructive,
    _changes_mode,
    _granted,
)
