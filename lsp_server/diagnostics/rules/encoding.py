from dataclasses import replace

from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.diagnostics.report import Checked, Report
from lsp_server.model.decoding import UTF_8, Decoded
from lsp_server.syntax.tree import Span

_ADVICE = "save it as UTF-8"
_GARBLED = f"cannot be read for sure, because the file mixes encodings: {_ADVICE}"


def with_encoding_problems(report: Report, decoded: Decoded, content: bytes) -> Report:
    """Add what follows from a file's not being UTF-8, which is all that Roo Code reads."""
    if decoded.is_binary and report.failure:
        summary = f"This file holds NUL bytes, as UTF-16 does without its byte order mark: {_ADVICE}"
        problem = Problem("encoding", Span(0, 1), summary, refused_by=ROO)
        return replace(report, problems=[problem], failure=problem)
    if decoded.encoding == UTF_8:
        return report
    if decoded.encoding.startswith("utf-"):
        summary = f"This file is saved as {decoded.encoding.upper()}: {_ADVICE}"
        problem = Problem("encoding", Span(0, 1), summary, refused_by=ROO, tolerated=True)
        return replace(report, problems=[problem, *report.problems])

    at = next((at for at, char in enumerate(decoded.text) if not char.isascii()), 0)
    summary = f"This file is not UTF-8. It is read as Windows-1252, and Roo Code garbles it: {_ADVICE}"
    problems = [Problem("encoding", Span(at, at + 1), summary, "warning")]
    entries = list(report.entries)
    is_partly_utf_8 = not content.decode(errors="ignore").isascii()
    if is_partly_utf_8:
        for index, entry in enumerate(entries):
            if error := _garbled_limit(entry):
                entries[index] = entry._replace(mode=None, extension=None, error=error)
                problems.append(error)
        if not str(report.deny).isascii():
            report = replace(report, deny=None)
            problems.append(Problem("encoding", Span(at, at + 1), f'"deny" {_GARBLED}'))
    return replace(report, problems=[*problems, *report.problems], entries=entries)


def _garbled_limit(entry: Checked) -> Problem | None:
    """Report a limit that is read in the wrong encoding, and so could let through what it was meant to stop."""
    mode = entry.extension.own if entry.extension else entry.mode
    if mode is None or "".join([mode.file_regex or "", *mode.denied_commands, str(mode.deny)]).isascii():
        return None
    return Problem("encoding", entry.slug_span, f"A limit of this mode {_GARBLED}")
