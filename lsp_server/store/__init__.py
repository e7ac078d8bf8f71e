"""The SQLite database that all processes share. A module keeps one table, or two that belong together."""

from lsp_server.store import approvals, choices, conversations, events, files, runs, sessions

__all__ = ["approvals", "choices", "conversations", "events", "files", "runs", "sessions"]
