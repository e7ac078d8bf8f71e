"""Mistakes that a parser notices only later, or under another name. Each is proved by parsing the fixed text."""

import re
from collections.abc import Iterator

from lsp_server.diagnostics.cleanup import clean
from lsp_server.diagnostics.document import Document
from lsp_server.diagnostics.problems import ROO, Fix, Problem, fix
from lsp_server.diagnostics.spelling import nearest
from lsp_server.syntax import parse
from lsp_server.syntax.edits import Edit, apply
from lsp_server.syntax.lines import body_start, column, line_break, line_span, next_line
from lsp_server.syntax.tree import Span

_FENCE = re.compile(r"^\ufeff*(?P<fence>(?:```+|~~~+)[ \t]*\w*)[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_COMMENT = re.compile(r"^\ufeff* *(?P<comment>//[^\r\n]*|/\*[\s\S]{0,2000}?\*/)", re.MULTILINE)
_BLOCK_TEXT = re.compile(
    r"^(?P<lead>[ -]*+)\w+: +[|>][-+]?[ \t]*\r?\n\s*?^(?P<first>(?P<margin> *)\S.*\n)"
    r"(?P<rest>(?:(?:(?P=margin).*|[ \t]*\r?)\n)*+)",
    re.MULTILINE,
)
_FIRST_WORD = re.compile(r"""[ -]*["']?(?P<word>\w+)["']?(?P<colon>:)?""")
_LINES_LOOKED_AT = 200


def stray_text(document: Document, failed_at: int | None) -> Problem | None:
    """Return the cause of a syntax error at some offset or, with None, of a file that has no list of modes."""
    text = document.text
    suspects = [_fence(text), _comments(text, failed_at or 0)]
    if failed_at is not None:
        suspects.append(_under_indented(document, failed_at))
    return next((each for each in suspects if each and _is_fixed_by(text, each.fixes[0], failed_at)), None)


def _is_fixed_by(text: str, candidate: Fix, failed_at: int | None) -> bool:
    """Whether a fix lets the parser get past the line at which it failed."""
    parsed = parse(clean(apply(text, candidate.edits)))
    if parsed.fault is None:
        return failed_at is not None or bool(parsed.root and parsed.root.pair("customModes"))
    end = line_span(text, failed_at or 0).end
    growth = sum(
        len(edit.text) - len(edit.span.of(text)) for edit in candidate.edits if edit.span.start <= end
    )
    return parsed.fault.span.start >= end + growth


def _problem(span: Span, summary: str, fixes: tuple[Fix, ...]) -> Problem:
    return Problem("syntax", span, summary, fixes=fixes, refused_by=ROO)


def _fence(text: str) -> Problem | None:
    """Report a file that was pasted from a chat, with the marks around it."""
    fences = list(_FENCE.finditer(text)) if "```" in text or "~~~" in text else []
    is_at_edge = [not (text[: each.start()].strip() and text[each.end() :].strip()) for each in fences[:3]]
    is_around_modes = len(fences) == 2 and "customModes" in text[fences[0].end() : fences[1].start()]
    if not (is_at_edge == [True] or is_around_modes):
        return None
    summary = "This is the fence of a Markdown code block. A modes file holds only what stands inside it"
    spans = [Span(each.start("fence"), each.end()) for each in fences]
    if all(is_at_edge):
        fixes = fix("Remove the fence", *(Edit(span, "") for span in spans))
    else:
        outside = Span(body_start(text), spans[0].end), Span(spans[1].start, len(text))
        fixes = fix(
            "Keep only what is inside the fence", *(Edit(span, "") for span in outside), is_safe=False
        )
    return _problem(Span(*fences[0].span("fence")), summary, fixes)


def _comments(text: str, failed_at: int) -> Problem | None:
    """Report JavaScript comments: at the top of the file, or on the line that failed or just above it."""
    line = line_span(text, failed_at)
    before = [each for each in _COMMENT.finditer(text) if each.start() <= line.end]
    run: list[re.Match[str]] = []
    end = line.start
    for comment in reversed(before):
        if text[comment.end() : end].strip("{[ \t\r\n"):
            break
        run.insert(0, comment)
        end = comment.start()
    if not run:
        return None
    summary = f'"{run[0]["comment"][:2]}" starts no comment in YAML or JSON. Roo Code reads one that starts with "#"'
    fixes = fix(
        'Write the comment with "#"', *(as_hash_comment(text, Span(*each.span("comment"))) for each in run)
    )
    start = run[0].start("comment")
    return _problem(Span(start, min(run[0].end(), line_span(text, start).end)), summary, fixes)


def as_hash_comment(text: str, span: Span) -> Edit:
    """Rewrite a `//` or `/* */` comment for YAML. What follows it on its line moves to the next."""
    comment = span.of(text)
    words = comment[2:] if comment.startswith("//") else comment[2:-2].rstrip(" ")
    written = "#" + re.sub(r"\n[ \t]*\*?", "\n#", words)
    if text[span.start - 1 : span.start].strip("\ufeff \t\r\n"):
        written = f" {written}"
    rest = text[span.end : line_span(text, span.end).end]
    if not rest.strip():
        return Edit(span, written)
    gap = len(rest) - len(rest.lstrip())
    return Edit(Span(span.start, span.end + gap), written + line_break(text) + " " * column(text, span.start))


def _under_indented(document: Document, failed_at: int) -> Problem | None:
    """Report lines of a block of text that stand too far left, and so end it."""
    text, block = document.text, None
    for found in _BLOCK_TEXT.finditer(text):
        if found.start() >= failed_at:
            break
        block = found
    if block is None:
        return None
    start, margin = block.end(), len(block["margin"])
    if margin <= len(block["lead"]):  # its very first line
        start, margin = block.start("first"), len(block["lead"]) + 2
    strays = list(_prose_left_of(margin, document, start))
    if not strays or strays[0].start > failed_at:
        return None
    edits = [Edit(Span(line.start, _word_start(text, line)), " " * margin) for line in strays]
    text_goes_on = text[strays[-1].end :].lstrip("\r\n").startswith(" " * margin)
    is_right_of_keys = all(column(text, edit.span.end) > len(block["lead"]) for edit in edits)
    has_key = any(re.match(r"[ -]*\w+:", line.of(text)) for line in strays)
    fixes = fix(
        "Indent it as part of the text", *edits, is_safe=(text_goes_on or is_right_of_keys) and not has_key
    )
    summary = f"This line is indented too little to be part of the text above, which needs {margin} spaces"
    return _problem(Span(_word_start(text, strays[0]), strays[0].end), summary, fixes)


def _prose_left_of(margin: int, document: Document, start: int) -> Iterator[Span]:
    """Yield the lines from `start` on that are indented less, up to one that could be meant as a key."""
    text, schema = document.text, document.schema
    for _ in range(_LINES_LOOKED_AT):
        line = line_span(text, start)
        source, start = line.of(text), next_line(text, line.end)
        first = _FIRST_WORD.match(source)
        keys = (*schema.file_keys, *schema.mode_keys, *schema.option_keys)
        if first and (first["colon"] or first["word"][0].islower()) and nearest(first["word"], keys):
            return
        if source.strip() and source.startswith((" " * margin, "\t")):
            return
        if source.strip():
            yield line
        if line.end == len(text):
            return


def _word_start(text: str, line: Span) -> int:
    return line.end - len(line.of(text).lstrip(" "))
