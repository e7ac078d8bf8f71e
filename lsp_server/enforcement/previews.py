"""A tool call as the user should read it: a command in full, and an edit as a diff."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from lsp_server.agents import PATCH_KEYS
from lsp_server.enforcement.checking import evaluate
from lsp_server.enforcement.request import Request
from lsp_server.model import limits, tools
from lsp_server.model.approvals import Preview
from lsp_server.model.words import without_controls
from lsp_server.system import disk

# The agents' names for the text that an edit replaces, and for what it puts there.
_OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
_NEW_KEYS = ("new_string", "newString", "new_str", "newText", "content", "contents", "file_text")
_COMPARED_LINES = 2_000  # beyond which the search for a short diff could take seconds


def preview_of(request: Request) -> Preview | None:
    call, input = request.call, request.asker.input
    if call.command:
        return _bounded(Preview("shellscript", call.command))
    if not input:
        return None
    is_edit = tools.GROUP_OF.get(request.state.settings.tool_named(call.tool)) == "edit"
    if is_edit and (diff := "\n".join(_diffs(request))):
        return _bounded(Preview("diff", diff))
    return _bounded(Preview("json", json.dumps(input, indent=2, ensure_ascii=False)))


def _diffs(request: Request) -> Iterator[str]:
    # Every form that the input holds is shown, so that a harmless one cannot stand in for the real one.
    for part in _objects(request.asker.input):
        yield from _texts(part, (*PATCH_KEYS, "diff"))
        for new in _texts(part, _NEW_KEYS):
            old = next(_texts(part, _OLD_KEYS), None)
            path = next(_texts(part, ("path", "filePath", "file_path")), ", ".join(request.call.paths))
            yield _diff(path, _on_disk(request) if old is None else old, new)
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


def _on_disk(request: Request) -> str:
    """Return the file that a call overwrites, if the agent may read it: it can list the approvals too."""
    if len(request.call.paths) != 1 or not (location := request.context.locate(request.call.paths[0])):
        return ""
    if not os.path.isfile(location.real):
        return ""
    reading = Request(request.call._replace(tool="read_file"), request.asker, request.session)
    if evaluate(reading).decision != "deny":
        with suppress(OSError):
            return disk.read(location.real, limits.PREVIEW_CHARACTERS).decode(errors="replace")
    return ""


def _diff(path: str, old: str, new: str) -> str:
    from difflib import unified_diff  # slow to import, and few calls are put to the user

    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > _COMPARED_LINES:
        removed, added = (f"-{line}" for line in before), (f"+{line}" for line in after)
        return "\n".join([f"--- {path}", f"+++ {path}", *removed, *added])
    return "\n".join(unified_diff(before, after, path, path, lineterm=""))


def _bounded(preview: Preview) -> Preview:
    text, unseen = preview.text[: limits.PREVIEW_CHARACTERS], len(preview.text) - limits.PREVIEW_CHARACTERS
    if unseen > 0:
        text = f"(Only the start is shown: {unseen:,} more characters follow.)\n{text}"
    return preview._replace(text=without_controls(text.replace("\r\n", "\n")))
