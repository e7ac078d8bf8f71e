"""What an import or an export could not carry over."""

import re
from collections.abc import Iterable

from lsp_server.model.words import abridged, series

_NAMED_AT_MOST = 10
_SUMMED_FROM = 3  # sentences that differ only in a name
_NAME = re.compile(r'"[^"]*"')


class Losses:
    """Each loss is told once, with the modes that it concerns."""

    def __init__(self) -> None:
        self._slugs: dict[str, list[str]] = {}

    def add(self, sentences: Iterable[str], slug: str | None = None) -> None:
        for sentence in sentences:
            slugs = self._slugs.setdefault(sentence.removesuffix("."), [])
            if slug and slug not in slugs:
                slugs.append(slug)

    def lines(self) -> list[str]:
        alike: dict[str, list[str]] = {}
        for sentence in self._slugs:
            alike.setdefault(_NAME.sub("", sentence, count=1), []).append(sentence)
        lines = []
        for sentences in alike.values():
            if len(sentences) < _SUMMED_FROM:
                lines += [f"{self._named([each])}{each}." for each in sentences]
            else:
                others = [name for each in sentences[1:] for name in _NAME.findall(each)[:1]]
                lines.append(f"{self._named(sentences)}{sentences[0]}. The same holds for {series(others)}.")
        return lines

    def _named(self, sentences: Iterable[str]) -> str:
        slugs = list(dict.fromkeys(slug for each in sentences for slug in self._slugs[each]))
        return f"{series(abridged(slugs, _NAMED_AT_MOST))}: " if slugs else ""
