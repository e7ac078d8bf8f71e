"""Deciding each write of one confined command, and keeping track of what it has made and been refused."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.confine.git_access import GitAccess
from lsp_server.confine.reading import Reading, is_loading_variables
from lsp_server.confine.strays import Strays
from lsp_server.policy.confinement.allowance import Allowance, Permission

_REFUSALS_KEPT = 100


class Write(NamedTuple):
    path: str  # real, with a last `/` for a folder
    is_new: bool
    removes: bool = False
    through: tuple[str, ...] = ()  # symlinks


class Refused(Exception):
    pass


class Guard:
    def __init__(
        self,
        allowance: Allowance,
        floor: Sequence[str],
        reading: Reading,
        git: GitAccess,
        strays: Strays,
        on_written: Callable[[str], None],
    ) -> None:
        self._allowance, self._git, self._on_written = allowance, git, on_written
        self._floor = tuple(os.path.join(each, "") for each in floor)
        self.reading, self.strays = reading, strays
        self.refused: dict[str, str] = {}  # each path, with what was to be done to it
        self._stand_ins: dict[str, int] = {}

    def is_on_floor(self, path: str) -> bool:
        """Whether Landlock decides on a path by itself, and grants it. It can do nothing else with a pipe."""
        return f"{path}/".startswith((*self._floor, "/proc/"))

    def may_write(self, path: str, thread: int) -> bool:
        return self._permission(Write(path, is_new=False), thread) != "refused"

    def require(self, writes: Sequence[Write], thread: int) -> list[tuple[Write, Permission]]:
        """Return each write with its permission, or raise `Refused`."""
        permitted: list[tuple[Write, Permission]] = []
        for write in writes:
            permission = self._permission(write, thread)
            if permission == "refused":
                if "/.git/" in write.path and self._git.note_refusal(thread):
                    raise Refused
                raise self._refusal("make" if write.is_new else "change", write.path)
            permitted.append((write, permission))
        return permitted

    def require_keeping(self, old: str, new: str, thread: int) -> None:
        """Refuse to take a file of the project to a folder where it would only be moved aside."""
        if os.path.dirname(old.rstrip("/")) == os.path.dirname(new) or not self._allowance.is_editable(old):
            return
        if (
            self._permission(Write(f"{new}/" if old.endswith("/") else new, is_new=True), thread)
            == "provisional"
        ):
            raise self._refusal("make", new)

    def note_rename(self, old: str, new: str) -> None:
        """Programs rename a file to keep a copy. If none takes its place, it is better put back than moved aside."""
        if old not in self.strays and self._allowance.is_editable(old) and not self.is_on_floor(new):
            self.strays.origins[f"{new}/" if old.endswith("/") else new] = old

    def stand_in_for_rewrite(self, path: str, flags: int, thread: int) -> int | None:
        """Return a file in memory for npm's lock file, which npm writes even if nothing has changed."""
        is_rewrite = path.endswith("/package-lock.json") and flags & os.O_TRUNC and os.path.isfile(path)
        if not is_rewrite or self.may_write(path, thread):
            return None
        self._stand_ins[path] = os.memfd_create("unchanged")
        return self._stand_ins[path]

    def finish(self) -> None:
        """Settle what the command has left, once it has ended."""
        self.strays.sweep()
        for path in self.strays.put_back:
            self._refusal("make", path)
        for path, descriptor in self._stand_ins.items():
            with suppress(OSError), open(path, "rb") as real:
                if real.read() != os.pread(descriptor, os.fstat(descriptor).st_size, 0):
                    self._refusal("change", path)

    @property
    def refused_git_steps(self) -> list[str]:
        return list(self._git.refused)

    def note(self, made: Sequence[tuple[Write, Permission]]) -> None:
        for write, permission in made:
            if write.removes:
                self.strays.discard(write.path)
            elif permission == "provisional":
                self.strays.add(write.path)
            if not (write.path.endswith("/") or self.is_on_floor(write.path)):
                self._on_written(write.path)

    def require_reading(self, path: str, thread: int) -> int | None:
        """Raise `Refused` for a denied file, or return the descriptor of what to read in its place, if anything."""
        if not self.reading.is_denied(path):
            return None
        if self._git.may_read(path, thread):
            return self._git.stand_in_for(path, thread)
        if is_loading_variables(path, thread):
            self._refusal("read", path)
            return os.memfd_create("denied")
        raise self._refusal("read", path)

    def _permission(self, write: Write, thread: int) -> Permission:
        if self.is_on_floor(write.path):
            return "refused" if write.path.startswith("/proc/") else "allowed"
        if any(map(self._allowance.barriers.bars, write.through)):
            return "refused"
        is_new = write.is_new or write.path in self.strays  # this command has made it
        permission = self._allowance.to_write(write.path, is_new=is_new)
        if permission != "allowed" and self._git.may_write(write.path, thread):
            return "allowed"
        return permission

    def _refusal(self, verb: str, path: str) -> Refused:
        is_optional = "/__pycache__/" in path  # Python does well without
        if not is_optional and len(self.refused) < _REFUSALS_KEPT:
            self.refused.setdefault(path.rstrip("/"), verb)
        return Refused()
