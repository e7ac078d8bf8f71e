"""How a program goes through a folder: which entries it takes, and how it is told to leave one out."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lsp_server.model import globs
from lsp_server.policy.shell.syntax.words import Word


class Visited(NamedTuple):
    """A file or folder that a program comes to."""

    path: str  # as the program would print it
    is_folder: bool
    depth: int  # 1 for an entry of the folder that it was given

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def plain_path(self) -> str:
        return posixpath.normpath(self.path)


# Whether a file is opened, or a folder entered. None leaves it to the program's next rule.
Choice = Callable[[Visited], bool | None]


class Scan(NamedTuple):
    """The rules are in the order in which they are tried."""

    starts: Sequence[Word]
    max_depth: int | None = None
    by_options: Choice = lambda entry: None
    ignore_files: tuple[str, ...] = ()  # those that it obeys; the first counts most
    by_type: Choice = lambda entry: None
    skips_hidden: bool = False

    only_tracked: bool = False  # it comes only to the files that Git tracks
    from_history: bool = False  # it reads what Git has stored of them, so the kernel cannot stop it
    follows_links: bool = False
    only_lists: bool = False  # it opens no file, but may hand the names to a program that does
    folder: Word = Word(".")  # where its paths start
    counterpart: str | None = None  # a folder that must hold a file of the same name

    # The words that leave out an entry, given a pattern for its name and one for its path.
    excluding: Callable[[str, str, bool], list[str]] | None = None
    place: str = "after its other options"  # where those words go


def texts_of(words: Iterable[Word]) -> list[str]:
    """Return the patterns that options are given. The shell makes several of `--include=*.{a,b}`."""
    return [
        text for word in words for text in (globs.alternatives(word.text) if word.wildcard else [word.text])
    ]


def fits(pattern: str, text: str) -> bool | None:
    """Whether a wildcard matches, as for `fnmatch`. None if that cannot be told."""
    regex = _compiled(pattern, is_gitignore=False)
    return regex and regex.fullmatch(text) is not None


def fits_as_in_git(pattern: str, path: str, *, is_folder: bool) -> bool | None:
    """Whether a gitignore pattern matches. None if that cannot be told."""
    regex = _compiled(pattern, is_gitignore=True)
    return regex and regex.match(f"{path}/" if is_folder else path) is not None


def depth_in(words: Sequence[Word]) -> int | None:
    return int(words[-1].text) if words and re.fullmatch("[0-9]{1,4}", words[-1].text) else None


@cache
def _compiled(pattern: str, *, is_gitignore: bool) -> re.Pattern[str] | None:
    if globs.has_many_stars(pattern) or re.search(r"\$[\w{(]|`", pattern):
        return None  # it could be slow, or is an expansion
    try:
        regex = globs.gitignore_regex(pattern) if is_gitignore else globs.wildcard_regex(pattern)
    except ValueError:
        return None
    return re.compile(regex, re.DOTALL) if regex else None
