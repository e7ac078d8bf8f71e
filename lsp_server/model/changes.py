"""What agents have done to files."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

ChangeKind = Literal["added", "modified", "deleted"]


class Version(NamedTuple):
    """What a file holds."""

    kind: Literal["nothing", "file", "link"]
    digest: str = ""  # Git's id for a blob of its real bytes, or of a link's target
    permissions: int = 0


ABSENT = Version("nothing")


class Change(NamedTuple):
    """One step of one file, from one version to the next."""

    id: int | None
    workspace: str  # the agent's
    top: str  # of the checkout that holds the file. Without one, the workspace's root
    path: str  # from `top`, with slashes. It is absolute for a file outside
    before: Version
    after: Version
    at: float
    agent: str
    owner: str  # the agent or, for a subagent, the conversation that it works for
    turn: int  # the owner's
    call: str
    is_sure: bool
    is_breach: bool = False
    warning: int | None = None  # the event that warns the user of it, until they have answered
    undone_by: str | None = None
    made_by: str | None = None  # an undo, if it is no work of the agent's


class OpenCall(NamedTuple):
    """A call that may write, from our hook before it until the agent reports its result."""

    key: str
    workspace: str
    agent: str
    owner: str
    turn: int
    at: float
    named: Mapping[str, list[str]]  # the files that it evidently changes, by their `top`
    scanned: Mapping[str, str]  # the checkouts in which it may change any file, each with its HEAD
    is_edit: bool
    discards: bool  # it has Git throw away or stash uncommitted changes
    is_excepted: bool  # the user has let it go beyond its limits
    unstashes: list[str]  # the ids of the stashes that it pops or applies
    is_declined: bool = False  # probably: its agent has asked the user, and has gone on to another call


def kind_of(before: Version, after: Version) -> ChangeKind:
    if before == ABSENT:
        return "added"
    return "deleted" if after == ABSENT else "modified"
