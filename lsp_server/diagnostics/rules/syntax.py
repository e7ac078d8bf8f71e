import re
from collections.abc import Callable

from lsp_server.diagnostics.document import Document
from lsp_server.diagnostics.patterns import from_globs
from lsp_server.diagnostics.problems import ROO, Fix, Problem, fix
from lsp_server.diagnostics.rules.stray_text import as_hash_comment, stray_text
from lsp_server.syntax import parse, writing
from lsp_server.syntax.edits import Edit, apply, insertion
from lsp_server.syntax.lines import line_span
from lsp_server.syntax.tree import Fault, Span

_KEY_AND_VALUE = re.compile(r"""[ -]*["']?(?P<key>\w+)["']?: +(?P<value>\S.*?)\s*$""")
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|[ \t]*(?P<comment>//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_TAB_INDENT = re.compile(r"^ *\t[ \t]*(?=\S)", re.MULTILINE)


def syntax(document: Document, fault: Fault) -> Problem:
    """Report text that cannot be parsed, with a fix for the usual mistakes."""
    if fault.kind == "limit":
        return Problem("too-large", fault.span, fault.message)
    if fault.kind not in ("comment", "tab") and (cause := stray_text(document, fault.span.start)):
        return cause
    fixer = _FIXERS.get(fault.kind)
    fixes = fixer(document.text, fault.span.start) if fixer else ()
    return Problem("syntax", fault.span, fault.message, fixes=fixes, refused_by=ROO)


def _gets_further(text: str, edits: tuple[Edit, ...], offset: int) -> bool:
    """Whether the edits fix the line at `offset`, and what directly follows it."""
    fault = parse(apply(text, edits)).fault
    growth = sum(len(edit.text) - len(edit.span.of(text)) for edit in edits if edit.span.start <= offset)
    return fault is None or (
        fault.kind not in ("comma", "other") and fault.span.start > line_span(text, offset).end + growth
    )


def _spaces_for_tabs(text: str, offset: int) -> tuple[Fix, ...]:
    """Offer a fix for each tab width with which the file parses."""
    indents = list(_TAB_INDENT.finditer(text))
    readings: dict[str, Fix] = {}
    for width in (2, 4, 6, 8):
        edits = tuple(Edit(Span(*found.span()), found[0].expandtabs(width)) for found in indents)
        if edits and (root := parse(apply(text, edits)).root):
            readings.setdefault(repr(root.data()), Fix(f"Indent with {width} spaces for each tab", edits))
    # Among lines that are indented with spaces, a guess could put a restriction where it does nothing.
    is_risky = re.search(r"(?m)^ ", text) and re.search(
        r"(?m)^ *\t.*(fileRegex|Commands|enabled|allowed)", text
    )
    return tuple(each._replace(is_safe=len(readings) == 1 and not is_risky) for each in readings.values())


def _double_backslashes(text: str, offset: int) -> tuple[Fix, ...]:
    line = line_span(text, offset)
    for found in _DOUBLE_QUOTED.finditer(text, *line):
        if found.start() < offset < found.end():
            # In a pattern `\b` is a word boundary. In prose `\n` is most likely a line break.
            is_pattern = re.search(r"""fileRegex["']?\s*:\s*$""", text[line.start : found.start()])
            meant = r'\\["\\]' if is_pattern else r'\\["\\/nrt]|\\u[0-9a-fA-F]{4}'
            doubled = re.sub(rf"({meant})|\\", lambda each: each[1] or "\\\\", found[0])
            return fix("Write each backslash twice", Edit(Span(*found.span()), doubled))
    return ()


def _quote_value(text: str, offset: int) -> tuple[Fix, ...]:
    found = _KEY_AND_VALUE.match(text, *line_span(text, offset))
    if not found or offset < found.start("value") or found["value"][0] in "\"'":
        return ()
    title, value = "Put the value in quotes", found["value"]
    if found["key"] == "fileRegex":
        value = re.split(r"\s+#", value)[0]
        span = Span(found.start("value"), found.start("value") + len(value))
        if value[0] == "*" and (pattern := from_globs(value)):
            title, value = f"Change the glob to the regular expression {pattern}", pattern
    else:
        span = Span(*found.span("value"))
    edit = Edit(span, writing.scalar(value, in_brackets=False))
    return fix(title, edit) if _gets_further(text, (edit,), offset) else ()


def _drop_comments(text: str, offset: int) -> tuple[Fix, ...]:
    comments = [found for found in _STRING_OR_COMMENT.finditer(text) if found[0][0] != '"']
    kept = (as_hash_comment(text, Span(*found.span("comment"))) for found in comments)
    as_yaml = fix('Write comments with "#", which Roo Code reads', *kept)
    removed = (Edit(Span(*found.span()), "") for found in comments)
    return as_yaml + fix("Remove the comments", *removed, is_safe=False)


def _add_comma(text: str, offset: int) -> tuple[Fix, ...]:
    """A closing bracket could be what is missing, so this is offered only if the rest then parses, or lacks another."""
    edit = insertion(len(text[:offset].rstrip()), ",")
    fault = parse(apply(text, [edit])).fault
    if fault and not (fault.kind == "comma" and fault.span.start > offset + 1):
        return ()
    return fix("Add the comma", edit, is_safe=fault is None)


_FIXERS: dict[str, Callable[[str, int], tuple[Fix, ...]]] = {
    "tab": _spaces_for_tabs,
    "escape": _double_backslashes,
    "colon": _quote_value,
    "indicator": _quote_value,
    "comment": _drop_comments,
    "comma": _add_comma,
}


def lone_returns(text: str, offset: int) -> Problem:
    fixes = fix("End lines with LF", Edit(Span(0, len(text)), text.replace("\r", "\n")))
    summary = "Lines must end in LF or CRLF, and these end in CR alone"
    return Problem("syntax", line_span(text, offset), summary, fixes=fixes, refused_by=ROO)
