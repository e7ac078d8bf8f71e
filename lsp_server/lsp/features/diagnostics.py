"""Publishing diagnostics: a file's problems, and pending approvals in a client that can show no prompt."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from lsp_server.authoring.examples import failed_examples
from lsp_server.catalog.catalog import Catalog
from lsp_server.catalog.neighbours import neighbours_of
from lsp_server.diagnostics import surroundings
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.diagnostics.problems import Problem, Severity, most_severe
from lsp_server.diagnostics.repeats import folded
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.settings import check_settings, unknown_modes
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.server import ModesServer
from lsp_server.lsp.worker import is_short
from lsp_server.model import limits
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.modes import PROJECT_FILES, Mode
from lsp_server.model.refusal import Refusal
from lsp_server.protocol import prompts

logger = logging.getLogger(__name__)

PREVIEW_LINES = 12  # of a diff or a command, in a prompt that cannot scroll

_SOURCE = "agent-modes"
_QUIET_SECONDS = 0.001  # long enough for the rest of a burst of edits to arrive
# Helix shows a diagnostic's text only while the cursor is inside it.
_EVERYWHERE = types.Range(types.Position(0, 0), types.Position(2**31 - 1, 0))
_SEVERITIES: dict[Severity, types.DiagnosticSeverity] = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "information": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


def can_have_any(server: ModesServer, buffer: Buffer) -> bool:
    return buffer.kind != "other" or bool(_prompts(server, buffer))


def publish_soon(server: ModesServer, buffer: Buffer) -> None:
    """Check a document once the edits pause, and publish the result unless a newer version has come."""
    if buffer.shared.publishing:
        buffer.shared.publishing.cancel()
    buffer.shared.publishing = asyncio.get_running_loop().call_later(_QUIET_SECONDS, _check, server, buffer)


def withdraw(server: ModesServer, buffer: Buffer) -> None:
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, []))


def refresh_neighbours(server: ModesServer, buffer: Buffer) -> bool:
    """Look at what is beside a project file, so that no keystroke need. Return whether that has changed."""
    before, buffer.shared.neighbours = buffer.shared.neighbours, None
    if buffer.kind == "project":
        with suppress(Refusal):
            paths = (os.path.join(server.folders.holding(buffer.uri).root, name) for name in PROJECT_FILES)
            if path := next(filter(buffer.is_at, paths), None):
                buffer.shared.neighbours = neighbours_of(path)
    return buffer.shared.neighbours != before


def problems_of(server: ModesServer, buffer: Buffer) -> list[Problem]:
    """Return a file's own problems, and those that it has in its surroundings. Repeats are folded."""
    alone = buffer.findings()
    own = with_parents(server, buffer, alone)
    found = own.problems[len(alone.problems) :]
    found += failed_examples(own, buffer.neighbours, server.host.matcher.matches)
    with suppress(Refusal):
        found += _in_surroundings(server, buffer, own)
    if found and (own.parts is None or own.parts.has_silencers):
        found = without_silenced(buffer.text, found)
    return folded([*alone.problems, *found])


def with_parents(server: ModesServer, buffer: Buffer, findings: Findings) -> Findings:
    """Give each mode that extends another its whole definition, or an error."""

    def beneath(slug: str) -> Mode | None:
        if buffer.kind == "project":
            with suppress(Refusal):
                return server.folders.holding(buffer.uri).state().catalog.parent_beneath(slug)
        return BUILTINS.get(slug)

    return resolved(findings, beneath)


def _in_surroundings(server: ModesServer, buffer: Buffer, own: Findings) -> Iterator[Problem]:
    def catalog() -> Catalog:  # most keystrokes have no need of it
        return server.folders.holding(buffer.uri).state().catalog

    neighbours = buffer.shared.neighbours
    if buffer.kind == "settings":
        yield from unknown_modes(check_settings(buffer.text), catalog().all)
    if neighbours is None:
        return
    yield from surroundings.shadowed_file(own, neighbours)
    if neighbours.has_rival and neighbours.name != PROJECT_FILES[0]:
        return
    yield from surroundings.orphan_rules(own, neighbours.rules_paths, lambda slug: catalog().is_global(slug))
    yield from surroundings.needs_trust(own, lambda mode: catalog().is_trusted(mode))
    yield from surroundings.default_needs_trust(own, lambda slug: catalog().is_withheld_default(slug))
    yield from surroundings.unknown_default(
        own, lambda: [mode for mode in catalog().all if not catalog().is_own(mode)]
    )


def diagnostic(buffer: Buffer, problem: Problem) -> types.Diagnostic:
    places = [(each.span, "Also here") for each in problem.repeats[: limits.REPEATS_SHOWN]]
    if problem.related:
        places.append((problem.related, "First used here"))
    related = [types.DiagnosticRelatedInformation(buffer.location(span), words) for span, words in places]
    return types.Diagnostic(
        range=buffer.range(problem.span),
        message=problem.message,
        severity=_SEVERITIES[problem.severity],
        code=problem.code,
        source=_SOURCE,
        related_information=related or None,
    )


def _check(server: ModesServer, buffer: Buffer) -> None:
    if is_short(buffer):
        _publish_if_latest(server, buffer)
    else:
        buffer.shared.publishing = asyncio.create_task(_check_in_thread(server, buffer))


async def _check_in_thread(server: ModesServer, buffer: Buffer) -> None:
    try:
        await server.checks.run(buffer, buffer.findings)
        _publish_if_latest(server, buffer)
    except Exception:  # asyncio would log it only once nothing holds the task
        logger.exception("The check of %s failed.", buffer.uri)


def _publish_if_latest(server: ModesServer, buffer: Buffer) -> None:
    if server.buffers.get(buffer.uri) is not buffer:
        return
    found = [diagnostic(buffer, problem) for problem in most_severe(problems_of(server, buffer))]
    params = types.PublishDiagnosticsParams(buffer.uri, [*_prompts(server, buffer), *found], buffer.version)
    server.text_document_publish_diagnostics(params)


def _prompts(server: ModesServer, buffer: Buffer) -> list[types.Diagnostic]:
    if not server.shown_approvals or server.client.knows_modes or server.client.shows_prompts:
        return []
    try:
        project = server.folders.around(server.folders.holding(buffer.uri))
    except Refusal:
        return []
    return [
        types.Diagnostic(
            range=_EVERYWHERE,
            message="\n".join(
                [
                    *prompts.prompt_texts(project, approval),
                    *prompts.preview_lines(approval.preview, PREVIEW_LINES),
                ]
            ),
            severity=types.DiagnosticSeverity.Warning,
            code="approval",
            source=_SOURCE,
        )
        for approval in server.shown_approvals.values()
        if project.relative_at(approval.workspace)
    ]
