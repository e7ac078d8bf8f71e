"""A background run: one agent at work on its own copy of the repository."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

RunStatus = Literal["queued", "running", "waiting", "paused", "finished", "failed", "archived"]
LineKind = Literal["prompt", "text", "tool", "note"]  # in its transcript

SESSION_PREFIX = "run-"


class Run(NamedTuple):
    id: str
    workspace: str
    name: str
    agent: str
    mode: str  # that it started in; its session has the one in force
    model: str | None
    allow: Sequence[str]
    created_at: float
    branch: str
    worktree: str
    folder: str  # the workspace's place in the worktree
    git_folder: str  # recorded, because the agent could rewrite the worktree's `.git`
    start: str  # the commit that it began from
    applied: str  # the tree that the user's files last received
    prompts: Sequence[str]  # those that have yet to be sent
    status: RunStatus = "queued"
    cause: str | None = None  # of a failure or a pause
    supervisor: str | None = None  # the presence of the process that is in charge
    holder: str | None = None  # the presence of a process that is taking its work
    is_ready: bool = False  # its agent has answered
    is_set_up: bool = False
    must_pause: bool = False
    conversation: str | None = None  # the agent's id for it
    pull_request: str | None = None
    has_new_work: bool = False  # it has been prompted since all of its work was applied

    @property
    def session(self) -> str:
        return SESSION_PREFIX + self.id

    @property
    def was_applied(self) -> bool:
        """Whether the user's files have received all of its work."""
        return self.applied != self.start and not self.has_new_work

    @property
    def notice(self) -> str | None:
        """What to tell the user, once it has stopped."""
        if self.status not in ("finished", "failed", "paused"):
            return None
        return f"Run {self.name} is {self.status}. {self.cause or ''}".strip()
