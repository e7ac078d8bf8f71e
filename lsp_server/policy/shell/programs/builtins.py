"""The shell's own commands."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from lsp_server.policy.shell.syntax.variables import is_harmless_in_environment, is_ordinary
from lsp_server.policy.shell.syntax.words import Word

# No argument makes one of these write or run anything.
ALWAYS_READ = frozenset(
    {":", "break", "case", "cd", "continue", "echo", "exit", "false", "pwd", "true", "type"}
)
# These open no file that they are given.
TAKE_TEXT = frozenset(
    {":", "[", "[[", "basename", "case", "dirname", "echo", "for", "local", "printf", "test"}
)

_NUMERIC_COMPARISONS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def _test(arguments: Sequence[Word]) -> bool:
    """Whether `test` only reads. No word may become `-v`, which evaluates a subscript and so can run a command."""
    for word in arguments:
        if word.text in ("-v", "-R") or (word.could_be_any_option and not word.is_single):
            return False
    followers = (following for word, following in pairwise(arguments) if word.could_be_any_option)
    return all(word.literal and "[" not in word.text for word in followers)


def _condition(arguments: Sequence[Word]) -> bool:
    """Whether `[[ ]]` only reads. It also evaluates each side of a numeric comparison."""
    for left, right in pairwise(arguments):
        if left.text in _NUMERIC_COMPARISONS and not _is_number(right):
            return False
        if right.text in _NUMERIC_COMPARISONS and not _is_number(left):
            return False
    return not any(word.text in ("-v", "-R") for word in arguments)


def _is_number(word: Word) -> bool:
    return re.fullmatch(r"[\d \t+*/%<>=!&|^~?:()-]*", word.shape) is not None


def _printf(arguments: Sequence[Word]) -> bool:
    """Whether `printf` only prints. `-v` and `%n` set a variable."""
    if not arguments or not arguments[0].literal:
        return False
    return not re.search(r"^-|%[^a-zA-Z%]*[hjlLtz]*n", arguments[0].text)


def _text_matching(pattern: str) -> Callable[[Sequence[Word]], bool]:
    return lambda arguments: re.fullmatch(pattern, " ".join(word.shape for word in arguments)) is not None


READERS: dict[str, Callable[[Sequence[Word]], bool]] = {
    "$((": lambda arguments: all(map(_is_number, arguments)),
    "[": _test,
    "[[": _condition,
    "command": _text_matching("-[vV] .*"),
    "export": lambda arguments: all(map(is_harmless_in_environment, arguments)),
    "for": lambda arguments: bool(arguments) and is_ordinary(arguments[0].text),
    "local": lambda arguments: all(is_ordinary(word.shape.partition("=")[0]) for word in arguments),
    "printf": _printf,
    "read": lambda arguments: all(word.text == "-r" or is_ordinary(word.text) for word in arguments),
    "return": _text_matching(r"\d*"),
    "shift": _text_matching(r"\d*"),
    "set": _text_matching(r"[-+][eux]+|-[eux]*o pipefail"),
    "test": _test,
}
