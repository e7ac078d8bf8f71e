"""Telling which conversation calls our MCP server. The hook sees each call first, and announces it."""

import json
import os
from collections.abc import Mapping

from lsp_server import store
from lsp_server.catalog.roots import Roots
from lsp_server.model import limits
from lsp_server.model.sessions import Conversation, main_id
from lsp_server.system import disk
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace


def announce_call(
    workspace: Workspace, caller: Conversation, tool: str, arguments: Mapping[str, object]
) -> None:
    expiry = workspace.process.clock() + limits.APPROVAL_SECONDS
    store.conversations.announce_call(workspace.database, _call_key(tool, arguments), caller, expiry)


def caller_of(
    host: Host, id: str | None, tool: str, arguments: Mapping[str, object], default: Conversation
) -> Conversation:
    """Return who made a call to our MCP server: the conversation `id`, or else the one that announced it."""
    named = store.conversations.get(host.database, id) if id else None
    with host.database.writing():
        announced = store.conversations.announced_calls(
            host.database, _call_key(tool, arguments), host.clock()
        )
        if named:
            fitting = [at for at, each in announced.items() if main_id(each.id) == named.id]
        else:
            fitting = [at for at, each in announced.items() if _may_call(host, each, default.workspace)]
        if not fitting:
            return named or default
        best = max(fitting, key=lambda at: _nearness(announced[at], default))
        store.conversations.forget_announcement(host.database, best)
    return announced[best]


def _may_call(host: Host, caller: Conversation, served: str) -> bool:
    """Whether a conversation can be using the MCP server that was started at some root."""
    roots = Roots(host.database, host.folders.home)
    if roots.holding(served) is None:
        return True  # editors start one server for all their projects, outside any
    places = [caller.workspace, roots.holding(os.path.realpath(caller.folder or caller.workspace))]
    return any(roots.lineage_of(place)[-1] == roots.lineage_of(served)[-1] for place in places if place)


def _nearness(caller: Conversation, server: Conversation) -> tuple[bool, bool]:
    return caller.workspace == server.workspace, caller.session == server.session


def _call_key(tool: str, arguments: Mapping[str, object]) -> str:
    named = [str(arguments.get(key) or "") for key in ("mode", "reason", "tool", "id")]
    return disk.digest(json.dumps([tool, *named]).encode())
