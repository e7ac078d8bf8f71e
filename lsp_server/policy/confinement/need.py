"""Which commands are confined."""

from collections.abc import Sequence

from lsp_server.model.deny import DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.settings import Settings
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.calls import Call, Context, Decision


def confines(modes: Sequence[Mode], settings: Settings, shared: Sequence[DenySource]) -> bool:
    """Whether a mode, followed by its ceilings, confines its commands. `shared` holds in every mode."""
    if any(mode.confines for mode in modes):
        return True
    if not (
        settings.confine_commands
        and any(mode.has_tool("read_file") or mode.group("command") for mode in modes)
    ):
        return False
    denies = [*(mode.deny for mode in modes), *(source.deny for source in shared)]
    return any(deny.closes_files for deny in denies) or not all(mode.edits_freely for mode in modes)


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
        f"Mode {quoted(decision.mode)} holds commands to its limits on files, but {obstacle}. "
        "It could touch any file, so the user must approve it."
    )
    if decision.rule in ("protected", "destructive"):
        return decision._replace(reason=f"{decision.reason} {reason}")
    return Decision("ask", "confinement", reason, decision.mode, mandatory=True)


def can_confine_search(modes: Sequence[Mode], call: Call, context: Context) -> bool:
    """Whether a command that would open a denied file can be confined instead.

    Where the mode does not confine, that is only for one that just reads, which loses nothing by it.
    """
    if not (call.command and call.can_be_wrapped):
        return False
    only_reads = shell.Readers().cover(shell.analyse(call.command))
    return (only_reads or confines(modes, context.settings, context.deny_sources)) and context.can_confine()


def _is_needed(modes: Sequence[Mode], call: Call, context: Context) -> bool:
    if context.settings.tool_named(call.tool) != "execute_command":
        return False
    if not confines(modes, context.settings, context.deny_sources):
        return False
    closes_reading = any(each.deny.read for each in modes) or any(
        each.deny.read for each in context.deny_sources
    )
    return not shell.is_understood(shell.analyse(call.command or ""), with_reads=closes_reading)
