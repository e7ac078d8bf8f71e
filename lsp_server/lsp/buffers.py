"""An open document. Only a modes file's or a settings file's text is kept."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lsp_server import bundled
from lsp_server.authoring.outline import Section, sections
from lsp_server.diagnostics.incremental import rechecked
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.settings import check_settings
from lsp_server.lsp.folders import path_of
from lsp_server.lsp.text import Position, Text
from lsp_server.syntax.edits import common_ends
from lsp_server.syntax.tree import Span
from lsp_server.workspace.loading import checker

Kind = Literal["project", "global", "settings", "other"]


class Change(NamedTuple):
    text: str
    range: tuple[Position, Position] | None = None  # None for the whole document


@dataclass
class _History:
    """What all the versions of a document share."""

    base: tuple[Text, Findings] | None = None  # the latest check that another can be built on


@dataclass(eq=False)
class Buffer:
    """One version of a document. An edit makes another, so a thread can work on this one in peace."""

    uri: str
    content: Text
    kind: Kind
    version: int = 0
    _history: _History = field(default_factory=_History)
    is_overtaken: bool = False  # it had nothing unsaved, and we then wrote its file
    _findings: Findings | None = None
    _sections: list[Section] | None = None

    @property
    def path(self) -> str | None:
        return path_of(self.uri)

    @property
    def holds_modes(self) -> bool:
        return self.kind in ("project", "global")

    @property
    def text(self) -> str:
        """A copy of it all, which a keystroke has no need of."""
        return str(self.content)

    def findings(self) -> Findings:
        if self._findings is None:
            self._findings = self._check()
        return self._findings

    def sections(self) -> list[Section]:
        if self._sections is None:
            self._sections = sections(self.text)
        return self._sections

    def changed(self, changes: Sequence[Change], version: int) -> "Buffer":
        content = self.content
        for change in changes if self.kind != "other" else ():
            if change.range:
                content = content.replaced(content.span(*change.range), change.text)
            else:
                head, tail = common_ends(str(content), change.text)
                middle = change.text[head : len(change.text) - tail]
                content = content.replaced(Span(head, len(content) - tail), middle)
        return Buffer(self.uri, content, self.kind, version, self._history)

    def is_at(self, path: str | None) -> bool:
        own = self.path
        return bool(path and own and (path == own or os.path.realpath(path) == os.path.realpath(own)))

    def _check(self) -> Findings:
        if not self.holds_modes:
            return Findings(check_settings(self.text, bundled.schema("settings")).problems, [])
        is_project, findings = self.kind == "project", None
        if base := self._history.base:
            text, before = base
            kept = text.common_ends(self.content)
            findings = rechecked(checker(), before, self.content, kept, is_project=is_project)
        findings = findings or checker().check(self.text, is_project=is_project).without_text()
        checker().remember(self.content.equals, findings, is_project=is_project)
        if findings.parts:
            self._history.base = self.content, findings
        return findings
