"""What a background run may do without asking, so that it can finish while nobody watches."""

from collections.abc import Sequence

from lsp_server.model import builtins, tools
from lsp_server.model.modes import Group, Mode
from lsp_server.policy.calls import Call, Context, relative
from lsp_server.policy.decide import decide_under


def needs_no_approval(modes: Sequence[Mode], call: Call, prefixes: Sequence[str], context: Context) -> bool:
    """Whether a call that `modes` would ask about is an edit in the worktree, or an allowed command there."""
    if context.settings.auto_run_disabled or any(
        mode.slug == builtins.ALWAYS_ASKS or mode.stale for mode in modes
    ):
        return False
    group = tools.GROUP_OF.get(context.settings.tool_named(call.tool))
    here = context.locate(".")
    is_inside = here is not None and relative(f"{here.real}/", context.workspace) is not None
    if group not in ("edit", "command") or not is_inside:
        return False
    listed = [prefix for mode in modes if mode.trusted for prefix in mode.allowed_commands or ()]
    # A pattern that matches any path keeps every edit, and every evident write, inside the worktree.
    groups = (
        Group("read"),
        Group("edit", file_regex="."),
        Group("command", allowed_commands=(*prefixes, *listed), confine=False),
    )
    grant = Mode("", "", groups=groups, auto_run=True, full_auto_run=True)
    if group == "command":  # without the other edit tools, `rm` and `mv` are commands like any other
        grant = grant._replace(enabled_tools=("read_file", "edit_file", "execute_command"))
    settings = context.settings._replace(confine_commands=False)  # that is the real modes' concern
    context = context._replace(settings=settings, is_temporary=lambda _: False)
    decision = decide_under([grant], call, context)
    return decision.decision == "allow" or decision.rule == "destructive"  # the real modes did not find it so
