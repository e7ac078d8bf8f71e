"""An open document. Only a modes file's or a settings file's text is kept."""

import os
from asyncio import TimerHandle
from collections.abc import Sequence
from typing import Literal

from lsprotocol import types

from lsp_server import bundled
from lsp_server.diagnostics.check import Report
from lsp_server.diagnostics.incremental import rechecked
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.settings import check_settings
from lsp_server.lsp.folders import path_of
from lsp_server.syntax.edits import Edit, common_ends
from lsp_server.syntax.lines import Lines, line_span
from lsp_server.syntax.tree import Span
from lsp_server.workspace.loading import checker

Kind = Literal["project", "global", "settings", "other"]

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    def __init__(self, uri: str, text: str, kind: Kind, encoding: str, version: int = 0) -> None:
        self.uri = uri
        self.path = path_of(uri)
        self.kind = kind
        self.version = version
        self.overtaken_version: int | None = None  # it had nothing unsaved, and we then wrote its file
        self.publishing: TimerHandle | None = None
        self._codec, self._unit = _CODECS[encoding]
        self._lines = Lines(text if kind != "other" else "")
        self._report: Report | None = None
        self._base = Report("", [], [])  # the latest report that another can be built on
        self._kept = (0, 0)  # how much of its text's start, and of its end, no edit has touched

    @property
    def text(self) -> str:
        return self._lines.text

    @property
    def holds_modes(self) -> bool:
        return self.kind in ("project", "global")

    @property
    def report(self) -> Report:
        if self._report is None or self._report.text is not self.text:
            is_project = self.kind == "project"
            self._report = rechecked(checker(), self._base, self.text, self._kept, is_project=is_project)
            checker().remember(self._report, is_project=is_project)
            if self._report.parts:
                self._base, self._kept = self._report, (len(self.text), len(self.text))
        return self._report

    def is_at(self, path: str | None) -> bool:
        return bool(
            path
            and self.path
            and (path == self.path or os.path.realpath(path) == os.path.realpath(self.path))
        )

    def problems(self) -> list[Problem]:
        if self.kind == "settings":
            return check_settings(self.text, bundled.schema("settings")).problems
        return self.report.problems if self.holds_modes else []

    def change(self, changes: Sequence[types.TextDocumentContentChangeEvent], version: int) -> None:
        self.version = version
        for change in changes if self.kind != "other" else ():
            if isinstance(change, types.TextDocumentContentChangePartial):
                self._replace(self.span(change.range), change.text)
            else:
                head, tail = common_ends(self.text, change.text)
                self._replace(Span(head, len(self.text) - tail), change.text[head : len(change.text) - tail])

    def offset(self, position: types.Position) -> int:
        start, end = self._lines.span(position.line)
        line = self.text[start:end]
        if line.isascii():
            return min(start + position.character, end)
        # A position inside a character counts as its start.
        before = line.encode(self._codec, "replace" if self._unit == 1 else "surrogatepass")
        return start + len(before[: position.character * self._unit].decode(self._codec, "ignore"))

    def position(self, offset: int) -> types.Position:
        before = self.text[line_span(self.text, offset).start : offset]
        units = len(before) if before.isascii() else len(before.encode(self._codec, "replace")) // self._unit
        return types.Position(self._lines.number(offset), units)

    def span(self, range: types.Range) -> Span:
        return Span(*sorted((self.offset(range.start), self.offset(range.end))))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def text_edits(self, edits: Sequence[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.range(span), text) for span, text in edits]

    def _replace(self, span: Span, text: str) -> None:
        # The line before the edit is one whose number and start cannot change.
        anchor = line_span(self.text, max(span.start - 1, 0)).start
        self._kept = min(self._kept[0], span.start), min(self._kept[1], len(self.text) - span.end)
        changed = "".join((self.text[: span.start], text, self.text[span.end :]))
        self._lines = Lines(changed, self._lines.number(anchor), anchor)
