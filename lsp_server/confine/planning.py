"""Setting up the confinement of one command, from the mode and the disk."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from lsp_server.confine import written
from lsp_server.confine.git_access import GitAccess
from lsp_server.confine.guard import Guard
from lsp_server.confine.reading import Reading
from lsp_server.confine.strays import IgnoredFiles, Strays
from lsp_server.confine.tickets import Ticket
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement.context import tries_commands
from lsp_server.enforcement.other_workspaces import Reach
from lsp_server.enforcement.request import Request
from lsp_server.model import limits
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Call, MatchTimeout, TooManyFiles
from lsp_server.policy.confinement import need, scratch
from lsp_server.policy.confinement.allowance import Allowance, Surroundings
from lsp_server.policy.confinement.barriers import Search
from lsp_server.system.kernel import Floor
from lsp_server.system.paths import is_within, temporary_folder, temporary_folders
from lsp_server.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lsp_server.policy.commands.script import ShellScript

# The kernel runs a program only if one of Landlock's rules covers it. So beside a denied file, these are made first.
_FOLDERS_OF_TOOLS = {
    "target": "cargo",
    "node_modules": "bun|npm|npx|pnpm|yarn",
    ".venv": "uv|venv",
    "build": "cmake|meson",
}


class Confinement(NamedTuple):
    floor: Floor
    guard: Guard
    environment: dict[str, str]


class Planner:
    """For a command that starts in the current folder. What it makes is removed when `cleanup` closes."""

    def __init__(
        self, workspace: Workspace, session: Session, command: Sequence[str], cleanup: ExitStack
    ) -> None:
        self._session, self._line, self._cleanup = session, shlex.join(command), cleanup
        call = Call("execute_command", command=self._line, folder=os.getcwd())
        request = Request(call, Asker(workspace, session.name), session)
        # A program may go through the whole project, and so through those that are nested in it.
        reach = Reach(request, searched=[request.context.workspace])
        self._state, self._context = request.state, request.context._replace(deny_sources=reach.deny_sources)
        here = self._context.root_holding(os.getcwd()) or self._context.workspace
        self._projects = sorted({self._context.workspace, here, *(root.path for root in workspace.lineage)})
        self._roots = [root for root in self._projects if self._context.in_project(f"{root}/_", session.mode)]

    def plan(self, ticket: Ticket, on_stray: Callable[[str], None]) -> Confinement:
        state, modes = self._state, self._modes()
        strays, kept = Strays(state.process.folders, on_stray), state.kept_folders
        surroundings = self._surroundings(ticket, strays, kept)
        allowance = Allowance(modes, self._context, surroundings, may_install=modes == self._session.deciders)
        environment = dict(os.environ)
        writable = [*scratch.DEVICES, *self._temporary(kept, environment), *_streams()]
        reading = self._reading(allowance, ticket)
        self._make_tool_folders(reading, allowance, strays)

        def is_writable(path: str) -> bool:
            return guard.is_on_floor(path) or allowance.to_write(path, is_new=True) != "refused"

        def is_editable(path: str) -> bool:
            return allowance.to_write(path, is_new=False) == "allowed"

        git = GitAccess(state, self._session, self._line, self._roots, is_writable, is_editable, strays.sweep)
        guard = Guard(allowance, writable, reading, git, strays, self._recorder(ticket))
        return Confinement(
            Floor(writable, reading.grants(), any(mode.is_offline for mode in modes)), guard, environment
        )

    def _modes(self) -> tuple[Mode, ...]:
        """Return the session's modes or, for a command that Plan tries, what they are then."""
        modes = self._session.deciders
        if tries_commands(self._state, self._session) and not self._script().under(modes[0]).is_read_only():
            return need.as_trying(modes, self._state.settings)
        return modes

    def _script(self) -> "ShellScript":
        from lsp_server.policy.commands.script import ShellScript  # slow to import, and seldom needed

        return ShellScript(self._line, self._context)

    def _surroundings(self, ticket: Ticket, strays: Strays, kept: Sequence[str]) -> Surroundings:
        home, modes = self._context.home, self._session.deciders
        caches = {os.path.realpath(each) for each in scratch.at_home(home, os.environ)}
        granted = {path for root in self._roots for path in scratch.granted(modes, root, home)}
        return Surroundings(
            caches=sorted(each for each in caches if not is_within(home, each)),
            kept=[each for each in kept if not is_within(home, each)],
            granted=[each for each in granted if not is_within(home, each)],
            excepted=ticket.excepted,
            is_ignored=IgnoredFiles(home).has,
            was_made=strays.was_made,
        )

    def _temporary(self, kept: Sequence[str], environment: dict[str, str]) -> list[str]:
        """Return the temporary folders that hold nobody's work. If the usual one does, the command gets its own."""
        usual = temporary_folder()
        free = [
            folder
            for folder in temporary_folders()
            if not any(is_within(each, folder) or is_within(folder, each) for each in kept)
        ]
        if usual not in free and any(os.access(each, os.W_OK) for each in (usual, "/tmp")):
            from tempfile import TemporaryDirectory  # slow to import, and seldom needed

            own = self._cleanup.enter_context(
                TemporaryDirectory(prefix="agent-modes-", ignore_cleanup_errors=True)
            )
            environment["TMPDIR"] = own
            free.append(os.path.realpath(own))
        return free

    def _reading(self, allowance: Allowance, ticket: Ticket) -> Reading:
        sources = allowance.barriers.sources
        for source in sources:
            if source.deny.is_unreadable:
                raise Refusal("file-broken", f"What {one_line(source.file, 300)} denies cannot be read.")
        if not any(source.deny.read for source in sources):
            return Reading(allowance.barriers, lambda path: False)
        is_by_policy = any(source.holder == "policy" and source.deny.read for source in sources)
        runs_programs = not (is_by_policy or self._script().only_reads())

        def is_waived(path: str) -> bool:
            is_excepted = any(is_within(path.rstrip("/"), each) for each in ticket.excepted)
            return is_excepted or (runs_programs and allowance.is_readable_by_programs(path))

        reading, folders = Reading(allowance.barriers, is_waived), self._state.process.folders
        tops = {*self._projects, *self._state.checkouts, *(source.root for source in sources if source.root)}
        try:
            searches = {*(Search(top, None) for top in tops), *allowance.barriers.searches()}
            reading.find_denied(searches, copies=(folders.blobs, folders.undoing))
        except TooManyFiles:
            limit = f"at most {limits.CONFINED_ENTRIES:,} files"
            raise Refusal(
                "limit", f"Under deny.read, a command can be confined only among {limit}."
            ) from None
        except MatchTimeout:
            raise Refusal(
                "limit", "A pattern of deny.read took too long to test against the files."
            ) from None
        return reading

    def _make_tool_folders(self, reading: Reading, allowance: Allowance, strays: Strays) -> None:
        names = [
            name for name, tools in _FOLDERS_OF_TOOLS.items() if re.search(rf"\b({tools})\b", self._line)
        ]
        for folder in filter(reading.is_mixed, {os.getcwd(), *self._roots}):
            for path in (f"{folder}/{name}/" for name in names):
                if not os.path.lexists(path) and allowance.to_write(path, is_new=True) != "refused":
                    with suppress(OSError):  # as in an agent's own sandbox
                        os.mkdir(path)
                        strays.add(path)
                        self._cleanup.callback(_remove_if_empty, path)

    def _recorder(self, ticket: Ticket) -> Callable[[str], None]:
        report = written.Report(ticket.call)

        def record(path: str) -> None:
            if "/.git/" not in path and any(path.startswith(f"{root}/") for root in self._projects):
                report.add(path)

        return record


def _streams() -> Iterator[str]:
    """Yield the files that the command's output goes to, which it may open again as `/dev/stdout`."""
    return filter(os.path.isfile, (os.path.realpath(f"/proc/self/fd/{number}") for number in (1, 2)))


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
