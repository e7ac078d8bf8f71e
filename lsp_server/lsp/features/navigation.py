"""From a slug: its definitions, its mentions, and renaming it."""

import os
import re
from collections.abc import Iterator

from lsprotocol import types

from lsp_server.authoring.outline import Section, mentions, section_at, word_at
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import convert
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace import builtins_file, rules, views

_RULES_FILES_SEARCHED = 200


def register(server: ModesServer, editor: Editor) -> None:
    async def outlined(uri: str) -> Buffer | None:
        if buffer := editor.modes_buffer(uri):
            await editor.authoring.run(buffer, buffer.sections)
        return buffer

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        if (buffer := await outlined(params.text_document.uri)) is None:
            return None
        offset = convert.offset(buffer, params.position)
        slug = word_at(buffer.text, offset)
        with server.replying():
            if _slug_at(buffer, offset):
                return [*_beneath(editor, buffer, slug), *_rules(editor, buffer, slug)]
            return _declarations(buffer, slug) or _beneath(editor, buffer, slug)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location] | None:
        if (buffer := await outlined(params.text_document.uri)) is None:
            return None
        slug = word_at(buffer.text, convert.offset(buffer, params.position))
        with server.replying():
            declarations = _declarations(buffer, slug)
            if not declarations and not editor.beneath(buffer, slug):
                return None
            paths = rules.files_under(os.path.join(_base(editor, buffer), ".roo"))[:_RULES_FILES_SEARCHED]
        documents = [buffer, *filter(None, map(editor.read, paths))]
        found = [convert.location(each, span) for each in documents for span in mentions(each.text, slug)]
        return [each for each in found if params.context.include_declaration or each not in declarations]

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        buffer = editor.modes_buffer(params.text_document.uri)
        section = buffer and _slug_at(buffer, convert.offset(buffer, params.position))
        return convert.range(buffer, section.slug_span) if buffer and section else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        buffer = await outlined(params.text_document.uri)
        section = buffer and _slug_at(buffer, convert.offset(buffer, params.position))
        with server.replying():
            return _renaming(editor, buffer, section, params.new_name) if buffer and section else None


def _slug_at(buffer: Buffer, offset: int) -> Section | None:
    section = section_at(buffer.text, offset + 1)
    return section if section and section.slug and section.slug_span.touches(offset) else None


def _declarations(buffer: Buffer, slug: str) -> list[types.Location]:
    return [
        convert.location(buffer, section.slug_span) for section in buffer.sections() if section.slug == slug
    ]


def _beneath(editor: Editor, buffer: Buffer, slug: str) -> list[types.Location]:
    mode = editor.beneath(buffer, slug)
    other = mode and editor.read(mode.path or builtins_file.written(editor.host.folders))
    return _declarations(other, slug) if other else []


def _base(editor: Editor, buffer: Buffer) -> str:
    """The folder whose `.roo` holds the rules of this file's modes."""
    return (
        os.path.dirname(buffer.path) if buffer.kind == "project" and buffer.path else editor.host.folders.home
    )


def _rules(editor: Editor, buffer: Buffer, slug: str) -> Iterator[types.Location]:
    """An editor cannot open a folder, so these are the files in it."""
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    for path in (os.path.join(_base(editor, buffer), name) for name in rules.places_of(slug)):
        for file in [path] if os.path.isfile(path) else rules.files_under(path):
            yield types.Location(views.uri(file), top)


def _renaming(editor: Editor, buffer: Buffer, section: Section, slug: str) -> types.WorkspaceEdit:
    if not re.fullmatch("[a-zA-Z0-9-]+", slug):
        raise Refusal("invalid-definition", "A slug may hold only the letters a to z, digits and hyphens.")
    if slug != section.slug and _declarations(buffer, slug):
        raise Refusal("invalid-definition", f"Another mode has the slug {quoted(slug)}.")
    base = _base(editor, buffer)
    names = zip(rules.places_of(section.slug or ""), rules.places_of(slug), strict=True)
    # Only names that are listed count, since a slug that is still invalid could hold `/../`.
    existing = rules.places_in(base)
    moves = [(old, new) for old, new in names if old in existing and old != new]
    if taken := next((new for _, new in moves if new in existing), None):
        raise Refusal("invalid-definition", f"{taken} already exists.")
    edits = convert.text_edits(buffer, [section.with_slug(buffer.text, slug)])
    if not moves:
        return types.WorkspaceEdit(changes={buffer.uri: edits})
    if types.ResourceOperationKind.Rename not in editor.choices("workspace.workspaceEdit.resourceOperations"):
        raise Refusal(
            "invalid-definition",
            f"This editor cannot move {moves[0][0]}, and the mode would lose those rules.",
        )
    document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
    uris = [[views.uri(os.path.join(base, name)) for name in move] for move in moves]
    renames = [types.RenameFile(old_uri=old, new_uri=new) for old, new in uris]
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, list(edits)), *renames])
