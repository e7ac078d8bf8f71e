"""The asker's wait for an approval. One that is interrupted withdraws the request."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lsp_server.approvals import requests
from lsp_server.approvals.requests import Ticket
from lsp_server.model.approvals import Outcome
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

OnAsked = Callable[[], object] | None  # is called once the request is before the user


def wait(workspace: Workspace, ticket: Ticket, on_asked: OnAsked = None) -> Outcome:
    with _waiting(workspace, ticket, on_asked):
        while (outcome := requests.outcome_of(workspace, ticket)) is None:
            time.sleep(POLL_SECONDS)
    return outcome


async def wait_async(workspace: Workspace, ticket: Ticket, on_asked: OnAsked = None) -> Outcome:
    import asyncio  # slow to import, and a hook has no use for it

    with _waiting(workspace, ticket, on_asked):
        while (outcome := requests.outcome_of(workspace, ticket)) is None:
            await asyncio.sleep(POLL_SECONDS)
    return outcome


@contextmanager
def _waiting(workspace: Workspace, ticket: Ticket, on_asked: OnAsked) -> Iterator[None]:
    try:
        if on_asked:
            on_asked()
        yield
    except BaseException:
        requests.withdraw(workspace, ticket)
        raise
