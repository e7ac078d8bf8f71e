"""A run's record of what was said and done: one JSON object a line, which readers can follow as it grows."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from lsp_server.model.runs import LineKind, Run

_RETOLD_AT_MOST = 40_000  # characters
# The protocol has no field for a command's exit code, so each agent that reports one has its own.
_EXIT_CODE_PATHS = (
    ("rawOutput", "metadata", "exit"),
    ("rawOutput", "exit_code"),
    ("_meta", "terminal_exit", "exit_code"),
)


class TranscriptLine(NamedTuple):
    kind: LineKind
    text: str


def path_beside(run: Run, name: str) -> str:
    return os.path.join(os.path.dirname(run.worktree), name)


def add(run: Run, kind: LineKind, text: str) -> None:
    with open(path_beside(run, "transcript.jsonl"), "a", encoding="ascii") as file:
        file.write(json.dumps([kind, text]) + "\n")


def tool_line(call: Mapping[str, Any]) -> str:
    """Describe a tool call that has ended. Agents call a command "completed" even if it failed."""
    kind, outcome, code = call.get("kind", "tool"), call["status"], _exit_code(call)
    if code:
        outcome = f"failed with exit code {code}"
    elif code is None and kind == "execute" and outcome == "completed":
        outcome = "ended, exit code not reported"
    return f"{kind} {call.get('title', '')}: {outcome}"


def _exit_code(call: Mapping[str, Any]) -> int | None:
    for path in _EXIT_CODE_PATHS:
        value: Any = call
        with suppress(KeyError, TypeError):
            for key in path:
                value = value[key]
            if isinstance(value, int):
                return value
    return None


def read(run: Run, offset: int = 0) -> tuple[list[TranscriptLine], int]:
    """Return the whole lines from `offset` on, and where the next one starts."""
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
    """Return what the agent said after its last tool call."""
    said = ""
    for kind, text in read(run)[0]:
        if kind == "text":
            said += text
        elif kind != "note":
            said = ""
    return said


def retold(run: Run) -> str:
    """Return the run so far, for a model to read. If it is long, the middle goes."""
    labels = {"prompt": "\nUser: {}\n", "text": "{}", "tool": "\n[{}]\n", "note": "\n[{}]\n"}
    story = "".join(labels[kind].format(text) for kind, text in read(run)[0])
    if len(story) > _RETOLD_AT_MOST:
        story = f"{story[: _RETOLD_AT_MOST // 2]}\n[...]\n{story[-_RETOLD_AT_MOST // 2 :]}"
    return f"The conversation so far:\n{story}\n\n"
