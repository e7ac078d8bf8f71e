"""The error that front ends report to their caller."""

from typing import Literal

Code = Literal[
    "unknown-mode",
    "mode-unavailable",
    "auto-run-forbidden",
    "keybinding-conflict",
    "unknown-approval",
    "unknown-workspace",
    "limit",
    "unknown-run",
    "run-state",
    "run-failed",
    "run-conflict",
    "mode-breach",
    "protected-mode",
    "invalid-definition",
    "file-broken",
    "file-changed",
    "write-failed",
    "store-unavailable",
]


class Refusal(Exception):
    """A well-formed request that cannot be met. The message is for people, the code for programs."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
