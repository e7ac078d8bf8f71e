"""A tool call as the user should read it: a command in full, and an edit as a diff."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from lsp_server.agents import PATCH_KEYS
from lsp_server.model import limits, tools
from lsp_server.model.approvals import Preview
from lsp_server.model.sessions import Session
from lsp_server.model.words import without_controls
from lsp_server.policy.calls import Call
from lsp_server.system import disk
from lsp_server.workspace import decisions
from lsp_server.workspace.workspace import Workspace

# The agents' names for the text that an edit replaces, and for what it puts there.
_OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
_NEW_KEYS = ("new_string", "newString", "new_str", "newText", "content", "contents", "file_text")
_COMPARED_LINES = 2_000  # beyond which the search for a short diff could take seconds


def preview_of(
    workspace: Workspace, session: Session, call: Call, input: Mapping[str, object]
) -> Preview | None:
    """`input` is all that the agent gave the tool."""
    if call.command:
        return _bounded(Preview("shellscript", call.command))
    if not input:
        return None
    is_edit = tools.GROUP_OF.get(workspace.catalog.settings.tool_named(call.tool)) == "edit"
    if is_edit and (diff := "\n".join(_diffs(workspace, session, call, input))):
        return _bounded(Preview("diff", diff))
    return _bounded(Preview("json", json.dumps(input, indent=2, ensure_ascii=False)))


def _diffs(workspace: Workspace, session: Session, call: Call, input: Mapping[str, object]) -> Iterator[str]:
    # Every form that the input holds is shown, so that a harmless one cannot stand in for the real one.
    for part in _objects(input):
        yield from _texts(part, (*PATCH_KEYS, "diff"))
        for new in _texts(part, _NEW_KEYS):
            old = next(_texts(part, _OLD_KEYS), None)
            path = next(_texts(part, ("path", "filePath", "file_path")), ", ".join(call.paths))
            yield _diff(path, _on_disk(workspace, session, call) if old is None else old, new)
        if part.get("replace_all") or part.get("replaceAll") or part.get("allow_multiple"):
            yield "(Wherever that text is found.)"


def _objects(value: object) -> Iterator[Mapping[str, object]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _objects(each)


def _texts(part: Mapping[str, object], keys: tuple[str, ...]) -> Iterator[str]:
    return (text for key in keys if isinstance(text := part.get(key), str))


def _on_disk(workspace: Workspace, session: Session, call: Call) -> str:
    """Return the file that a call overwrites, if the agent may read it: it can list the approvals too."""
    reading = call._replace(tool="read_file")
    if len(call.paths) == 1 and decisions.check(workspace, session, reading).decision != "deny":
        path = os.path.join(
            decisions.base_of(workspace, session), call.folder, os.path.expanduser(call.paths[0])
        )
        with suppress(OSError, ValueError):
            return disk.read(path, limits.PREVIEW_CHARACTERS).decode(errors="replace")
    return ""


def _diff(path: str, old: str, new: str) -> str:
    from difflib import unified_diff  # slow to import, and few calls are put to the user

    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > _COMPARED_LINES:
        lines = [
            f"--- {path}",
            f"+++ {path}",
            *(f"-{line}" for line in before),
            *(f"+{line}" for line in after),
        ]
    else:
        lines = list(unified_diff(before, after, path, path, lineterm=""))
    return "\n".join(lines)


def _bounded(preview: Preview) -> Preview:
    text, unseen = preview.text[: limits.PREVIEW_CHARACTERS], len(preview.text) - limits.PREVIEW_CHARACTERS
    if unseen > 0:
        text = f"(Only the start is shown: {unseen:,} more characters follow.)\n{text}"
    return preview._replace(text=without_controls(text.replace("\r\n", "\n")))
