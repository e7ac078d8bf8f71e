"""The last line after a confined command: what it was refused, and the way out."""

import re
from typing import NamedTuple

from lsp_server.confine.guard import Guard
from lsp_server.enforcement.available_tools import limits_on
from lsp_server.model.sessions import Session
from lsp_server.model.tools import SERVER_NAME
from lsp_server.model.words import abridged, one_line, quoted, series
from lsp_server.system.paths import below

_FILES_NAMED = 5
_NOT_RUNNABLE = 126
# These need privileges or mounts, which no confined process can have.
_NEVER_CONFINED = (
    r"(?<![\w.-])(bwrap|buildah|doas|flatpak|fusermount3?|mount|pkexec|podman|snap|su|sudo|unshare)(?= |'|$)"
)


class Advice(NamedTuple):
    session: Session
    root: str
    command: str
    exception: int | None  # the id by which one can be asked for
    is_offline: bool

    def after(self, guard: Guard, code: int) -> str:
        sentences = []
        for verb in dict.fromkeys(guard.refused.values()):
            paths = [path for path, each in guard.refused.items() if each == verb]
            sentences.append(f"It was not allowed to {verb} {self._named(paths)}.")
        if moved := guard.strays.moved:
            sentences.append(
                f"It made {self._named(moved)}, now moved to {one_line(guard.strays.kept_in, 500)}."
            )
        if sentences:
            sentences.append(self._limit())
            sentences += self._way_out("and those paths, to allow them for this one command")
        if steps := guard.refused_git_steps:
            sentences.append(f"Git was not allowed {series(abridged(steps, _FILES_NAMED))}.")
            sentences += self._way_out("alone, to run this one command unconfined")
        if code == _NOT_RUNNABLE and guard.reading.has_denied:
            sentences.append(
                "A program that it has just made beside a denied file can be run only by the next command."
            )
        if code > 0 and (program := re.search(_NEVER_CONFINED, self.command)):
            sentences.append(f"{quoted(program[1])} cannot work in a confined command.")
            sentences += self._way_out("alone, to run this one command unconfined")
        elif code > 0 and self.is_offline:
            sentences.append("It had no network, and could reach no process that it did not start.")
        start = f"Mode {quoted(self.session.mode.slug)} confines commands."
        return " ".join([start, *sentences]) if sentences else ""

    def _limit(self) -> str:
        modes, edits = self.session.deciders, "no file"
        if all(mode.edits for mode in modes):
            edits = limits_on(modes, "edit") or "the project's files"
        return f"The mode may edit {edits}, and no denied or protected one."

    def _way_out(self, how: str) -> list[str]:
        if self.exception is None:
            return []
        return [
            f'Call the tool request_exception of the MCP server {SERVER_NAME} with id "{self.exception}" {how}.'
        ]

    def _named(self, paths: list[str]) -> str:
        return series(
            abridged([f'"{one_line(below(path, self.root) or path, 500)}"' for path in paths], _FILES_NAMED)
        )
