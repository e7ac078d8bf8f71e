"""Code actions: fixes in a modes file and, in a client that knows nothing of ours, the mode itself."""

from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from lsp_server.approvals import allow_once
from lsp_server.catalog.catalog import Catalog
from lsp_server.changes import alerts, selecting
from lsp_server.conversations import roster
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features import commands, diagnostics, fixes
from lsp_server.lsp.server import ModesServer
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.protocol import messages
from lsp_server.system.paths import uri_of
from lsp_server.workspace import accepting
from lsp_server.workspace.workspace import Workspace

# Editors sort an unknown kind last, so these never push another server's actions down.
_MODES_KIND = "agentModes"
_MODES_OFFERED = 9
_DENIALS_OFFERED = 3
_UNDOS_OFFERED = 3
_OPTIONS = types.CodeActionOptions(
    code_action_kinds=[fixes.QUICK_FIX, fixes.FIX_ALL, fixes.REFACTOR, _MODES_KIND], resolve_provider=True
)


def register(server: ModesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, _OPTIONS)
    async def code_actions(params: types.CodeActionParams) -> types.CodeActionResult:
        uri, context = params.text_document.uri, params.context
        buffer = server.buffers.get(uri)
        found = await _fixes(server, buffer, params) if buffer and buffer.kind != "other" else []
        wants_overrides = not found and _is_asked_for(context) and _is_wanted(fixes.REFACTOR, context)
        if not server.client.knows_modes and _is_wanted(_MODES_KIND, context):
            with suppress(Refusal):
                for command in _mode_commands(server, uri, with_switches=_is_asked_for(context)):
                    found.append(types.CodeAction(command.title, _MODES_KIND, command=command))
        if buffer and buffer.holds_modes and wants_overrides:
            can_resolve = server.client.resolves_actions and server.client.takes_action_literals
            found += await server.authoring.run(
                buffer, lambda: list(fixes.overrides(buffer, can_resolve=can_resolve))
            )
        return found if server.client.takes_action_literals else list(_as_commands(server, found))

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if isinstance(action.data, dict) and (
            buffer := server.buffers.modes_file(action.data.get("uri", ""))
        ):
            return await server.authoring.run(buffer, lambda: fixes.resolved(buffer, action))
        return action


def _as_commands(server: ModesServer, actions: list[types.CodeAction]) -> Iterator[types.Command]:
    for action in actions:
        if action.command:
            yield action.command
        elif server.client.applies_edits:
            yield types.Command(title=action.title, command=commands.APPLY_EDIT, arguments=[action.edit])


def _is_asked_for(context: types.CodeActionContext) -> bool:
    return context.trigger_kind != types.CodeActionTriggerKind.Automatic


def _is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    """Whether the client asks for every kind, or for this one, or for one that it is part of."""
    return any(not wanted or (kind + ".").startswith(wanted + ".") for wanted in context.only or [""])


async def _fixes(
    server: ModesServer, buffer: Buffer, params: types.CodeActionParams
) -> list[types.CodeAction]:
    context = params.context
    found: list[types.CodeAction] = []
    if _is_wanted(fixes.QUICK_FIX, context):
        await server.checks.run(buffer, buffer.findings)
        workspace = server.folders.holding(buffer.uri)
        found += fixes.quick_fixes(buffer, diagnostics.problems_of(server, buffer), params.range, workspace)
    # Fixing all is costly, so it is offered only by name, or beside fixes that the user has asked to see.
    is_worth_it = context.only or (found and _is_asked_for(context))
    if buffer.holds_modes and is_worth_it and _is_wanted(fixes.FIX_ALL, context):
        found += await server.authoring.run(buffer, lambda: list(fixes.fix_everything(buffer)))
    return found


def _mode_commands(server: ModesServer, uri: str, *, with_switches: bool) -> Iterator[types.Command]:
    workspace = server.folders.holding(uri)
    folder = server.folders.as_argument(workspace)

    def action(title: str, command: str, *arguments: str) -> types.Command:
        return types.Command(title, command, arguments=[*arguments, *folder])

    session = workspace.session(server.session)
    # The first action changes nothing, so a stray Enter is harmless.
    if with_switches:
        yield action(f"Mode: {session.mode.title}{messages.flags(workspace, session)}", commands.STATUS)
    for approval in server.folders.around(workspace).pending():
        for choice in sorted(messages.choices(approval), key=lambda choice: choice["approve"]):
            title = f"{choice['title']}: {approval.title} ({approval.asker})"
            yield types.Command(title, choice["command"], arguments=[approval.id])
    if with_switches:
        yield from _undo_commands(server.folders.around(workspace))
        for denial in allow_once.offered(server.folders.around(workspace), _DENIALS_OFFERED):
            title = f"Allow once: {denial.summary or f'denial {denial.id}'} ({denial.asker})"
            yield types.Command(
                title, commands.ALLOW_ONCE, arguments=[str(denial.id), uri_of(denial.workspace)]
            )
        if session.mode.awaits_trust and (trust := commands.trusting(workspace, session.mode.slug)):
            yield trust
        elif session.mode.source == "project" and session.mode.trusted:
            yield action("Revoke the trust in this project's modes", commands.REVOKE_TRUST)
        if accepting.has_retained(workspace.state(), session):
            yield action("Lift the retained limits", commands.ACCEPT)
        missed = workspace.state().catalog.get(session.missed_request or "")
        if missed:
            yield action(f"Switch to {missed.title}, as an agent asked", commands.SWITCH, missed.slug)
        for mode in _offered(workspace.state().catalog, session):
            if mode != missed:
                yield action(f"Switch to {mode.title}", commands.SWITCH, mode.slug)


def _undo_commands(workspace: Workspace) -> Iterator[types.Command]:
    folder = uri_of(workspace.root)
    for alert in alerts.unanswered(workspace)[-_UNDOS_OFFERED:]:
        arguments = [str(alert.event.id), folder]
        yield types.Command(
            f"Keep: the {alert.event.kind} of {alert.files}", commands.KEEP, arguments=arguments
        )
        yield types.Command(
            f"Undo: the {alert.event.kind} of {alert.files}", commands.UNDO_WARNING, arguments=arguments
        )
    for agent in [each.conversation for each in roster.recent(workspace) if each.changed_files][
        :_UNDOS_OFFERED
    ]:
        yield types.Command(
            f"Undo: the latest turn of {agent.label}", commands.UNDO, arguments=[agent.id, folder]
        )
    if selecting.can_redo(workspace):
        yield types.Command("Redo: the changes that were undone last", commands.REDO, arguments=[folder])


def _offered(catalog: Catalog, session: Session) -> list[Mode]:
    others = [mode for mode in catalog.listed if mode.slug != session.mode.slug or session.fell_back_from]
    if len(others) > _MODES_OFFERED:
        others.sort(key=lambda mode: mode.slug not in ("agent", "plan", "chat"))
    return others[:_MODES_OFFERED]
