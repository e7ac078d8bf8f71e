"""Letting Git work as the mode allows it unconfined.

A process gets that only if it is Git, if the command names its subcommand, and if the mode allows the very arguments
that it was given. So no other step of the command gains anything, and nor does a hook.
"""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lsp_server.enforcement.context import context_of
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Call
from lsp_server.policy.case import script_of
from lsp_server.policy.decide import decide_under
from lsp_server.system import checkouts, git
from lsp_server.system.paths import is_within
from lsp_server.workspace.state import State

# These may rewrite any file of a checkout.
_MOVERS = frozenset(
    """am apply bisect checkout cherry-pick clean lfs merge mv pull rebase reset restore revert rm sparse-checkout stash
    submodule switch worktree""".split()  # noqa: SIM905
)
# These read a tracked file only to record it, or to tell that it has changed.
_COMPARERS = _MOVERS | {"add", "commit", "describe", "ls-files", "status", "update-index"}
_DIFFERS = frozenset({"diff", "diff-files", "diff-index"})
_NEW_REPOSITORIES = ("clone", "init")
_HOOK = re.compile(r"/(\.git|[^/]+\.git|\.git/modules/.+)/hooks(/(?!.*\.sample$)|$)")
_SIGNING_FILE = re.compile(r".*/\.gnupg/([^/]+\.d/)?(\.#lk[^/]*|[^/]+\.lock|random_seed)")


class _Git(NamedTuple):
    subcommand: str
    may_record: bool
    receives_in: str | None = None  # the repository that is pushed to


class _Process(NamedTuple):
    id: int
    program: str
    arguments: tuple[str, ...]

    @classmethod
    def of(cls, id: int) -> "_Process":
        with open(f"/proc/{id}/cmdline", "rb") as file:
            return cls(id, os.readlink(f"/proc/{id}/exe"), tuple(os.fsdecode(file.read()).split("\0")[:-1]))

    @property
    def parent(self) -> int:
        with open(f"/proc/{self.id}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])

    @property
    def variables(self) -> dict[str, str]:
        with open(f"/proc/{self.id}/environ", "rb") as file:
            pairs = (each.partition("=") for each in os.fsdecode(file.read()).split("\0"))
        return {name: value for name, _, value in pairs}


class GitAccess:
    def __init__(
        self,
        state: State,
        session: Session,
        command: str,
        roots: Sequence[str],
        is_writable: Callable[[str], bool],
        before_recording: Callable[[], None],
    ) -> None:
        self._state, self._session, self._command, self._roots = state, session, command, roots
        self._is_writable, self._before_recording = is_writable, before_recording
        self._is_mentioned = re.search(r"\b(git|gh)\b", command) is not None
        self._known: dict[_Process, _Git | None] = {}

    @property
    def is_wanted(self) -> bool:
        """Whether the command has a step for which Git must write."""
        return self._is_mentioned and not self._named.isdisjoint({None, *_MOVERS, "add", "commit"})

    def may_write(self, path: str, thread: int) -> bool:
        if not self._is_mentioned or _HOOK.search(path):
            return False
        if _SIGNING_FILE.fullmatch(path):  # of gpg, which signs a commit
            return self.is_wanted
        found = self._git_in(thread)
        if not (found and found.may_record):
            return False
        if found.receives_in:
            return is_within(path, found.receives_in)
        is_in_checkout = any(is_within(path, top) for top in self._checkouts)
        if is_in_checkout and (found.subcommand in _MOVERS or "/.git/" in path):
            return True
        return any(is_within(path, folder) for folder in self._repositories)

    def may_read(self, path: str, thread: int) -> bool:
        """Whether Git needs a denied file. What is tracked can be read from its history anyway."""
        found = self._git_in(thread) if self._is_mentioned else None
        if found is None or found.subcommand not in _COMPARERS | _DIFFERS:
            return False
        folder, name = os.path.split(path)
        return bool(git.query(folder, "--literal-pathspecs", "ls-files", "--", name))

    def stand_in_for(self, path: str, thread: int) -> int | None:
        """Return a file of zeros, if Git would show a denied file's changes. It then says only that it differs."""
        found, (folder, name) = self._git_in(thread), os.path.split(path)
        if found and found.subcommand not in _DIFFERS:
            return None
        if git.query(folder, "--literal-pathspecs", "diff", "--quiet", "HEAD", "--", name) is not None:
            return None
        zeros = os.memfd_create("denied")
        os.ftruncate(zeros, os.path.getsize(path))
        return zeros

    def _git_in(self, id: int) -> _Git | None:
        with suppress(OSError):  # it has ended, or is not ours to look into
            process = _Process.of(id)
            if process not in self._known:
                self._known[process] = self._judge(process) if self._is_git(process) else None
            return self._known[process]
        return None

    def _is_git(self, process: _Process) -> bool:
        is_named_so = re.fullmatch(r"git(-.+)?", os.path.basename(process.program)) is not None
        is_altered = (
            process.variables.get("LD_PRELOAD") != os.environ.get("LD_PRELOAD") if is_named_so else True
        )
        return not is_altered and not self._is_writable(process.program)

    def _judge(self, process: _Process) -> _Git:
        from lsp_server.policy.shell.programs.git import (
            GitCall,  # slow to import, and most commands run no Git
        )
        from lsp_server.policy.shell.syntax.words import Word

        folder = process.variables.get("PWD") or os.readlink(
            f"/proc/{process.id}/cwd"
        )  # it has left that by now
        dashed = os.path.basename(process.arguments[0]).partition("-")[2]
        call = GitCall.of([Word(each) for each in filter(None, [dashed, *process.arguments[1:]])])
        parent = self._git_in(process.parent)
        is_for_git = parent is not None or self._has_git_above(process)
        if call.subcommand.text == "receive-pack" and is_for_git:
            return _Git("receive-pack", may_record=True, receives_in=os.readlink(f"/proc/{process.id}/cwd"))
        if parent and parent.may_record:
            return parent
        words = _without_alias(call.subcommand.text, folder)
        is_named = not self._named.isdisjoint({None, call.subcommand.text})
        if not (is_named or is_for_git or "gh" in self._command.split()) or words[0] in _NEW_REPOSITORIES:
            return _Git(words[0], may_record=False)
        line = shlex.join(
            ["git", *(each.text for each in call.options), *words, *(each.text for each in call.arguments)]
        )
        may_record = self._is_allowed(line, folder, was_approved=is_named)
        if may_record and not is_for_git and words[0] in ("add", "commit", "stash"):
            self._before_recording()
        return _Git(words[0], may_record)

    def _has_git_above(self, process: _Process) -> bool:
        """Whether a hook or a helper of Git has started a process."""
        while (parent := process.parent) not in (os.getpid(), 0, 1):
            if (found := self._git_in(parent)) and found.may_record:
                return True
            process = _Process.of(parent)
        return False

    def _is_allowed(self, line: str, folder: str, *, was_approved: bool) -> bool:
        call = Call("execute_command", command=line, folder=folder)
        decision = decide_under(self._session.deciders, call, context_of(self._state, self._session, folder))
        if decision.decision == "deny" or decision.rule == "read-only-command":
            return False
        return was_approved or decision.rule not in ("protected", "destructive")

    @cached_property
    def _named(self) -> set[str | None]:
        script = script_of(
            Call("execute_command", command=self._command), context_of(self._state, self._session)
        )
        return script.git_subcommands() if script else set()

    @cached_property
    def _checkouts(self) -> set[str]:
        return set(filter(None, map(checkouts.checkout_holding, self._roots)))

    @cached_property
    def _repositories(self) -> set[str]:
        return set(filter(None, map(checkouts.repository_of, self._checkouts)))


def _without_alias(subcommand: str, folder: str) -> list[str]:
    alias = None if subcommand in _COMPARERS else git.query(folder, "config", "--get", f"alias.{subcommand}")
    with suppress(ValueError):
        if alias and not alias.startswith("!"):
            return shlex.split(alias)
    return [subcommand]
