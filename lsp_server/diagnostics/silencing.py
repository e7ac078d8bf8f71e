"""Comments that silence a warning or a hint. Nothing silences an error."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from lsp_server.diagnostics.problems import Problem
from lsp_server.syntax.lines import Lines

MARK = "agent-modes:"

_COMMENT = re.compile(rf"# *{MARK} *ignore(-file)?\b[ \[]*([a-z, -]*)")
_ALL = "every code"


def without_silenced(text: str, problems: Iterable[Problem], ignored: Collection[str] = ()) -> list[Problem]:
    problems, lines = list(problems), Lines(text)
    if not problems:
        return []
    silenced: defaultdict[int | None, set[str]] = defaultdict(set)  # codes, for a line or else for the file
    line = None
    for comment in _COMMENT.finditer(text):
        # A comment covers its own line or, if it stands alone, the next.
        at, earlier = comment.start(), line
        line = lines.number(at)
        stands_alone = line != earlier and not text[at - lines.column(at) : at].strip()
        codes = comment[2].replace(",", " ").split() or [_ALL]
        silenced[None if comment[1] else line + stands_alone].update(codes)
    silenced[None].update(ignored)

    def is_silenced(problem: Problem) -> bool:
        places = (None, lines.number(problem.span.start))
        return any(code in silenced[place] for place in places for code in (problem.code, _ALL))

    return [problem for problem in problems if problem.severity == "error" or not is_silenced(problem)]
