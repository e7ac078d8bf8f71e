"""What an import or an export could not carry over."""

from collections.abc import Iterable

from lsp_server.model.words import abridged, series

_NAMED_AT_MOST = 10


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
        return [f"{_named(slugs)}{sentence}." for sentence, slugs in self._slugs.items()]


def _named(slugs: list[str]) -> str:
    return f"{series(abridged(slugs, _NAMED_AT_MOST))}: " if slugs else ""
