"""Comments that an export leaves in an agent file, so that importing it again restores what no target can say."""

import re

from lsp_server.diagnostics.patterns import matches_every_path
from lsp_server.mode_files.agent_files.draft import Draft
from lsp_server.model import tools
from lsp_server.model.modes import Mode

_TOOLS = "# agent-modes: only the tools"
_INSIDE = "# agent-modes: only edits inside the workspace"


def written_for(mode: Mode) -> list[str]:
    comments = []
    if mode.enabled_tools:
        comments.append(" ".join([_TOOLS, *filter(mode.has_tool, tools.GROUP_OF)]))
    if mode.file_regex and matches_every_path(mode.file_regex):
        comments.append(_INSIDE)
    return comments


def narrow(draft: Draft, header: str) -> None:
    if found := re.search(f"^{_TOOLS} (.*)", header, re.MULTILINE):
        draft.cap(found[1].split())
    if _INSIDE in header:
        draft.keep_edits_inside()
