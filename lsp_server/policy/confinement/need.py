"""Which commands are confined, and what that lets pass."""

from collections.abc import Sequence
from typing import Literal

from lsp_server.model import builtins
from lsp_server.model.deny import DenySource
from lsp_server.model.modes import Group, Mode
from lsp_server.model.settings import Settings
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Context, Decision
from lsp_server.policy.case import script_of

# By default, a command is confined where that is free, and is otherwise checked afterwards.
Need = Literal["required", "default", "none"]


def need_of(modes: Sequence[Mode], settings: Settings, shared: Sequence[DenySource]) -> Need:
    """Return how a mode, followed by its ceilings, confines its commands. `shared` applies in every mode."""
    if any(mode.requires_confinement for mode in modes):
        return "required"
    if settings.confine_commands and any(
        mode.has_tool("read_file") or mode.group("command") for mode in modes
    ):
        denies = [*(mode.deny for mode in modes), *(source.deny for source in shared)]
        if any(deny.denies_files for deny in denies) or not all(mode.edits_freely for mode in modes):
            return "required"
    return "default" if any(mode.confines_by_default for mode in modes) else "none"


def tries_commands(modes: Sequence[Mode], settings: Settings) -> bool:
    """Whether Plan or Spec is among some modes, and may run commands that are offline and confined."""
    return "plan_commands" in settings.features and any(map(builtins.tries_commands, modes))


def as_trying(modes: Sequence[Mode], settings: Settings) -> tuple[Mode, ...]:
    """Return some modes as they are for such a command."""
    offline = Group("command", network=False)
    return tuple(
        mode._replace(groups=(*mode.groups, offline)) if tries_commands([mode], settings) else mode
        for mode in modes
    )


def under_confinement(
    modes: Sequence[Mode], denial: Decision, call: Call, context: Context
) -> Sequence[Mode] | None:
    """Return the modes under which a denied command is worth deciding again, as a confined one."""
    if not (call.can_be_wrapped and (script := script_of(call, context))):
        return None
    need = need_of(modes, context.settings, context.deny_sources)
    is_confined = need == "required" or (need == "default" and call.wraps_freely)
    # A search that only reads loses nothing by it, so that is confined in any mode.
    is_search = denial.is_for_search and (is_confined or script.only_reads())
    if is_search or (is_confined and denial.rule == "file-restricted"):
        return modes if _can_confine(modes, context) else None
    if tries_commands(modes, context.settings) and call.wraps_freely and script.writes_nothing_evident():
        return as_trying(modes, context.settings) if context.can_isolate() else None
    return None


def with_confinement(decision: Decision, modes: Sequence[Mode], call: Call, context: Context) -> Decision:
    """Mark a command that is to be confined. Where it must be and cannot, leave it to the user."""
    need = _need_for(modes, call, context) if decision.decision != "deny" else "none"
    if need == "none":
        return decision
    is_possible = call.can_be_wrapped and _can_confine(modes, context)
    if need == "default":
        return decision._replace(confined=is_possible and call.wraps_freely, may_run_unconfined=True)
    if is_possible:
        return decision._replace(confined=True)
    if context.settings.confinement_missing == "run":
        return decision
    obstacle = (
        "this agent cannot have it confined"
        if _can_confine(modes, context)
        else "this system cannot confine it"
    )
    reach = "any file, or the network" if _is_offline(modes) else "any file"
    reason = (
        f"Mode {quoted(decision.mode)} enforces its limits on commands, but {obstacle}. "
        f"It could touch {reach}, so the user must approve it."
    )
    if decision.rule in ("protected", "destructive", "asked"):
        return decision._replace(reason=f"{decision.reason} {reason}")
    return Decision("ask", "confinement", reason, decision.mode, mandatory=True)


def _need_for(modes: Sequence[Mode], call: Call, context: Context) -> Need:
    script = script_of(call, context)
    need = need_of(modes, context.settings, context.deny_sources) if script else "none"
    if script is None or need == "none":
        return "none"
    denies = [*(mode.deny for mode in modes), *(source.deny for source in context.deny_sources)]
    is_explicit = script.is_explicit(
        with_reads=any(deny.read for deny in denies), has_web=not _is_offline(modes)
    )
    return "none" if is_explicit else need


def _is_offline(modes: Sequence[Mode]) -> bool:
    return any(mode.is_offline for mode in modes)


def _can_confine(modes: Sequence[Mode], context: Context) -> bool:
    return context.can_isolate() if _is_offline(modes) else context.can_confine()
