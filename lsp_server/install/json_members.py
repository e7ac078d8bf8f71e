"""Finding where the members of a JSON object or list stand.

Only one level is looked at, and each value is skipped by Python's own decoder. So a file may hold any
amount of history, of which `syntax` would build a tree, or refuse it as too large.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_server.syntax.tree import Span

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    key: str | int  # an item's index, in a list
    span: Span  # with its key
    value: Span


def members(code: str, parent: Span) -> Iterator[Member]:
    """Yield the members of the value at `parent`. `code` must be valid JSON."""
    opener = code[parent.start]
    if opener not in "{[":
        return
    end, index = parent.start + 1, 0
    while (start := _after_gap(code, end)) < parent.end - 1:
        key, value_start = index, start
        if opener == "{":
            key, key_end = _decode(code, start)
            value_start = _after_gap(code, key_end)
        _, end = _decode(code, value_start)
        yield Member(key, Span(start, end), Span(value_start, end))
        index += 1


def _after_gap(code: str, offset: int) -> int:
    gap = _GAP.match(code, offset)
    return gap.end() if gap else offset
