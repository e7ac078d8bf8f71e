"""Why a tool call was decided as it was."""

from typing import Literal

Verdict = Literal["allow", "ask", "deny"]

# The rows of the decision table, in order.
Rule = Literal[
    "limit",
    "feature-off",
    "self-approval",
    "denied",
    "unknown-tool",
    "read-only-command",
    "not-in-mode",
    "file-restricted",
    "regex-timeout",
    "command-restricted",
    "server-restricted",
    "protected",
    "destructive",
    "changes-mode",
    "granted",
    "needs-approval",
    # These are no rows.
    "asked",  # it is not denied, and matches an `ask` list
    "confinement",  # the command should be confined, and cannot be
    "other-workspace",  # it changes the files of another workspace, whose mode forbids that
    "other-checkout",  # an agent that began in a worktree changes another checkout of the repository
    "other-agent",  # it discards, stashes or commits the work of another agent
    "exception",  # the user lifted a denial, once or for a time
]
