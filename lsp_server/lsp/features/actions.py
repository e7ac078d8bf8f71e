"""Code actions: fixes in a modes file and, in a client that knows nothing of ours, the mode itself."""

from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from lsp_server.approvals import exceptions, grants, missed
from lsp_server.catalog.catalog import Catalog
from lsp_server.changes import alerts, selecting
from lsp_server.conversations import roster
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features import commands, diagnostics, fixes
from lsp_server.lsp.server import ModesServer
from lsp_server.model.approvals import Approval
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.protocol import messages, prompts
from lsp_server.system.paths import uri_of
from lsp_server.workspace import accepting
from lsp_server.workspace.workspace import Workspace

# Editors sort an unknown kind last, so these never push another server's actions down.
_MODES_KIND = "agentModes"
_MODES_OFFERED = 9
_FEW = 3  # of each other kind of action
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
    project = server.folders.around(workspace)
    yield from _answer_commands(project, project.pending())
    if with_switches:
        yield from _answer_commands(project, missed.listed(project)[-_FEW:])
        yield from _undo_commands(project)
        yield from _grant_commands(project)
        if session.mode.awaits_trust and (trust := commands.trusting(workspace, session.mode.slug)):
            yield trust
        elif session.mode.source == "project" and session.mode.trusted:
            yield action("Revoke the trust in this project's modes", commands.REVOKE_TRUST)
        if accepting.has_retained(workspace.state(), session):
            yield action("Lift the retained limits", commands.ACCEPT)
        for mode in _offered(workspace.state().catalog, session):
            yield action(f"Switch to {mode.title}", commands.SWITCH, mode.slug)


def _answer_commands(workspace: Workspace, approvals: list[Approval]) -> Iterator[types.Command]:
    for approval in approvals:
        asker = prompts.asker_of(workspace, approval)
        what = f"{asker} asked to {approval.action}" if approval.is_missed else f"{approval.title} ({asker})"
        for choice in sorted(prompts.choices(workspace, approval), key=lambda choice: choice["approve"]):
            yield types.Command(f"{choice['title']}: {what}", choice["command"], arguments=[approval.id])


def _grant_commands(workspace: Workspace) -> Iterator[types.Command]:
    folder = uri_of(workspace.root)
    for denial in exceptions.offered(workspace, _FEW):
        asker = prompts.who(workspace, denial.asker, denial.conversation, denial.workspace)
        what, arguments = f"{denial.summary or f'denial {denial.id}'} ({asker})", [str(denial.id), folder]
        yield types.Command(f"Allow once: {what}", commands.ALLOW_ONCE, arguments=arguments)
        yield types.Command(f"Allow for an hour: {what}", commands.ALLOW_FOR_AN_HOUR, arguments=arguments)
    for grant in [each for each in grants.listed(workspace) if each.life != "always"][-_FEW:]:
        title = f"Revoke: {prompts.granted(workspace, grant)}"
        yield types.Command(title, commands.REVOKE, arguments=[str(grant.id), folder])
    for agent in [each for each in roster.at_work(workspace) if each.conversation.has_own_mode][:_FEW]:
        title = f"Rejoin the others: {agent.conversation.label}, now in {agent.session.mode.slug}"
        yield types.Command(title, commands.REJOIN, arguments=[agent.conversation.id, folder])


def _undo_commands(workspace: Workspace) -> Iterator[types.Command]:
    folder = uri_of(workspace.root)
    for alert in alerts.unanswered(workspace)[-_FEW:]:
        arguments = [str(alert.event.id), folder]
        yield types.Command(
            f"Keep: the {alert.event.kind} of {alert.files}", commands.KEEP, arguments=arguments
        )
        yield types.Command(
            f"Undo: the {alert.event.kind} of {alert.files}", commands.UNDO_WARNING, arguments=arguments
        )
    for agent in [each.conversation for each in roster.recent(workspace) if each.changed_files][:_FEW]:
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
