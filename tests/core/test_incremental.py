"""After any edits, the buffer and its report are what a fresh start would give."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from lsp_server import bundled
from lsp_server.diagnostics.check import Checker
from lsp_server.lsp.buffers import Buffer
from lsp_server.syntax import parse
from tests.support.mistakes import VALID
from tests.support.site import modes_text

FRESH = Checker(bundled.schema("roomodes"))  # one that remembers nothing
YAML = VALID.replace("Reviewer", "👩‍💻 Re\u2028viewer\x0c — é").replace("- mcp", "- mpc")
TEXTS = [
    YAML,
    YAML.replace("\n", "\r\n").rstrip(),
    f"\ufeff{YAML}other: 1\n",
    modes_text(*parse(VALID).root.data()["customModes"]),
]
TYPED = st.sampled_from(
    [
        *"x😀é \t\n\r:-#\"'[]{},|\\“\xa0\u200d\u2028\x0c",
        "",
        "\r\n",
        "\n  - ",
        "\n    team: ",
        "\n...\n",
        "&a ",
        "*a",
        "reviewer",
        " # agent-modes: ignore-file",
    ]
)
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding):
    *lines, last = re.split(r"\r\n|\r|\n", text[:offset])
    codec, unit = CODECS[encoding]
    return types.Position(len(lines), len(last.encode(codec)) // unit)


@pytest.mark.parametrize("encoding", CODECS)
@given(st.sampled_from(TEXTS), st.randoms(use_true_random=False), st.lists(TYPED, min_size=5, max_size=25))
def test_any_edits(encoding, text, chance, typing):
    buffer = Buffer("file:///.roomodes", text, "project", encoding)

    def replace(start, end, typed):
        nonlocal text
        span = types.Range(position(text, start, encoding), position(text, end, encoding))
        buffer.change([types.TextDocumentContentChangePartial(span, typed)], 1)
        text = text[:start] + typed + text[end:]
        assert buffer.text == text and buffer.report[:4] == FRESH.check(text)[:4]

    for typed in ["", *typing]:
        start = chance.randrange(len(text) + 1)
        end, before = min(start + chance.choice([0, 0, 1, 3]), len(text)), text
        if any(text[at - 1 : at + 1] == "\r\n" for at in (start, end)):
            continue  # no position names the middle of a line break
        replace(start, end, typed)
        if buffer.report.failure:  # undo it, or most edits would meet a file that is already broken
            buffer.change([types.TextDocumentContentChangeWholeDocument(text := before)], 1)


@pytest.mark.parametrize("text", TEXTS)
def test_edit_in_one_mode_parses_only_that_mode(text, monkeypatch):
    buffer, checked, check = Buffer("file:///.roomodes", text, "project", "utf-16"), [], Checker.check
    assert buffer.report.modes
    monkeypatch.setattr(
        Checker, "check", lambda self, text, **options: checked.append(text) or check(self, text, **options)
    )
    buffer.change([types.TextDocumentContentChangeWholeDocument(text.replace("pytest", "unit"))], 1)
    assert len(buffer.report.entries) == 3 and "docs-writer" not in "".join(checked)
