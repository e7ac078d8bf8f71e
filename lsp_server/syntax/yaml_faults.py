"""libyaml's complaints, in the words of someone who is writing the file."""

import yaml

from lsp_server.syntax.lines import line_span
from lsp_server.syntax.tree import Fault, Span, too_deep
from lsp_server.syntax.yaml_scalars import Masked

_MISPLACED = "This does not line up with what is above it: check its indentation and quotes"

_PLAIN_WORDS = {
    "did not find expected key": _MISPLACED,
    "did not find expected '-' indicator": _MISPLACED,
    "did not find expected <document start>": _MISPLACED,
    "block sequence entries are not allowed in this context": "A list item must start on a line of its own",
    "did not find expected node content": "Expected a value here",
}

# These are noticed long after the text that causes them, so they are reported where that text starts.
_UNFINISHED = {
    "could not find expected ':'": 'Expected "key: value" here. To continue the text above, indent it',
    "found unexpected end of stream": "This quote is never closed",
    "found unexpected document indicator": "This quote is never closed",
    "did not find expected ',' or ']'": 'This list needs a comma or its closing "]"',
    "did not find expected ',' or '}'": 'These keys need a comma or their closing "}"',
}


def needs_quotes(character: str) -> str:
    return f'A value that starts with "{character}" must be in quotes'


def translate(error: yaml.MarkedYAMLError, masked: Masked) -> Fault:
    text, problem, context = masked.original, error.problem or "", error.context or ""
    last = max(len(text.rstrip()) - 1, 0)
    at, opened = (
        min(mark.index + masked.base, last) if mark else 0
        for mark in (error.problem_mark, error.context_mark)
    )

    def rest_of_line(start: int) -> Span:
        return Span(start, max(line_span(text, start).end, min(start + 1, len(text))))

    if "nesting" in problem:  # libyaml looks ahead, and so meets its own limit before we meet ours
        return too_deep(at)
    if "tab character" in problem or text.startswith("\t", at):
        return Fault("tab", Span(at, at + 1), "YAML is indented with spaces, never tabs")
    if "quoted scalar" in context and ("escape" in problem or "hexdecimal" in problem):
        at = text.rfind("\\", 0, at + 1)
        message = "This is not an escape that YAML knows: inside double quotes, write a backslash twice"
        return Fault("escape", Span(at, min(at + 2, len(text))), message)
    if problem.startswith("mapping values are not allowed"):
        message = 'A value that holds ": " must be in quotes. If this is a key, check its indentation'
        return Fault("colon", Span(at, at + 1), message)
    if "cannot start any token" in problem:
        return Fault("indicator", rest_of_line(at), needs_quotes(text[at]))
    if any(name in context for name in ("an alias", "an anchor", "a tag", "a block scalar")):
        return Fault("indicator", rest_of_line(opened), needs_quotes(text[opened]))
    if problem in _UNFINISHED:
        return Fault("other", rest_of_line(opened), _UNFINISHED[problem])
    return Fault("other", rest_of_line(at), _PLAIN_WORDS.get(problem, f"This is not valid YAML ({problem})"))
