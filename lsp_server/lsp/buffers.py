"""The documents that the editor has open. The text of a long one is kept only if it is a modes or settings file."""

import os
from asyncio import Task, TimerHandle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lsprotocol import types

from lsp_server.authoring.outline import Section, sections
from lsp_server.catalog.last_good import take_report
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.incremental import rechecked
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.settings import check_settings
from lsp_server.diagnostics.surroundings import Neighbours
from lsp_server.lsp.folders import path_of
from lsp_server.lsp.text import Text
from lsp_server.model import limits
from lsp_server.model.decoding import BOM, decode
from lsp_server.syntax.edits import Edit, common_ends
from lsp_server.syntax.tree import Span
from lsp_server.system import disk, saving
from lsp_server.system.paths import uri_of

BufferKind = Literal["project", "global", "settings", "other"]

COMPARED_CHARACTERS = 200_000  # of a document that is compared with its file at each edit


@dataclass
class SharedByVersions:
    """What stays the same object from one version of a document to the next."""

    has_text: bool = True
    base: tuple[Text, Findings] | None = None  # the latest check that another can be built on
    publishing: TimerHandle | Task[None] | None = None  # diagnostics that are due
    neighbours: Neighbours | None = None  # if it is a project file at its workspace's root


@dataclass(eq=False)
class Buffer:
    """One version of a document. An edit makes another, so a thread can work on this one in peace."""

    uri: str
    content: Text
    kind: BufferKind
    version: int = 0
    shared: SharedByVersions = field(default_factory=SharedByVersions)
    is_outdated: bool = False  # it had nothing unsaved, and we then wrote its file
    _findings: Findings | None = None
    _sections: list[Section] | None = None

    @property
    def path(self) -> str | None:
        return path_of(self.uri)

    @property
    def holds_modes(self) -> bool:
        return self.kind in ("project", "global")

    @property
    def neighbours(self) -> Neighbours:
        return self.shared.neighbours or Neighbours(os.path.basename(self.path or self.uri))

    @property
    def text(self) -> str:
        """Return the whole text. It copies, so keep it off the keystroke path."""
        return str(self.content)

    def findings(self) -> Findings:
        if self._findings is None:
            self._findings = self._check()
        return self._findings

    def sections(self) -> list[Section]:
        if self._sections is None:
            self._sections = sections(self.text)
        return self._sections

    def changed(self, changes: Sequence[types.TextDocumentContentChangeEvent], version: int) -> "Buffer":
        content = self.content
        if self.shared.has_text:
            for change in changes:
                content = _applied(content, change)
        return Buffer(self.uri, content, self.kind, version, self.shared)

    def is_as_on_disk(self) -> bool:
        """Whether its file surely holds the same text."""
        if not (self.path and self.shared.has_text and len(self.content) <= COMPARED_CHARACTERS):
            return False
        try:
            return _plain(self.text) == _plain(decode(disk.read(self.path, 4 * COMPARED_CHARACTERS)).text)
        except (OSError, ValueError):
            return False

    def is_at(self, path: str | None) -> bool:
        own = self.path
        if not (path and own):
            return False
        return path == own or os.path.realpath(path) == os.path.realpath(own)

    def offset(self, position: types.Position) -> int:
        return self.content.offset(position.line, position.character)

    def range(self, span: Span) -> types.Range:
        start, end = map(self.content.position, span)
        return types.Range(types.Position(*start), types.Position(*end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri, self.range(span))

    def text_edits(self, edits: Sequence[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range(span), text) for span, text in edits]

    def versioned(self, edits: Sequence[types.TextEdit]) -> types.TextDocumentEdit:
        document = types.OptionalVersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        return types.TextDocumentEdit(document, edits)

    def _check(self) -> Findings:
        if self.kind == "other":
            return Findings([], [])
        if self.kind == "settings":
            return Findings(check_settings(self.text).problems, [])
        is_project, findings = self.kind == "project", None
        if base := self.shared.base:
            text, before = base
            kept = text.common_ends(self.content)
            findings = rechecked(before, self.content, kept, is_project=is_project)
        if findings is None:
            loaded = take_report("project" if is_project else "global", self.text)
            findings = (loaded or checker().check(self.text, is_project=is_project)).without_text()
        if findings.parts:
            self.shared.base = self.content, findings
        return findings


class Buffers:
    """The latest version of each open document."""

    def __init__(self) -> None:
        self.encoding = "utf-16"  # of positions
        self._by_uri: dict[str, Buffer] = {}

    def __iter__(self) -> Iterator[Buffer]:
        return iter(self._by_uri.values())

    def get(self, uri: str) -> Buffer | None:
        return self._by_uri.get(uri)

    def put(self, buffer: Buffer) -> None:
        self._by_uri[buffer.uri] = buffer

    def close(self, uri: str) -> Buffer | None:
        return self._by_uri.pop(uri, None)

    def modes_file(self, uri: str) -> Buffer | None:
        buffer = self.get(uri)
        return buffer if buffer and buffer.holds_modes else None

    def modes_file_at(self, path: str) -> Buffer | None:
        return next((buffer for buffer in self if buffer.holds_modes and buffer.is_at(path)), None)

    def unsaved(self, path: str) -> Buffer | None:
        """Return a modes file's buffer if it has unsaved changes. One that has only yet to be reloaded has none."""
        buffer = self.modes_file_at(path)
        if buffer is None or _plain(buffer.text) == _plain(saving.read_text(path)) or buffer.is_outdated:
            return None
        return buffer

    def read(self, path: str) -> Buffer | None:
        """Return a modes or rules file as the user sees it: open in the editor, or else on disk."""
        if buffer := self.modes_file_at(path):
            return buffer
        try:
            text = decode(disk.read(path, limits.FILE_BYTES)).text.removeprefix(BOM)
        except OSError:
            return None
        return Buffer(uri_of(path), Text.of(text, self.encoding), "global")


def _applied(content: Text, change: types.TextDocumentContentChangeEvent) -> Text:
    if isinstance(change, types.TextDocumentContentChangePartial):
        start, end = change.range.start, change.range.end
        return content.replaced(
            content.span((start.line, start.character), (end.line, end.character)), change.text
        )
    # Replace only what differs, so that the next check can build on the last.
    head, tail = common_ends(str(content), change.text)
    return content.replaced(Span(head, len(content) - tail), change.text[head : len(change.text) - tail])


def _plain(text: str) -> str:
    """Drop what editors hide or add: a byte order mark, carriage returns, and a last line break."""
    return text.lstrip(BOM).replace("\r\n", "\n").removesuffix("\n")
