"""The SQLite database that all processes share. A module keeps one table, or two that belong together."""

from lsp_server.store import (
    answers,
    approvals,
    changes,
    choices,
    conversations,
    delegations,
    denials,
    events,
    file_changes,
    files,
    grants,
    news,
    open_calls,
    runs,
    scans,
    sessions,
    stashes,
    workspaces,
)
