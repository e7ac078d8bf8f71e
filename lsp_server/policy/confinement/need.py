"""Which commands are confined."""

from collections.abc import Sequence

from lsp_server.model.deny import DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.settings import Settings
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Context, Decision
from lsp_server.policy.case import script_of


def confines(modes: Sequence[Mode], settings: Settings, shared: Sequence[DenySource]) -> bool:
    """Whether a mode, followed by its ceilings, confines its commands. `shared` applies in every mode."""
    if any(mode.confines for mode in modes):
        return True
    if not (
        settings.confine_commands
        and any(mode.has_tool("read_file") or mode.group("command") for mode in modes)
    ):
        return False
    denies = [*(mode.deny for mode in modes), *(source.deny for source in shared)]
    return any(deny.denies_files for deny in denies) or not all(mode.edits_freely for mode in modes)


def with_confinement(decision: Decision, modes: Sequence[Mode], call: Call, context: Context) -> Decision:
    """Mark a command that must be confined. Where it cannot be, leave it to the user."""
    if decision.decision == "deny" or not _is_needed(modes, call, context):
        return decision
    if call.can_be_wrapped and context.can_confine():
        return decision._replace(confined=True)
    if context.settings.confinement_missing == "run":
        return decision
    obstacle = (
        "this agent cannot have it confined" if context.can_confine() else "this system cannot confine it"
    )
    reason = (
        f"Mode {quoted(decision.mode)} enforces its file limits on commands, but {obstacle}. "
        "It could touch any file, so the user must approve it."
    )
    if decision.rule in ("protected", "destructive"):
        return decision._replace(reason=f"{decision.reason} {reason}")
    return Decision("ask", "confinement", reason, decision.mode, mandatory=True)


def can_confine_search(modes: Sequence[Mode], call: Call, context: Context) -> bool:
    """Whether a command that would open a denied file can be confined instead.

    Where the mode does not confine, that is only for one that just reads, which loses nothing by it.
    """
    if not (call.can_be_wrapped and (script := script_of(call, context))):
        return False
    is_suitable = script.only_reads() or confines(modes, context.settings, context.deny_sources)
    return is_suitable and context.can_confine()


def _is_needed(modes: Sequence[Mode], call: Call, context: Context) -> bool:
    script = script_of(call, context)
    if script is None or not confines(modes, context.settings, context.deny_sources):
        return False
    denies = [*(mode.deny for mode in modes), *(source.deny for source in context.deny_sources)]
    return not script.is_explicit(with_reads=any(deny.read for deny in denies))
