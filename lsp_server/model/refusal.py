"""The error that front ends report to their caller."""

from typing import Literal

from lsp_server.model.words import without_controls

RefusalCode = Literal[
    "unknown-mode",
    "mode-unavailable",
    "auto-run-forbidden",
    "keybinding-conflict",
    "unknown-approval",
    "unknown-workspace",
    "unknown-agent",
    "unknown-denial",
    "unknown-grant",
    "limit",
    "unknown-run",
    "run-state",
    "run-failed",
    "run-conflict",
    "mode-breach",
    "nothing-to-undo",
    "undo-conflict",
    "protected-mode",
    "invalid-definition",
    "file-broken",
    "file-changed",
    "write-failed",
    "store-unavailable",
]


class Refusal(Exception):
    """A well-formed request that cannot be met. The message is for people, the code for programs."""

    def __init__(self, code: RefusalCode, message: str) -> None:
        super().__init__(without_controls(message))  # it may name any file, and reach any terminal
        self.code = code
