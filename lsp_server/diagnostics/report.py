"""What a check of a modes file finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.model.deny import Deny, DenyKey
from lsp_server.model.extension import Extension
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Verdict
from lsp_server.syntax.tree import Span


class Example(NamedTuple):
    """A call that a mode's author expects it to deny, to insist on asking about, or not to deny."""

    expected: Verdict
    key: DenyKey
    text: str
    span: Span


class DefaultMode(NamedTuple):
    """The value of `defaultMode`."""

    slug: str | None  # None if it is invalid
    span: Span


class Checked(NamedTuple):
    """What became of one entry."""

    slug: str | None  # None if it has no usable one
    mode: Mode | None  # None if it is invalid, or is an extension that is not resolved yet
    error: Problem | None = None  # the first reason why
    span: Span = Span(0, 0)
    slug_span: Span = Span(0, 0)
    examples: tuple[Example, ...] = ()
    extension: Extension | None = None  # if it has `extends`, and no error of its own
    parent_span: Span = Span(0, 0)


class Parts(NamedTuple):
    """How a file divides into its modes, when each means the same whatever the others hold."""

    bounds: list[int]  # where each mode starts (in YAML, its line), and last where the list ends
    indent: int | None  # of the dashes; None in JSON
    length: int
    # After edits, these three may overstate.
    nodes: int
    size: int  # in bytes
    has_silencers: bool
    problems: list[Problem]  # with those that comments silence


@dataclass(frozen=True)
class Findings:
    problems: list[Problem]
    entries: list[Checked]
    failure: Problem | None = None  # why no entry could be read; `entries` then only guesses at slugs
    key: Span | None = None  # of `customModes`, if the entries were read
    parts: Parts | None = field(default=None, compare=False)
    deny: Deny | None = None  # the lists for every mode, if they can be read
    default_mode: DefaultMode | None = None
    readers: tuple[str, ...] = ()  # its `readOnlyCommands`

    @property
    def modes(self) -> list[Mode]:
        return [entry.mode for entry in self.entries if entry.mode]


@dataclass(frozen=True, kw_only=True)
class Report(Findings):
    """Findings, with the text that their offsets refer to."""

    text: str

    @property
    def host_loads(self) -> bool:
        """Whether Roo Code, which takes all of a file or nothing, would take this one."""
        # A comment can silence the hint about an extension that Roo Code lacks keys of.
        are_whole = all(entry.extension.is_whole for entry in self.entries if entry.extension)
        is_refused = any(problem.refused_by == ROO for problem in self.problems)
        return are_whole and not (is_refused or is_blank(self.text))

    def without_text(self) -> Findings:
        return Findings(**{name: value for name, value in vars(self).items() if name != "text"})


def is_blank(text: str) -> bool:
    return not text or text.isspace() or (text[0] == "\ufeff" and not text.lstrip("\ufeff").strip())
