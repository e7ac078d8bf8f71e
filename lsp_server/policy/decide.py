"""The decision table. The first rule that applies decides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lsp_server.model import builtins, limits, tools
from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.calls import Call, Context, Decision, MatchTimeout, relative
from lsp_server.policy.protected import first_discarded, holds_protected, is_protected

_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


class _Case(NamedTuple):
    mode: Mode
    call: Call
    context: Context
    tool: str
    group: str | None
    script: shell.Script | None  # set for `execute_command` alone

    @property
    def title(self) -> str:
        return f"Mode {quoted(self.mode.slug)}"

    @property
    def edited(self) -> tuple[str, ...]:
        """The paths that the call itself says it changes. An unknown tool may change any that it names."""
        return self.call.paths if self.group in ("edit", None) else ()

    def rule(self, verdict: Verdict, rule: Rule, reason: str, *, mandatory: bool = False) -> Decision:
        settings = self.context.settings
        always = (
            self.mode.slug == builtins.ALWAYS_ASKS
            or settings.auto_run_disabled
            or settings.approvals == "editor"
        )
        return Decision(verdict, rule, reason, self.mode.slug, verdict == "ask" and (mandatory or always))


def decide(mode: Mode, call: Call, context: Context) -> Decision:
    tool = context.settings.tool_named(call.tool)
    script = shell.analyse(call.command or "") if tool == "execute_command" else None
    case = _Case(mode, call, context, tool, tools.GROUP_OF.get(tool), script)
    return _first(case, _AVAILABILITY + _LIMITS) or _granted(case) or _needs_approval(case)


def decide_under(modes: Sequence[Mode], call: Call, context: Context) -> Decision:
    """Decide for a mode that is followed by its ceilings. The strictest decision stands."""
    decisions = [decide(mode, part, context) for part in _parts(call, context) for mode in modes]
    return strictest(decisions)._replace(mode=modes[0].slug)


def _parts(call: Call, context: Context) -> list[Call]:
    """A patch that is sent through the shell is an edit, and is a command only if it also does more."""
    if not (
        call.command
        and "patch" in call.command
        and context.settings.tool_named(call.tool) == "execute_command"
    ):
        return [call]
    paths, is_all = shell.patches(shell.analyse(call.command))
    return [*(Call("apply_patch", each) for each in paths), *([] if is_all else [call])]


def decide_ordinary(mode: Mode, tool: str, context: Context) -> Decision:
    """Decide a call of a catalogue tool that keeps within the mode's limits."""
    case = _Case(mode, Call(tool, ("file",)), context, tool, tools.GROUP_OF[tool], None)
    return _first(case, _AVAILABILITY) or _granted(case) or _needs_approval(case)


def strictest(decisions: Sequence[Decision]) -> Decision:
    """Return the strictest. Among denials, that is one for which no exception can be made."""
    return max(decisions, key=lambda each: (_STRICTNESS[each.decision], each.mandatory, is_final(each)))


def is_final(decision: Decision) -> bool:
    """Whether this is a denial that neither another mode nor an exception lifts."""
    return decision.decision == "deny" and decision.rule in (
        "limit",
        "feature-off",
        "self-approval",
        "changes-mode",
    )


def _first(case: _Case, rules: Sequence[Callable[[_Case], Decision | None]]) -> Decision | None:
    return next((decision for rule in rules if (decision := rule(case))), None)


def _limit(case: _Case) -> Decision | None:
    script = case.script
    if script and script.is_too_long:
        limit = f"{limits.COMMAND_CHARACTERS:,} characters and {limits.COMMAND_WORDS:,} parts"
    elif len(shell.named_paths(script) if script else case.edited) > limits.PATHS:
        limit = f"{limits.PATHS:,} words that could be paths"
    else:
        return None
    return case.rule("deny", "limit", f"A call is limited to {limit}. Split it, or put the text in a file.")


def _feature_off(case: _Case) -> Decision | None:
    if case.tool in tools.RETIRED:
        return case.rule("deny", "feature-off", f"{case.tool} is switched off in every mode.")
    feature = tools.FEATURE_OF.get(case.tool)
    if feature is None or feature in case.context.settings.features:
        return None
    if case.tool == "ask_question" and case.mode.slug == "plan":
        return None
    return case.rule("deny", "feature-off", f"{case.tool} is switched off by the setting features.{feature}.")


def _unknown_tool(case: _Case) -> Decision | None:
    if case.group is not None or (case.mode.edits_freely and _runs_freely(case.mode)):
        return None
    reason = (
        f"{case.title} cannot tell what {quoted(case.call.tool)} does: "
        "it is not a known tool, and the setting tool_aliases does not name it."
    )
    return case.rule("deny", "unknown-tool", reason)


def _self_approval(case: _Case) -> Decision | None:
    if case.script is None or not (found := shell.changes_modes(case.script)):
        return None
    reason = f"Only the user may run {quoted(found)}. To ask for another mode, use switch_mode."
    return case.rule("deny", "self-approval", reason)


def _read_only_command(case: _Case) -> Decision | None:
    if (
        case.script is not None
        and case.mode.has_tool("read_file")
        and shell.only_reads(case.script, case.context.settings.read_only_commands)
        and not shell.first_denied(case.script, case.mode.denied_commands)
    ):
        return case.rule("allow", "read-only-command", f"{quoted(case.script.text)} only reads.")
    return None


def _not_in_mode(case: _Case) -> Decision | None:
    if case.group is None or case.mode.has_tool(case.tool):
        return None
    return case.rule("deny", "not-in-mode", f"{case.title} does not allow {describe(case.call)}.")


def _file_restricted(case: _Case) -> Decision | None:
    pattern = case.mode.file_regex
    if pattern is None:
        return None
    limit = f"{case.title} may edit {restriction(case.mode, 'edit')}"
    if case.group == "edit" and not case.edited:
        return case.rule("deny", "file-restricted", f"{limit}, and the call names no path.")
    written = shell.write_targets(case.script) if case.script else []
    for path, known in [*(shell.Target(path, known=True) for path in case.edited), *written]:
        location = case.context.locate(path) if known else None
        inside = location and case.context.in_project(location.real, case.mode)
        try:
            if inside and case.context.matches(pattern, inside):
                continue
        except MatchTimeout:
            reason = f"{limit}, and that pattern took too long to test against {quoted(path)}."
            return case.rule("deny", "regex-timeout", reason)
        fault = (
            "does not match" if inside else "is outside the workspace" if location else "cannot be resolved"
        )
        leads = f" (that is, {quoted(inside)})" if inside and not path.endswith(inside) else ""
        return case.rule("deny", "file-restricted", f"{limit}, and {quoted(path)}{leads} {fault}.")
    return None


def _command_restricted(case: _Case) -> Decision | None:
    mode, script = case.mode, case.script
    if script is None or _runs_freely(mode):
        return None
    limit = f"{case.title} limits commands ({restriction(mode, 'command')})"
    if not script.text.strip():
        return case.rule("deny", "command-restricted", f"{limit}, and the call names none.")
    if found := shell.first_unresolved(script):
        return case.rule("deny", "command-restricted", f"{limit}, and cannot tell what {quoted(found)} runs.")
    found = shell.first_denied(script, mode.denied_commands)
    if found or (found := shell.first_not_allowed(script, mode.allowed_commands)):
        return case.rule("deny", "command-restricted", f"{limit}, which rules out {quoted(found)}.")
    return None


def _server_restricted(case: _Case) -> Decision | None:
    servers, server = case.mode.mcp_servers, case.call.server
    if case.group != "mcp" or servers is None or server in servers:
        return None
    fault = f"which rules out {quoted(server)}" if server else "and the call names none"
    reason = f"{case.title} limits MCP servers ({restriction(case.mode, 'mcp')}), {fault}."
    return case.rule("deny", "server-restricted", reason)


def _protected(case: _Case) -> Decision | None:
    if case.script:
        named, removed = shell.named_paths(case.script), shell.removed_paths(case.script)
    else:
        named, removed = list(case.edited), list(case.edited) if case.tool == "delete_file" else []
    found = [path for path in named if is_protected(path, case.context)]
    found += [path for path in removed if holds_protected(path, case.context)]
    if found:
        reason = f"{quoted(found[0])} sets what agents may do, so the user must approve this."
    elif case.script and (discarded := first_discarded(case.script, case.context)):
        name = quoted(relative(discarded, case.context.workspace) or discarded)
        reason = (
            f"{name} sets what agents may do, and Git would discard its changes. The user must approve this."
        )
    else:
        return None
    return case.rule("ask", "protected", reason, mandatory=True)


def _changes_mode(case: _Case) -> Decision | None:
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


_AVAILABILITY = (_limit, _feature_off, _unknown_tool, _self_approval, _read_only_command, _not_in_mode)
_LIMITS = (_file_restricted, _command_restricted, _server_restricted, _protected, _changes_mode)


def _granted(case: _Case) -> Decision | None:
    automatic = case.group in ("browser", "mcp") or (case.group == "edit" and _stays_inside(case))
    if case.group in ("read", "modes") or case.mode.full_auto_run or (case.mode.auto_run and automatic):
        return case.rule("allow", "granted", f"{case.title} allows {describe(case.call)}.")
    return None


def _needs_approval(case: _Case) -> Decision:
    # An MCP tool can write anywhere, which would undo a limit on edits.
    vouched_for = {*(case.mode.mcp_servers or ()), *case.context.settings.read_only_mcp_servers}
    may_leak = case.group == "mcp" and not case.mode.edits_freely and case.call.server not in vouched_for
    reason = f"{case.title} allows {describe(case.call)} once the user approves."
    return case.rule("ask", "needs-approval", reason, mandatory=may_leak)


def _stays_inside(case: _Case) -> bool:
    locations = [case.context.locate(path) for path in case.edited]
    return bool(locations) and all(
        each and case.context.in_project(each.real, case.mode) for each in locations
    )


def _runs_freely(mode: Mode) -> bool:
    return mode.has_tool("execute_command") and restriction(mode, "command") is None


def describe(call: Call) -> str:
    """The call in a few words, as in `write_to_file on "a.py"`."""
    tool = call.tool if call.tool.isidentifier() and len(call.tool) < 80 else quoted(call.tool)
    if call.command:
        return f"{tool} with {quoted(call.command)}"
    if call.paths:
        more = f" and {len(call.paths) - 3} more" if len(call.paths) > 3 else ""
        return f"{tool} on {', '.join(map(quoted, call.paths[:3]))}{more}"
    if call.target_mode:
        return f"{tool} in {quoted(call.target_mode)}"
    return f"{tool} on {quoted(call.server)}" if call.server else tool
