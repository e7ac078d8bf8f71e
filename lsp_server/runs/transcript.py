"""A run's record of what was said and done: one JSON object a line, which readers can follow as it grows."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.runs import LineKind, Run

_RETOLD_AT_MOST = 40_000  # characters


class TranscriptLine(NamedTuple):
    kind: LineKind
    text: str


def path_beside(run: Run, name: str) -> str:
    return os.path.join(os.path.dirname(run.worktree), name)


def add(run: Run, kind: LineKind, text: str) -> None:
    with open(path_beside(run, "transcript.jsonl"), "a", encoding="ascii") as file:
        file.write(json.dumps([kind, text]) + "\n")


def read(run: Run, offset: int = 0) -> tuple[list[TranscriptLine], int]:
    """The whole lines from `offset` on, and where the next one starts."""
    with suppress(FileNotFoundError), open(path_beside(run, "transcript.jsonl"), "rb") as file:
        file.seek(offset)
        *whole, unfinished = file.read().split(b"\n")
        lines = []
        for line in whole:
            with suppress(ValueError, TypeError):  # a supervisor may have died halfway through one
                lines.append(TranscriptLine(*json.loads(line)))
        return lines, file.tell() - len(unfinished)
    return [], offset


def last_words(run: Run) -> str:
    """What the agent said after its last tool call."""
    said = ""
    for kind, text in read(run)[0]:
        if kind == "text":
            said += text
        elif kind != "note":
            said = ""
    return said


def retold(run: Run) -> str:
    """The run so far, for a model to read. If it is long, the middle goes."""
    labels = {"prompt": "\nUser: {}\n", "text": "{}", "tool": "\n[{}]\n", "note": "\n[{}]\n"}
    story = "".join(labels[kind].format(text) for kind, text in read(run)[0])
    if len(story) > _RETOLD_AT_MOST:
        story = f"{story[: _RETOLD_AT_MOST // 2]}\n[...]\n{story[-_RETOLD_AT_MOST // 2 :]}"
    return f"The conversation so far:\n{story}\n\n"
