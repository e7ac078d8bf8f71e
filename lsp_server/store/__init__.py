"""The SQLite database that all processes share. A module keeps one table, or two that belong together."""

from lsp_server.store import (
    approvals,
    choices,
    conversations,
    denials,
    events,
    files,
    runs,
    sessions,
    workspaces,
)

__all__ = [
    "approvals",
    "choices",
    "conversations",
    "denials",
    "events",
    "files",
    "runs",
    "sessions",
    "workspaces",
]
