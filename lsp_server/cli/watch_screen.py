"""The parts of the screen that `agent-modes watch` draws."""

import shutil
import time
from collections.abc import Sequence
from math import ceil

from lsp_server.cli.commands.roster import agents_table
from lsp_server.cli.output import styled, table, width
from lsp_server.conversations import history, roster
from lsp_server.model.approvals import Approval, Preview
from lsp_server.model.words import counted
from lsp_server.protocol import activity, prompts
from lsp_server.workspace.workspace import Workspace

_AGENTS_SHOWN = 6
_DIFF_STYLES = {"+": "green", "-": "red"}


def agents(workspace: Workspace) -> list[str]:
    found = roster.recent(workspace)
    if not found:
        return []
    heading, *rows = map(_fitted, table(agents_table(workspace, found[:_AGENTS_SHOWN])))
    if len(found) > _AGENTS_SHOWN:
        rows.append(f"({counted(len(found) - _AGENTS_SHOWN, 'more agent')})")
    return [styled(heading, "bold"), *rows, ""]


def request(workspace: Workspace, pending: Sequence[Approval], room: int) -> list[str]:
    """Show the first request, with as much of its diff or command as there are rows for."""
    first = pending[0]
    title, *details = prompts.prompt_texts(workspace, first)
    lines = [styled(title, "cyan"), *details]
    if len(pending) > 1:
        kind = "missed request" if first.is_missed else "request"
        lines.append(f"({counted(len(pending) - 1, f'more {kind}')} after this one)")
    return [*lines, *preview(first.preview, room - rows_of(lines)), ""]


def preview(shown: Preview | None, room: int) -> list[str]:
    lines = []
    for line in prompts.preview_lines(shown, max(room - 2, 3)):
        style = _DIFF_STYLES.get(line[:1]) if shown and shown.language == "diff" else None
        lines.append(f"| {styled(line, style) if style else line}")
    return lines


def recent_activity(workspace: Workspace, room: int) -> list[str]:
    wanted = history.EventFilter(
        kinds=(
            "denial",
            "call",
            "exception",
            "revoked",
            "outcome",
            "switch",
            "run",
            "breach",
            "discard",
            "undo",
        ),
        hides_reading=True,
    )
    events = wanted.selected(workspace, workspace.latest_events())
    if room < 3 or not events:
        return []
    lines = [styled("RECENT ACTIVITY", "bold")]
    for event in events[-(room - 2) :]:
        line = _fitted(
            f"{time.strftime('%H:%M:%S', time.localtime(event.at))}  {activity.text_of(workspace, event)}"
        )
        lines.append(styled(line, "yellow") if event.kind in ("denial", "breach", "discard") else line)
    return [*lines, ""]


def rows_of(lines: Sequence[str]) -> int:
    """Return how many rows of the terminal some lines take, or a few more."""
    columns = shutil.get_terminal_size().columns
    return sum(max(ceil(width(line) / columns), 1) for line in lines)


def _fitted(line: str) -> str:
    columns = shutil.get_terminal_size().columns
    shown = line[:columns]
    while width(shown) >= columns:
        shown = shown[:-1]
    return shown if shown == line else f"{shown[:-1]}…"
