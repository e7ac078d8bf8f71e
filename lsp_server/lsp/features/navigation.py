"""From a slug: its definitions, its mentions, and renaming it."""

import os
import re
from collections.abc import Iterator

from lsprotocol import types

from lsp_server.authoring.outline import Section, mentions, renaming_uses, section_at, word_at
from lsp_server.catalog import rules_files
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.server import ModesServer
from lsp_server.mode_files import builtins_file, defaults
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.syntax.edits import Edit
from lsp_server.system.paths import uri_of

_RULES_FILES_SEARCHED = 200


def register(server: ModesServer) -> None:
    async def outlined(uri: str) -> Buffer | None:
        if buffer := server.buffers.modes_file(uri):
            await server.authoring.run(buffer, buffer.sections)
        return buffer

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        if (buffer := await outlined(params.text_document.uri)) is None:
            return None
        offset = buffer.offset(params.position)
        slug = word_at(buffer.text, offset)
        if _slug_at(buffer, offset):
            return [*_beneath(server, buffer, slug), *_rules(server, buffer, slug)]
        section = section_at(buffer.text, offset + 1)
        if section and section.parent == section.slug == slug:
            return _beneath(server, buffer, slug)
        return _declarations(buffer, slug) or _beneath(server, buffer, slug)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location] | None:
        if (buffer := await outlined(params.text_document.uri)) is None:
            return None
        slug = word_at(buffer.text, buffer.offset(params.position))
        declarations = _declarations(buffer, slug)
        if not declarations and not overridden(server, buffer, slug):
            return None
        folders = (os.path.join(_base(server, buffer), name) for name in rules_files.FOLDERS)
        paths = [
            path for folder in folders for path in rules_files.files_under(folder)[:_RULES_FILES_SEARCHED]
        ]
        documents = [buffer, *filter(None, map(server.buffers.read, paths))]
        found = [each.location(span) for each in documents for span in mentions(each.text, slug)]
        return [each for each in found if params.context.include_declaration or each not in declarations]

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
        buffer = server.buffers.modes_file(params.text_document.uri)
        section = buffer and _slug_at(buffer, buffer.offset(params.position))
        return buffer.range(section.slug_span) if buffer and section else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        buffer = await outlined(params.text_document.uri)
        section = buffer and _slug_at(buffer, buffer.offset(params.position))
        return _renaming(server, buffer, section, params.new_name) if buffer and section else None


def overridden(server: ModesServer, buffer: Buffer, slug: str) -> Mode | None:
    """Return the definition that a mode in `buffer` overrides, or would."""
    definitions = server.folders.holding(buffer.uri).state().catalog.definitions(slug)
    return next((mode for mode in definitions if mode.source not in ("project", buffer.kind)), None)


def _slug_at(buffer: Buffer, offset: int) -> Section | None:
    section = section_at(buffer.text, offset + 1)
    return section if section and section.slug and section.slug_span.touches(offset) else None


def _declarations(buffer: Buffer, slug: str) -> list[types.Location]:
    return [buffer.location(section.slug_span) for section in buffer.sections() if section.slug == slug]


def _beneath(server: ModesServer, buffer: Buffer, slug: str) -> list[types.Location]:
    mode = overridden(server, buffer, slug)
    other = mode and server.buffers.read(mode.path or builtins_file.written(server.host.folders))
    return _declarations(other, slug) if other else []


def _base(server: ModesServer, buffer: Buffer) -> str:
    """Return the folder whose `.roo` and `.kilocode` hold the rules of this file's modes."""
    if buffer.kind == "project" and buffer.path:
        return os.path.dirname(buffer.path)
    return server.host.folders.home


def _rules(server: ModesServer, buffer: Buffer, slug: str) -> Iterator[types.Location]:
    """Yield a mode's rules files. An editor cannot open their folder."""
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    for path in (os.path.join(_base(server, buffer), name) for name in rules_files.places_of(slug)):
        files = [path] if os.path.isfile(path) else rules_files.files_under(path)
        for file in files:
            yield types.Location(uri_of(file), top)


def _renaming(server: ModesServer, buffer: Buffer, section: Section, slug: str) -> types.WorkspaceEdit:
    if not re.fullmatch("[a-zA-Z0-9-]+", slug):
        raise Refusal("invalid-definition", "A slug may hold only the letters a to z, digits and hyphens.")
    if slug != section.slug and _declarations(buffer, slug):
        raise Refusal("invalid-definition", f"Another mode has the slug {quoted(slug)}.")
    base = _base(server, buffer)
    names = zip(rules_files.places_of(section.slug or ""), rules_files.places_of(slug), strict=True)
    # Only names that are listed count, since a slug that is still invalid could hold `/../`.
    existing = rules_files.places_in(base)
    moves = [(old, new) for old, new in names if old in existing and old != new]
    if taken := next((new for _, new in moves if new in existing), None):
        raise Refusal("invalid-definition", f"{taken} already exists.")
    edits = buffer.text_edits(
        [section.with_slug(buffer.text, slug), *_edits_of_uses(server, buffer, section, slug)]
    )
    if not moves:
        return types.WorkspaceEdit(changes={buffer.uri: edits})
    if not server.client.renames_files:
        raise Refusal(
            "invalid-definition",
            f"This editor cannot move {moves[0][0]}, and the mode would lose those rules.",
        )
    uris = [[uri_of(os.path.join(base, name)) for name in move] for move in moves]
    renames = [types.RenameFile(old_uri=old, new_uri=new) for old, new in uris]
    return types.WorkspaceEdit(document_changes=[buffer.versioned(edits), *renames])


def _edits_of_uses(server: ModesServer, buffer: Buffer, section: Section, slug: str) -> list[Edit]:
    """Return the edits by which `defaultMode` and `extends` follow a rename. A use in another file refuses it."""
    if not section.slug or section.slug == slug or len(_declarations(buffer, section.slug)) > 1:
        return []
    workspace = server.folders.holding(buffer.uri)
    if buffer.kind == "project":
        path, elsewhere = workspace.file_for("project"), None
    else:
        path, elsewhere = workspace.file_for("global"), workspace.state().catalog.project_default
    defaults.require_unaffected(workspace, section.slug, [path], project_default=elsewhere)
    defaults.require_childless(workspace, section.slug, [path], ignored=path)
    return renaming_uses(buffer.text, section.slug, slug)
