"""Diagnostics: a file's problems, and pending approvals in a client that can show no prompt."""

import asyncio
from contextlib import suppress

from lsp_server.diagnostics import surroundings
from lsp_server.diagnostics.problems import Problem, gravest
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.editor import SEVERITIES, Editor
from lsp_server.lsp.text import Position
from lsp_server.lsp.worker import is_short
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.model.refusal import Refusal
from lsp_server.syntax.tree import Span
from lsp_server.system.paths import first_existing
from lsp_server.workspace import rules, wording
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.views import Json

_PUBLISH = "textDocument/publishDiagnostics"
_QUIET_SECONDS = 0.001  # long enough for the rest of a burst of edits to arrive

_EVERYWHERE = (0, 0), (2**31 - 1, 0)  # Helix shows a diagnostic's text only while the cursor is inside it


def refresh_rules_paths(editor: Editor, buffer: Buffer) -> bool:
    """Returns whether they have changed. Keeping them spares each keystroke the disk."""
    before = editor.rules_paths.pop(buffer.uri, None)
    root = editor.folders.root_holding(buffer.uri) if buffer.kind == "project" else None
    if root and buffer.is_at(first_existing(root, PROJECT_FILES)):
        editor.rules_paths[buffer.uri] = rules.places_in(root)
    return before != editor.rules_paths.get(buffer.uri)


def publish_soon(editor: Editor, uri: str) -> None:
    """Only a version that outlasts the quiet is checked, and only one that outlasts its check is published."""
    if earlier := editor.publishing.get(uri):
        earlier.cancel()
    editor.publishing[uri] = asyncio.get_running_loop().call_later(_QUIET_SECONDS, _check, editor, uri)


def _check(editor: Editor, uri: str) -> None:
    del editor.publishing[uri]
    if (buffer := editor.buffers.get(uri)) is None:
        return
    if is_short(buffer):
        publish(editor, buffer)
    else:
        editor.publishing[uri] = asyncio.create_task(_check_in_thread(editor, buffer))


async def _check_in_thread(editor: Editor, buffer: Buffer) -> None:
    try:
        await editor.checks.run(buffer, buffer.findings)
    finally:  # asyncio logs a task's fault only once nothing holds the task
        if editor.publishing.get(buffer.uri) is asyncio.current_task():
            del editor.publishing[buffer.uri]
    if editor.buffers.get(buffer.uri) is buffer:
        publish(editor, buffer)


def publish(editor: Editor, buffer: Buffer) -> None:
    problems = gravest(problems_of(editor, buffer))
    diagnostics = [*prompts(editor, buffer), *(diagnostic(buffer, problem) for problem in problems)]
    editor.notify(_PUBLISH, {"uri": buffer.uri, "diagnostics": diagnostics, "version": buffer.version})


def withdraw(editor: Editor, uri: str) -> None:
    editor.notify(_PUBLISH, {"uri": uri, "diagnostics": []})


def problems_of(editor: Editor, buffer: Buffer) -> list[Problem]:
    """The file's own problems, and those that it has as its workspace's project file."""
    own = buffer.findings()
    found: list[Problem] = []

    def catalog() -> Catalog:  # seldom needed, and at start-up it is not loaded yet
        return editor.folders.holding(buffer.uri).catalog

    if (paths := editor.rules_paths.get(buffer.uri)) is not None:
        with suppress(Refusal):
            found += surroundings.orphan_rules(own, paths, lambda slug: catalog().is_global(slug))
            found += surroundings.needs_trust(own, lambda mode: catalog().is_trusted(mode))
    if found and (own.parts is None or own.parts.has_silencers):
        found = without_silenced(buffer.text, found)
    return [*own.problems, *found]


def diagnostic(buffer: Buffer, problem: Problem) -> Json:
    def range(span: Span) -> Json:
        return _range(*map(buffer.content.position, span))

    found = _diagnostic(range(problem.span), problem.severity, problem.code, problem.message)
    if problem.related:
        location = {"uri": buffer.uri, "range": range(problem.related)}
        found["relatedInformation"] = [{"location": location, "message": "First used here"}]
    return found


def prompts(editor: Editor, buffer: Buffer) -> list[Json]:
    if not editor.approvals or editor.knows_modes or editor.shows_prompts:
        return []
    with suppress(Refusal):
        root = editor.folders.holding(buffer.uri).root
        return [
            _diagnostic(_range(*_EVERYWHERE), "warning", "approval", "\n".join(wording.prompt(approval)))
            for approval in editor.approvals.values()
            if approval.workspace == root
        ]
    return []


def _diagnostic(range: Json, severity: str, code: str, message: str) -> Json:
    return {
        "range": range,
        "message": message,
        "severity": SEVERITIES[severity],
        "code": code,
        "source": "agent-modes",
    }


def _range(start: Position, end: Position) -> Json:
    return {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}
