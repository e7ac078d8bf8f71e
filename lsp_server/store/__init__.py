"""The SQLite database that all processes share. A module keeps one table, or two that belong together."""

from lsp_server.store import (
    answers,
    approvals,
    choices,
    conversations,
    delegations,
    denials,
    events,
    file_changes,
    files,
    runs,
    sessions,
    workspaces,
)
