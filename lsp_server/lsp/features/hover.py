"""Hover."""

import asyncio
from contextlib import closing
from functools import partial
from itertools import islice

from lsprotocol import types

from lsp_server.authoring import explanations
from lsp_server.authoring.examples import decision_at
from lsp_server.authoring.hover import Hover, hover
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features.diagnostics import with_parents
from lsp_server.lsp.features.navigation import overridden
from lsp_server.lsp.server import ModesServer
from lsp_server.policy.calls import MatchTimeout, TooManyFiles
from lsp_server.policy.patterns import FilePatterns
from lsp_server.system import walking
from lsp_server.system.listing import MAX_FILES, project_files
from lsp_server.system.matcher import Matcher
from lsp_server.system.programs import ProgramFailed

_TOO_SLOW = "This pattern takes too long to test against the workspace's files."


def register(server: ModesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        if (buffer := server.buffers.modes_file(params.text_document.uri)) is None:
            return None
        found = hover(buffer.text, buffer.offset(params.position), partial(overridden, server, buffer))
        if found is None:
            return None
        markdown, range = found.markdown, buffer.range(found.span)
        for pattern, count in ((found.pattern, _matches), (found.file_pattern, _denied_files)):
            if pattern is not None:
                root = server.folders.holding(buffer.uri).root
                markdown = f"{await asyncio.to_thread(count, pattern, root)}\n\n---\n\n{markdown}"
        if found.is_example or found.is_extension:
            findings = with_parents(server, buffer, await server.checks.run(buffer, buffer.findings))
            markdown = _in_whole_file(server, buffer, findings, found) or markdown
        if server.client.has_markdown_in_hover:
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, markdown), range)
        return types.Hover(
            types.MarkupContent(types.MarkupKind.PlainText, explanations.as_plain_text(markdown)), range
        )


def _in_whole_file(server: ModesServer, buffer: Buffer, findings: Findings, found: Hover) -> str | None:
    """Explain an example or an extension, which depend on the other modes and lists of their file."""
    offset = found.span.start
    if found.is_example:
        decision = decision_at(offset, findings, buffer.neighbours, server.host.matcher.matches)
        return decision and explanations.of_decision(decision)
    mode = next((entry.mode for entry in reversed(findings.entries) if entry.span.touches(offset)), None)
    return mode and explanations.of_mode(mode, overridden(server, buffer, mode.slug))


def _matches(pattern: str, root: str) -> str:
    """Count the files that a regex matches. This runs in a thread, so it has a matcher of its own."""
    try:
        paths, is_partial = project_files(root)
        with closing(Matcher()) as matcher:
            return explanations.of_matches(matcher.select(pattern, paths), len(paths), is_partial=is_partial)
    except MatchTimeout:
        return _TOO_SLOW
    except ProgramFailed:
        return "Counting the files that match needs Git."


def _denied_files(pattern: str, root: str) -> str:
    """Count the files that a deny pattern matches, with those that Git ignores, as it does most secrets."""
    try:
        paths = list(islice(walking.contents(root), MAX_FILES))
        files = [path for path in paths if path and not path.endswith("/") and not path.startswith(".git/")]
        with closing(Matcher()) as matcher:
            denied = list(filter(FilePatterns([pattern], regex_of, matcher.matches).denying, files))
    except (MatchTimeout, TooManyFiles):
        return _TOO_SLOW
    return explanations.of_matches(denied, len(files), is_partial=len(paths) == MAX_FILES)
