"""The modes of a file, where each stands, and where each is mentioned."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lsp_server.authoring.places import is_key_of_mode, names_a_mode
from lsp_server.authoring.scanner import Token, scan, scan_entry
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.lines import column
from lsp_server.syntax.tree import Span


class Section(NamedTuple):
    """One mode."""

    span: Span
    slug: str | None
    slug_span: Span  # without its quotes
    name: str | None
    keys: list[tuple[str, Span]]  # each with the span of its pair
    parent: str | None = None

    def with_slug(self, text: str, slug: str) -> Edit:
        return _slug_edit(text, self.slug_span, slug)

    def alone(self, text: str) -> str:
        """Return a file that holds this mode and no other."""
        if text[self.span.start] == "{":
            return f'{{"customModes": [{self.span.of(text)}]}}'
        return f"customModes:\n{' ' * column(text, self.span.start)}{self.span.of(text)}"


def _slug_edit(text: str, span: Span, slug: str) -> Edit:
    is_quoted = text[span.start - 1] in "\"'"
    return Edit(span, slug if is_quoted else writing.scalar(slug))


def renaming_uses(text: str, old: str, new: str) -> list[Edit]:
    """Return the edits that make `defaultMode`, and each `extends` of another mode, name `new` in place of `old`."""
    own = [section.span for section in sections(text) if section.slug == old]
    uses = (
        token
        for token in scan(text)
        if token.role == "value" and names_a_mode(token.path) and token.value(text) == old
    )
    return [
        _slug_edit(text, _unquoted(text, use.span), new)
        for use in uses
        if not any(span.touches(use.span.start) for span in own)
    ]


def sections(text: str) -> list[Section]:
    return list(_sections(text, scan(text)))


def section_at(text: str, offset: int) -> Section | None:
    return next(_sections(text, scan_entry(text, offset)), None)


def _sections(text: str, tokens: Iterable[Token]) -> Iterator[Section]:
    for place, members in groupby(tokens, lambda token: token.path[:2]):
        if len(place) == 2 and place[0] == "customModes" and isinstance(place[1], int):
            yield _section(text, list(members))


def _section(text: str, tokens: list[Token]) -> Section:
    slug, name, parent = (
        next((token for token in tokens if token.role == "value" and is_key_of_mode(token.path, key)), None)
        for key in ("slug", "name", "extends")
    )
    keys = [
        (str(key[0]), _covering(list(members)))
        for key, members in groupby(tokens, lambda token: token.path[2:3])
        if key
    ]
    return Section(
        span=_covering(tokens),
        slug=slug and slug.value(text),
        slug_span=_unquoted(text, slug.span) if slug else tokens[0].span,
        name=name and name.value(text),
        keys=keys,
        parent=parent and parent.value(text),
    )


def _covering(tokens: list[Token]) -> Span:
    return Span(tokens[0].span.start, tokens[-1].span.end)


def _unquoted(text: str, span: Span) -> Span:
    is_quoted = span.end - span.start > 1 and text[span.start] == text[span.end - 1] in "\"'"
    return Span(span.start + 1, span.end - 1) if is_quoted else span


def offset_of_limit(text: str, slug: str | None, names: Sequence[str]) -> int:
    """Return where the first of some keys or `deny` entries stands, in a mode or outside any, and never in prose."""
    span = next((each.span for each in sections(text) if slug and each.slug == slug), None)
    tokens = (
        scan_entry(text, span.start + 1)
        if span
        else [each for each in scan(text) if each.path[:1] == ("deny",)]
    )
    for name in names:
        for token in tokens:
            is_entry = token.role == "value" and "deny" in token.path[:3]
            if (token.role == "key" or is_entry) and token.value(text) == name:
                return token.span.start
        # The settings and ignore files are no YAML.
        if not tokens and (found := re.search(rf"(?m)^[^#\n]*?{re.escape(name)}", text)):
            return found.start()
    return span.start if span else 0


def word_at(text: str, offset: int) -> str:
    """Return the run of slug characters around `offset`."""
    before = re.search(r"[\w-]*\Z", text[max(offset - 200, 0) : offset])
    after = re.match(r"[\w-]*", text[offset : offset + 200])
    return before[0] + after[0] if before and after else ""


def mentions(text: str, slug: str) -> list[Span]:
    return [Span(*found.span()) for found in re.finditer(rf"(?<![\w-]){re.escape(slug)}(?![\w-])", text)]
