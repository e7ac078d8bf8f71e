"""Letting Git work as the mode allows it unconfined.

A process gets that only if it is Git, if the command names its subcommand, and if the mode allows the very arguments
that it was given. So no other step of the command gains anything, and nor does a hook.

Where the mode allows a step only confined, as `git stash`, Git gains its own folder but none of the project's files.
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
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call
from lsp_server.policy.case import script_of
from lsp_server.policy.decide import decide_under
from lsp_server.system import checkouts, git, repository
from lsp_server.system.paths import below, is_within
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
    is_held: bool = False  # to the files that the mode may edit
    denied: str | None = None  # what the mode does not let it do, in words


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
        is_editable: Callable[[str], bool],
        before_recording: Callable[[], None],
    ) -> None:
        self._state, self._session, self._command, self._roots = state, session, command, roots
        self._is_writable, self._before_recording = is_writable, before_recording
        self._is_editable = is_editable
        self._is_mentioned = re.search(r"\b(git|gh)\b", command) is not None
        self._known: dict[_Process, _Git | None] = {}
        self.refused: dict[str, None] = {}  # what Git could not do, in words

    @property
    def is_wanted(self) -> bool:
        """Whether the command has a step for which Git must write."""
        return self._is_mentioned and not self._named.isdisjoint({None, *_MOVERS, "add", "commit"})

    def note_refusal(self, thread: int) -> bool:
        """Note that a process cannot write Git's folder. Return whether it is Git, and that needs no other report."""
        found = self._git_in(thread)
        if found and found.denied:
            self.refused[found.denied] = None
        return found is not None and not found.may_record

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
        if is_in_checkout and ((found.subcommand in _MOVERS and not found.is_held) or "/.git/" in path):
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
        line = shlex.join(
            ["git", *(each.text for each in call.options), *words, *(each.text for each in call.arguments)]
        )
        is_expected = is_named or is_for_git or "gh" in self._command.split()
        judged = self._judge_line(words[0], line, folder, is_expected=is_expected, was_approved=is_named)
        if judged.may_record and not is_for_git and words[0] in ("add", "commit", "stash"):
            self._before_recording()
        return judged

    def _judge_line(
        self, subcommand: str, line: str, folder: str, *, is_expected: bool, was_approved: bool
    ) -> _Git:
        call, context = (
            Call("execute_command", command=line, folder=folder),
            context_of(self._state, self._session, folder),
        )
        decision = decide_under(self._session.deciders, call._replace(can_be_wrapped=False), context)
        if is_held := decision.decision == "deny":
            decision = decide_under(self._session.deciders, call, context)
        script = script_of(call, context)
        if script and script.only_reads():  # it only tries to refresh its index
            return _Git(subcommand, may_record=False)
        needs_user = decision.rule in ("protected", "destructive") and not was_approved
        if decision.decision == "deny" or needs_user or not is_expected or subcommand in _NEW_REPOSITORIES:
            return _Git(subcommand, may_record=False, denied=f"to run {quoted(line)}")
        if is_held and (path := self._first_in_the_way(subcommand, line.split(), folder)):
            return _Git(
                subcommand,
                may_record=False,
                denied=f"to run {quoted(line)}, which would change {quoted(path)}",
            )
        return _Git(subcommand, may_record=True, is_held=is_held)

    def _first_in_the_way(self, subcommand: str, words: list[str], folder: str) -> str | None:
        """Return an uncommitted file at which a stash or a reset would stop halfway."""
        if subcommand not in ("reset", "stash") or not {"apply", "pop", "drop"}.isdisjoint(words):
            return None
        takes_untracked = not {"-a", "-u", "--all", "--include-untracked"}.isdisjoint(words)
        for path, state in repository.all_uncommitted(folder).items():
            if (takes_untracked or state != "untracked") and not self._is_editable(path):
                return below(path, folder) or path
        return None

    def _has_git_above(self, process: _Process) -> bool:
        """Whether a hook or a helper of Git has started a process."""
        while (parent := process.parent) not in (os.getpid(), 0, 1):
            if (found := self._git_in(parent)) and found.may_record:
                return True
            process = _Process.of(parent)
        return False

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
