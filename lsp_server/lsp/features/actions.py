"""Code actions: fixes in a modes file and, in a client that knows nothing of ours, the mode itself."""

from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from lsp_server.lsp import publishing
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import commands, fixes
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import views, wording

# Editors sort an unknown kind last, so these never push another server's actions down.
_MODES_KIND = "agentModes"
_MODES_OFFERED = 9


def register(server: ModesServer, editor: Editor) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        with server.replying():
            return await _actions(editor, params)

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        buffer = editor.modes_buffer(action.data.get("uri", "")) if isinstance(action.data, dict) else None
        if buffer is None:
            return action
        with server.replying():
            return await editor.authoring.run(buffer, lambda: fixes.resolved(buffer, action))


async def _actions(editor: Editor, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, only = params.text_document.uri, params.context.only
    is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic

    def is_wanted(kind: str) -> bool:
        own, *asked = (f"{getattr(each, 'value', each)}." for each in (kind, *(only or [""])))
        return any(each == "." or own.startswith(each) for each in asked)

    actions: list[types.CodeAction] = []
    if (buffer := editor.buffers.get(uri)) and buffer.kind != "other" and is_wanted(fixes.QUICK_FIX):
        await editor.checks.run(buffer, buffer.findings)
        folder = views.uri(editor.folders.folder_holding(uri))
        actions += fixes.quick_fixes(buffer, publishing.problems_of(editor, buffer), params.range, folder)
    has_fixes = bool(actions)
    if buffer and buffer.holds_modes and is_wanted(fixes.FIX_ALL) and (only or (has_fixes and is_asked_for)):
        actions += await editor.authoring.run(buffer, lambda: list(fixes.fix_everything(buffer)))
    if not editor.knows_modes and is_wanted(_MODES_KIND):
        with suppress(Refusal):
            actions += _mode_actions(editor, uri, with_switches=is_asked_for)
    if buffer and buffer.holds_modes and is_wanted(fixes.REFACTOR) and is_asked_for and not has_fixes:
        can_resolve = editor.can("textDocument.codeAction.resolveSupport") is not None
        actions += await editor.authoring.run(
            buffer, lambda: list(fixes.overrides(buffer, can_resolve=can_resolve))
        )
    return actions


def _mode_actions(editor: Editor, uri: str, *, with_switches: bool) -> Iterator[types.CodeAction]:
    workspace = editor.folders.holding(uri)
    folder = [] if workspace is editor.folders.named(None) else [views.uri(workspace.root)]

    def action(title: str, command: str, *arguments: str) -> types.CodeAction:
        run = types.Command(title=title, command=command, arguments=[*arguments, *folder])
        return types.CodeAction(title=title, kind=_MODES_KIND, command=run)

    session = workspace.session(editor.session)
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
