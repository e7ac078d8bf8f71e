"""Showing an agent's change to a file. Anything may run `agent-modes changes`, so a denied file is never shown."""

import difflib
from collections.abc import Iterator
from contextlib import suppress

from lsp_server.changes.listing import ChangedFile
from lsp_server.changes.reverting import reverted
from lsp_server.changes.staging import Conflict
from lsp_server.conversations import roster
from lsp_server.enforcement import checking
from lsp_server.model.changes import ABSENT, Version
from lsp_server.policy.calls import Call
from lsp_server.system.blobs import Blobs
from lsp_server.workspace.workspace import Workspace

_DENIED = "(Not shown: a deny list covers this file)\n"


class Differ:
    def __init__(self, workspace: Workspace, session: str) -> None:
        self._workspace, self._blobs = workspace, Blobs(workspace.process.folders.blobs)
        sessions = [
            workspace.state().session_or_new(session),
            *(each.session for each in roster.recent(workspace)),
        ]
        self._sessions = {each.deciders: each for each in sessions}.values()

    def versions(self, file: ChangedFile) -> tuple[str, str]:
        """Return the text without the agent's change, and with it. Others' edits in between are in both."""
        if self._is_denied(file):
            return "", _DENIED
        before, after = file.steps[0].before, file.last.after
        if not self._workspace.process.is_read_only:  # a merge is kept as a blob
            with suppress(Conflict):
                before = reverted(self._blobs, after, file.steps)
        return self._text_of(before), self._text_of(after)

    def lines(self, file: ChangedFile) -> Iterator[str]:
        """Yield a unified diff."""
        before, after = (_lines_of(text) for text in self.versions(file))
        old, new = file.steps[0].before, file.last.after
        if old.kind == new.kind and old.permissions != new.permissions:
            yield f"mode of {file.path}: {old.permissions:o} to {new.permissions:o}"
        names = (
            "/dev/null" if old == ABSENT else f"a/{file.path}",
            "/dev/null" if new == ABSENT else f"b/{file.path}",
        )
        for line in difflib.unified_diff(before, after, *names):
            yield line.removesuffix("\n").removesuffix("\r")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"

    def _is_denied(self, file: ChangedFile) -> bool:
        call = Call("read_file", (file.file,))
        return any(checking.check(self._workspace, each, call).rule == "denied" for each in self._sessions)

    def _text_of(self, version: Version) -> str:
        content = b"" if version == ABSENT else self._blobs.get(version.digest)
        if content is None:
            return f"(No copy of this version was kept. Its mark is {version.digest[-12:]})\n"
        if b"\0" in content:
            return f"(Not shown: {len(content):,} bytes, {version.digest[:12]})\n"
        return content.decode(errors="replace")


def _lines_of(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [*(f"{line}\n" for line in whole), *filter(None, [last])]
