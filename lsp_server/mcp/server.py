"""The tools. None of them can approve anything."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from lsp_server import __version__
from lsp_server.approvals import exceptions, switches
from lsp_server.conversations import mcp_callers, registration
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import checking, instructions
from lsp_server.mcp import tasks
from lsp_server.mcp.results import (
    AppliedPaths,
    CurrentMode,
    ExceptionReply,
    ModeOffer,
    ModeOffers,
    SwitchReply,
    TaskReply,
)
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import abilities
from lsp_server.model.refusal import Refusal
from lsp_server.model.tools import SERVER_NAME
from lsp_server.policy.calls import Call
from lsp_server.protocol import views
from lsp_server.protocol.results import DecisionView
from lsp_server.workspace.host import Host

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ASKS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
_PROGRESS_SECONDS = 10  # opencode gives up on a call that is silent for a minute


def serve(folder: str, session: str) -> None:
    with Host() as host:
        build(host, folder, session).run()


def build(host: Host, folder: str, default_session: str) -> MCPServer:
    """Make the server. Its tools are all async, because the store's connection belongs to the loop's thread."""
    server = MCPServer(SERVER_NAME, version=__version__, log_level="ERROR")

    @contextmanager
    def calling(context: Context[Any, Any], name: str, **arguments: object) -> Iterator[Asker]:
        """Give the caller, in the workspace and session of its hook."""
        id = (context.request_context.meta or {}).get("sessionId")  # Codex sends this
        try:
            default = registration.home_of(host, folder, default_session)
            caller = mcp_callers.caller_of(
                host, id if isinstance(id, str) else None, name, arguments, default
            )
            yield Asker(
                host.workspace_at(caller.workspace),
                caller.session_in_force,
                caller.agent,
                conversation=caller.id,
            )
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None

    @server.tool(annotations=_ASKS)
    async def switch_mode(
        context: Context[Any, Any],
        mode: Annotated[str, Field(description="The slug of the mode, such as agent or plan.")],
        reason: Annotated[str, Field(description="One sentence that tells the user why.")] = "",
    ) -> SwitchReply:
        """Ask the user for another mode, and wait for the answer. Only `approved` changes the mode."""
        with calling(context, "switch_mode", mode=mode, reason=reason) as asker:
            with _reporting_progress(context):
                result = await switches.request_switch(asker, mode, reason)
            reply = SwitchReply(outcome=result.outcome, mode=result.mode, message=result.message)
            if result.outcome == "approved":
                session = asker.current_session()
                reply["instructions"] = instructions.instructions(asker.workspace, session).text
            return reply

    @server.tool(annotations=_READS)
    async def current_mode(context: Context[Any, Any]) -> CurrentMode:
        """The current mode, with its role, instructions and limits."""
        with calling(context, "current_mode") as asker:
            session = asker.current_session()
            text = instructions.instructions(asker.workspace, session).text
            return {"mode": session.mode.slug, "name": session.mode.name, "instructions": text}

    @server.tool(annotations=_READS)
    async def list_modes(context: Context[Any, Any]) -> ModeOffers:
        """The modes that switch_mode can ask for, and what each allows."""
        with calling(context, "list_modes") as asker:
            session = asker.current_session()
            modes: list[ModeOffer] = [
                {
                    "slug": each.slug,
                    "name": each.name,
                    "whenToUse": each.when_to_use or each.description,
                    "allows": abilities(with_ceiling(each)),
                }
                for each in asker.workspace.state().catalog.targets(session.chosen)
            ]
            return {"current": session.mode.slug, "modes": modes}

    @server.tool(annotations=_READS)
    async def check_tool(
        context: Context[Any, Any],
        tool: Annotated[
            str, Field(description="Such as read_file, write_to_file, execute_command or use_mcp_tool.")
        ],
        paths: Annotated[tuple[str, ...], Field(description="The files, from the workspace root.")] = (),
        command: Annotated[str, Field(description="The shell command.")] = "",
        server: Annotated[str, Field(description="The MCP server.")] = "",
        mcp_tool: Annotated[str, Field(description="The tool of that server.")] = "",
    ) -> DecisionView:
        """Whether the current mode allows a tool call, without making it."""
        with calling(context, "check_tool", tool=tool) as asker:
            call = Call(tool, paths, command or None, server or None, mcp_tool=mcp_tool or None)
            return views.decision(checking.check(asker.workspace, asker.current_session(), call))

    @server.tool(annotations=_ASKS)
    async def request_exception(
        context: Context[Any, Any],
        id: Annotated[str | int, Field(description="The id that the denial gave.")],
        reason: Annotated[str, Field(description="One sentence that tells the user why.")] = "",
        call: Annotated[str, Field(description="Only if the denial gave one.")] = "",
        paths: Annotated[
            tuple[str, ...], Field(description="Only those that a confined command was refused.")
        ] = (),
    ) -> ExceptionReply:
        """Ask the user to allow one denied call, and wait. If `approved`, make exactly that call again."""
        with calling(context, "request_exception", id=id, reason=reason) as asker:
            with _reporting_progress(context):
                outcome, message = await exceptions.request(asker, str(id), reason, call, paths)
            return {"outcome": outcome, "message": message}

    async def task_v2(
        context: Context[Any, Any],
        prompt: Annotated[str, Field(description="The task, complete in itself.")] = "",
        mode: Annotated[str, Field(description="The run's mode, such as background. Default: yours.")] = "",
        run_id: Annotated[str, Field(description="Instead of a prompt: the run whose result to fetch.")] = "",
    ) -> TaskReply:
        """Hand a task to another agent, which works on its own copy of the repository; or fetch its result."""
        with calling(context, "task_v2", mode=mode) as asker:
            if bool(prompt) == bool(run_id):
                raise ToolError("Give either a prompt or a run_id.")
            if prompt:
                return await tasks.start(asker, prompt, mode or None)
            return await tasks.fetch(asker, run_id)

    async def apply_agent_diff(context: Context[Any, Any], run_id: str) -> AppliedPaths:
        """Apply the changes of a run that has stopped to the user's files."""
        with calling(context, "apply_agent_diff") as asker:
            return await tasks.apply(asker, run_id)

    with suppress(Refusal):
        if "async_task_tool" in host.workspace(folder).state().settings.features:
            server.tool()(task_v2)
            server.tool()(apply_agent_diff)
    return server


@contextmanager
def _reporting_progress(context: Context[Any, Any]) -> Iterator[None]:
    progress = asyncio.create_task(_report_waiting(context))  # it starts only if there is a wait
    try:
        yield
    finally:
        progress.cancel()


async def _report_waiting(context: Context[Any, Any]) -> None:
    waited = 0
    while True:
        await context.report_progress(waited, message="Waiting for the user")
        await asyncio.sleep(_PROGRESS_SECONDS)
        waited += _PROGRESS_SECONDS
