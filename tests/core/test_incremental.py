"""After any edits, the buffer and its report are what a fresh start would give."""

import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from lsp_server.diagnostics.check import Checker, checker
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.text import Text
from lsp_server.syntax import parse
from lsp_server.syntax.tree import Span
from tests.support.mistakes import VALID
from tests.support.site import modes_text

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
LINES = st.text("ab\r\né😀\u2028", max_size=12)
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding):
    *lines, last = re.split(r"\r\n|\r|\n", text[:offset])
    codec, unit = CODECS[encoding]
    return len(lines), len(last.encode(codec)) // unit


def opened(text, encoding="utf-16"):
    return Buffer("file:///.roomodes", Text.of(text, encoding), "project")


def retyped(buffer, text):
    return buffer.changed([types.TextDocumentContentChangeWholeDocument(text)], 1)


def splits_a_break(text, *offsets):
    """No position names the middle of a line break."""
    return any(text[at - 1 : at + 1] == "\r\n" for at in offsets)


@pytest.mark.parametrize("encoding", CODECS)
@given(st.integers(2, 9), st.lists(st.tuples(st.integers(0, 60), st.integers(0, 9), LINES), max_size=12))
def test_text_in_pieces_is_a_plain_string(encoding, piece, edits):
    with mock.patch("lsp_server.lsp.text._PIECE", piece):
        plain, text = "", Text.of("", encoding)
        for start, length, typed in edits:
            start, end, earlier = min(start, len(plain)), min(start + length, len(plain)), text
            plain, text = plain[:start] + typed + plain[end:], text.replaced(Span(start, end), typed)
            assert str(text) == plain and text[start:end] == plain[start:end]
            head, tail = earlier.common_ends(text)
            assert earlier[:head] + plain[head : len(plain) - tail] + earlier[len(earlier) - tail :] == plain
            assert head + tail <= min(len(earlier), len(text))
        for offset in (at for at in range(len(plain) + 1) if not splits_a_break(plain, at)):
            place = position(plain, offset, encoding)
            assert text.position(offset) == place and text.offset(*place) == offset
            line_end = offset + len(re.split(r"[\r\n]", plain[offset:])[0])
            assert text.offset(place[0], 1_000) == line_end


@pytest.mark.parametrize("encoding", CODECS)
@given(st.sampled_from(TEXTS), st.randoms(use_true_random=False), st.lists(TYPED, min_size=5, max_size=25))
def test_any_edits(encoding, text, chance, typing):
    buffer = opened(text, encoding)
    for typed in ["", *typing]:
        start = chance.randrange(len(text) + 1)
        end, before = min(start + chance.choice([0, 0, 1, 3]), len(text)), text
        if splits_a_break(text, start, end):
            continue
        span = types.Range(*(types.Position(*position(text, at, encoding)) for at in (start, end)))
        buffer = buffer.changed([types.TextDocumentContentChangePartial(span, typed)], 1)
        text = text[:start] + typed + text[end:]
        assert buffer.text == text
        if chance.random() < 0.8:  # the others are part of a burst
            assert buffer.findings() == checker().check(text).without_text()
            if buffer.findings().failure:  # undo it, or most edits would meet a file that is already broken
                buffer = retyped(buffer, text := before)


@given(st.sampled_from(TEXTS), st.randoms(use_true_random=False))
def test_moving_copying_and_deleting_lines(text, chance):
    buffer = opened(text)
    for _ in range(8):
        lines = text.splitlines(keepends=True)
        openings = [at for at, line in enumerate(lines) if re.match(r" *(- slug|{|])", line)] + [len(lines)]
        places = chance.choice([openings, openings, range(len(lines))])
        start, end = sorted(chance.choices(places, k=2))
        taken = "".join(lines[start:end])
        if chance.random() < 0.5:
            lines[start:end] = [""] * (end - start)
        if chance.random() < 0.7:
            renamed = re.sub(r'(slug"?: "?)', rf"\g<1>n{chance.randrange(3)}", taken)
            lines.insert(chance.choice(places), chance.choice([taken, renamed]))
        changed = retyped(buffer, "".join(lines))
        assert changed.findings() == checker().check(changed.text).without_text()
        if changed.findings().parts:
            buffer, text = changed, changed.text


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("broken_meanwhile", [False, True])
def test_edit_in_one_mode_parses_only_that_mode(text, broken_meanwhile, monkeypatch):
    buffer, checked, check = opened(text), [], Checker.check
    assert buffer.findings().modes
    if broken_meanwhile:
        buffer = retyped(buffer, text.replace("pytest", '"\n]'))
        assert buffer.findings().failure
    monkeypatch.setattr(
        Checker, "check", lambda self, text, **options: checked.append(text) or check(self, text, **options)
    )
    buffer = retyped(buffer, text.replace("pytest", "unit"))
    assert len(buffer.findings().entries) == 3 and checked and "docs-writer" not in "".join(checked)


def test_key_without_a_value_at_the_end_of_a_mode():
    buffer = opened(VALID)
    assert buffer.findings().parts
    at = VALID.rindex("  - slug")
    text = f"{VALID[:at]}    ? key\n{VALID[at:]}".replace("pytest", "unit")
    for step in (text, text.replace("? key", "? keys")):
        buffer = retyped(buffer, step)
        assert buffer.findings() == checker().check(step).without_text()
