"""What a background run may do without asking, so that it can finish while nobody watches."""

from collections.abc import Sequence

from lsp_server.model import builtins, tools
from lsp_server.model.modes import Group, Mode
from lsp_server.policy.calls import Call, Context, relative
from lsp_server.policy.decide import decide_under


def needs_no_approval(modes: Sequence[Mode], call: Call, prefixes: Sequence[str], context: Context) -> bool:
    """For a call that `modes` would only ask about: is it an edit in the worktree, or an allowed command there?"""
    if context.settings.auto_run_disabled or any(
        mode.slug == builtins.ALWAYS_ASKS or mode.stale for mode in modes
    ):
        return False
    # A pattern that matches any path keeps every edit, and every evident write, inside the worktree.
    groups = Group("edit", file_regex="."), Group("command", allowed_commands=tuple(prefixes))
    grant = Mode("", "", groups=groups, auto_run=True, full_auto_run=True)
    here = context.locate(".")
    starts_inside = here is not None and relative(f"{here.real}/", context.workspace) is not None
    is_covered = tools.GROUP_OF.get(context.settings.tool_named(call.tool)) in ("edit", "command")
    return starts_inside and is_covered and decide_under([grant], call, context).decision == "allow"
