"""Hover."""

import asyncio
from contextlib import closing

from lsprotocol import types

from lsp_server.authoring import explanations
from lsp_server.authoring.hover import hover
from lsp_server.diagnostics.check import checker
from lsp_server.lsp.features.navigation import overridden
from lsp_server.lsp.server import ModesServer
from lsp_server.policy.calls import MatchTimeout
from lsp_server.system.listing import project_files
from lsp_server.system.matcher import Matcher


def register(server: ModesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        if (buffer := server.buffers.modes_file(params.text_document.uri)) is None:
            return None
        found = hover(
            buffer.text,
            buffer.offset(params.position),
            checker(),
            lambda slug: overridden(server, buffer, slug),
        )
        if found is None:
            return None
        markdown, range = found.markdown, buffer.range(found.span)
        if found.pattern is not None:
            root = server.folders.holding(buffer.uri).root
            markdown = f"{await asyncio.to_thread(_matches, found.pattern, root)}\n\n---\n\n{markdown}"
        if server.client.has_markdown_in_hover:
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, markdown), range)
        return types.Hover(
            types.MarkupContent(types.MarkupKind.PlainText, explanations.as_plain_text(markdown)), range
        )


def _matches(pattern: str, root: str) -> str:
    """Runs in a thread, with a matcher of its own, so that neither typing nor a decision waits for it."""
    try:
        paths, is_partial = project_files(root)
        with closing(Matcher()) as matcher:
            return explanations.of_matches(matcher.select(pattern, paths), len(paths), is_partial=is_partial)
    except MatchTimeout:
        return "This pattern takes too long to test against the workspace's files."
    except OSError:
        return "Counting the files that match needs Git."
