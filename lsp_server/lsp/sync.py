"""Following the editor's folders and documents."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsp_server.lsp import publishing
from lsp_server.lsp.buffers import Buffer, Change, Kind
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.folders import path_of
from lsp_server.lsp.messages import Malformed, field, number
from lsp_server.lsp.text import Position, Text
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES
from lsp_server.model.refusal import Refusal
from lsp_server.workspace.sources import global_candidates

DID_OPEN = "textDocument/didOpen"


def _folders_changed(editor: Editor, params: Any) -> None:
    event = field(params, "event", dict)
    editor.folders.change(folder_uris(event, "added"), folder_uris(event, "removed"))
    editor.catch_up()


def _opened(editor: Editor, params: Any) -> None:
    item = field(params, "textDocument", dict)
    uri, text, version = field(item, "uri", str), field(item, "text", str), number(item, "version")
    kind = _kind(editor, uri)
    content = Text.of(text if kind != "other" else "", editor.encoding)
    buffer = editor.buffers[uri] = Buffer(uri, content, kind, version)
    publishing.refresh_rules_paths(editor, buffer)
    if kind == "other" and not publishing.prompts(editor, buffer):
        return
    if editor.baselines:  # the same file is about to be read from the disk, and one check can serve both
        publishing.publish(editor, buffer)
    else:
        publishing.publish_soon(editor, uri)


def _changed(editor: Editor, params: Any) -> None:
    item = field(params, "textDocument", dict)
    if buffer := editor.buffers.get(field(item, "uri", str)):
        changes = [_change(each) for each in field(params, "contentChanges", list)]
        editor.buffers[buffer.uri] = buffer.changed(changes, number(item, "version"))
        if buffer.kind != "other":
            publishing.publish_soon(editor, buffer.uri)


def _closed(editor: Editor, params: Any) -> None:
    uri = field(field(params, "textDocument", dict), "uri", str)
    buffer = editor.buffers.pop(uri, None)
    editor.rules_paths.pop(uri, None)
    if buffer and (buffer.kind != "other" or publishing.prompts(editor, buffer)):
        publishing.withdraw(editor, uri)


HANDLERS: dict[str, Callable[[Editor, Any], None]] = {
    "workspace/didChangeWorkspaceFolders": _folders_changed,
    DID_OPEN: _opened,
    "textDocument/didChange": _changed,
    "textDocument/didClose": _closed,
}


def folder_uris(holder: Any, name: str) -> list[str]:
    return [field(folder, "uri", str) for folder in field(holder, name, list)] if holder.get(name) else []


def _change(event: Any) -> Change:
    text = field(event, "text", str)
    if (range := event.get("range")) is None:
        return Change(text)
    return Change(text, (_position(field(range, "start", dict)), _position(field(range, "end", dict))))


def _position(given: Any) -> Position:
    position = number(given, "line"), number(given, "character")
    if min(position) < 0:
        raise Malformed("A position cannot be negative.")
    return position


def _kind(editor: Editor, uri: str) -> Kind:
    path, folders = path_of(uri) or uri.partition("?")[0], editor.host.folders
    name = os.path.basename(path)
    if name in PROJECT_FILES:
        return "project"
    if name in GLOBAL_FILES:
        return "global"
    with suppress(Refusal, ValueError):
        real = os.path.realpath(path)
        if real in map(os.path.realpath, folders.settings_files):
            return "settings"
        if real in map(
            os.path.realpath, global_candidates(folders, editor.folders.named(None).catalog.settings)
        ):
            return "global"
    return "other"
