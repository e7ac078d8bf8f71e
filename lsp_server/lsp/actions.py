"""Code actions: fixes in a modes file and, in a client that knows nothing of ours, the mode itself."""

from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from lsp_server.lsp import commands, publishing
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import views, wording

# Editors sort an unknown kind last, so these never push another server's actions down.
_MODES_KIND = "agentModes"
_MODES_OFFERED = 9

_QUICK_FIX = types.CodeActionKind.QuickFix


def register(server: ModesServer) -> None:
    options = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _MODES_KIND])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        buffer = server.buffers.get(params.text_document.uri)
        actions = list(_quick_fixes(buffer, params.range)) if buffer else []
        if not server.client_knows_modes:
            is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
            with suppress(Refusal):
                actions += _mode_actions(server, params.text_document.uri, with_switches=is_asked_for)
        wanted = params.context.only
        return [each for each in actions if not wanted or any(_is_of_kind(each, kind) for kind in wanted)]


def _is_of_kind(action: types.CodeAction, kind: str) -> bool:
    own, other = (f"{getattr(each, 'value', each)}." for each in (action.kind, kind))
    return other == "." or own.startswith(other)


def _quick_fixes(buffer: Buffer, range: types.Range) -> Iterator[types.CodeAction]:
    """The fixes for each problem on the lines of `range`."""
    start = buffer.offset(types.Position(range.start.line, 0))
    end = buffer.offset(types.Position(range.end.line, 2**31 - 1))
    for problem in buffer.problems():
        for fix in problem.fixes if problem.span.start <= end and start <= problem.span.end else ():
            yield types.CodeAction(
                title=fix.title,
                kind=_QUICK_FIX,
                diagnostics=[publishing.diagnostic(buffer, problem)],
                is_preferred=fix.certain,
                edit=types.WorkspaceEdit(changes={buffer.uri: buffer.text_edits(fix.edits)}),
            )


def _mode_actions(server: ModesServer, uri: str, *, with_switches: bool) -> Iterator[types.CodeAction]:
    workspace = server.folders.holding(uri)
    folder = [] if workspace is server.folders.named(None) else [views.uri(workspace.root)]

    def action(title: str, command: str, *arguments: str) -> types.CodeAction:
        run = types.Command(title=title, command=command, arguments=[*arguments, *folder])
        return types.CodeAction(title=title, kind=_MODES_KIND, command=run)

    session = workspace.session(server.session)
    # The first action changes nothing, so a stray Enter is harmless.
    if with_switches:
        yield action(f"Mode: {wording.title(session.mode)}{wording.flags(session)}", commands.STATUS)
    for approval in workspace.state().pending:
        yield action(f"Reject: {approval.title} ({approval.asker})", commands.REJECT, approval.id)
        yield action(f"Approve: {approval.title} ({approval.asker})", commands.APPROVE, approval.id)
    if with_switches:
        others = [
            mode
            for mode in workspace.catalog.listed
            if mode.slug != session.mode.slug or session.fell_back_from
        ]
        if len(others) > _MODES_OFFERED:
            others.sort(key=lambda mode: mode.slug not in ("agent", "plan", "chat"))
        missed = workspace.catalog.get(session.missed_request or "")
        for mode in dict.fromkeys([*([missed] if missed else []), *others[:_MODES_OFFERED]]):
            note = ", as an agent asked" if mode is missed else ""
            yield action(f"Switch to {wording.title(mode)}{note}", commands.SWITCH, mode.slug)
