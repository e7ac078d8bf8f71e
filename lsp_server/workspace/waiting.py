"""Asking the user, and waiting for the outcome. Every front end asks through these functions."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from lsp_server.model.approvals import Outcome
from lsp_server.model.askers import Asker
from lsp_server.policy.calls import Call, Decision
from lsp_server.workspace import approvals, calls
from lsp_server.workspace.approvals import SwitchResult, Ticket
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

OnAsked = Callable[[], object]  # is called once the request is before the user


class ToolResult(NamedTuple):
    decision: Decision  # to allow or to deny
    outcome: Outcome | None  # None if nobody was asked


async def request_switch(
    workspace: Workspace,
    session: str,
    slug: str,
    reason: str | None,
    asker: Asker,
    on_asked: OnAsked | None = None,
) -> SwitchResult:
    opened = approvals.open_switch(workspace, session, slug, reason, asker)
    if not isinstance(opened, Ticket):
        return opened
    return approvals.switch_result(workspace, session, asker, await _outcome(workspace, opened, on_asked))


async def request_tool(
    workspace: Workspace, session: str, call: Call, asker: Asker, on_asked: OnAsked | None = None
) -> ToolResult:
    opened = approvals.open_tool(workspace, session, call, asker)
    if not isinstance(opened, Ticket):
        return ToolResult(opened, None)
    outcome = await _outcome(workspace, opened, on_asked)
    decision = approvals.tool_result(workspace, session, call, asker, opened, outcome)
    calls.log_outcome(workspace, session, call, decision, asker)
    return ToolResult(decision, outcome)


async def request_exception(
    workspace: Workspace, id: str, reason: str | None, asker: Asker, shown: str
) -> Outcome:
    return await _outcome(workspace, approvals.open_exception(workspace, id, reason, asker, shown), None)


async def _outcome(workspace: Workspace, ticket: Ticket, on_asked: OnAsked | None) -> Outcome:
    try:
        if on_asked:
            on_asked()
        while (outcome := approvals.outcome_of(workspace, ticket)) is None:
            await asyncio.sleep(POLL_SECONDS)
    except BaseException:
        approvals.withdraw(workspace, ticket)
        raise
    return outcome
