"""Which known word a typo was meant to be."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted

_OTHER_WORDS = ("mask", "task")  # a letter from "ask", and no typo for it


def nearest(word: str, known: Iterable[str]) -> str | None:
    """Return the closest of `known`, ignoring case and punctuation, if it is within a letter or two."""
    typed = _letters(word)
    if typed in _OTHER_WORDS:
        return next((each for each in known if _letters(each) == typed), None)
    # Each step of the distance accounts for at most two letters that only one of the words has.
    near = (
        each
        for each in known
        if len(set(_letters(each)) ^ set(typed)) <= 4 and abs(len(_letters(each)) - len(typed)) <= 2
    )
    scored = [(_distance(typed, _letters(each)), each) for each in near]
    distance, best = min(scored, default=(0, None))
    return best if best and distance <= (2 if len(best) > 6 else 1) else None


def nearest_mode(word: str, modes: Iterable[Mode]) -> str | None:
    """Return the slug of the mode whose slug, or else whose name, is nearest."""
    names = {mode.slug: mode.name for mode in modes}
    name = nearest(word, names.values())
    return nearest(word, names) or next((slug for slug in names if names[slug] == name), None)


def as_typed(word: str) -> str:
    """Quote a word that is not known. A space at its edge is named, since that is hard to see."""
    if word == word.strip() or not word.strip():
        return quoted(word)
    return f"{quoted(word)} with a space at its {'start' if word[0].isspace() else 'end'}"


def did_you_mean(suggestion: str | None) -> str:
    return f": did you mean {quoted(suggestion)}?" if suggestion else ""


@lru_cache(maxsize=256)
def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())


@lru_cache(maxsize=1024)
def _distance(first: str, second: str) -> int:
    """Return how many letters to add, drop, change or swap."""
    before: list[int] = []
    row = list(range(len(second) + 1))
    for i, letter in enumerate(first, 1):
        following = [i]
        for j, other in enumerate(second, 1):
            cost = min(row[j] + 1, following[-1] + 1, row[j - 1] + (letter != other))
            if i > 1 and j > 1 and letter == second[j - 2] and other == first[i - 2]:
                cost = min(cost, before[j - 2] + 1)
            following.append(cost)
        before, row = row, following
    return row[-1]
