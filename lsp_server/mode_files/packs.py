"""Packs: modes with their rules files, in Roo Code's export format."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lsp_server.catalog.rules_files import FOLDERS, in_project, named_files, older_file_of, shared_files
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.mode_files import rewriting
from lsp_server.mode_files.losses import Losses
from lsp_server.model import limits
from lsp_server.model.decoding import BOM, decode
from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import abridged, one_line, quoted, series
from lsp_server.syntax import parse, writing
from lsp_server.syntax.tree import Map
from lsp_server.system import disk, saving
from lsp_server.system.paths import below
from lsp_server.workspace.workspace import Workspace

_RULES_NAMED = 5
OLDER_PREFIX = r"^rules-[^/\\]+[/\\]"  # older packs start each path with the rules folder's own name


def chosen(workspace: Workspace, slugs: Sequence[str]) -> list[Mode]:
    """Return the named modes, or else all of the user's own."""
    catalog = workspace.state().catalog
    modes = [catalog.require(slug) for slug in slugs or [each.slug for each in catalog.all if each.path]]
    if stale := [quoted(mode.slug) for mode in modes if mode.stale]:
        raise Refusal("file-broken", f"Fix the error in {series(stale)} first: `agent-modes check` shows it.")
    if not modes:
        raise Refusal("unknown-mode", "There is no project or global mode to export.")
    return modes


class RulesTexts(NamedTuple):
    texts: dict[str, str]  # by path from the mode's rules folder
    notices: list[str]  # about the files that are left out


def export(workspace: Workspace, modes: Sequence[Mode]) -> tuple[str, list[str]]:
    """Return the pack's text, and the notices about its rules files."""
    entries: dict[tuple[str | None, str | None], dict[str, Any]] = {}
    for path in {mode.path for mode in modes if mode.path}:
        for entry in reversed(rewriting.entries_as_read(decode(saving.read(path) or b"").text)):
            entries[path, rewriting.slug_of(entry)] = entry
    exported, losses = [], Losses()
    for mode in modes:
        # As it is declared: trust and the user's auto-run are for this workspace alone.
        declared = next(workspace.state().catalog.definitions(mode.slug))
        entry = _flattened(entries.get((mode.path, mode.slug)) or mode.as_written(), declared)
        rules = rules_of(workspace, mode)
        if rules.texts:
            files = [
                {"relativePath": _in_pack(path), "content": content} for path, content in rules.texts.items()
            ]
            entry = entry | {"rulesFiles": files}
        exported.append(entry)
        losses.add(rules.notices)
        if mode.deny != Deny():
            losses.add(["Roo Code ignores deny and ask lists"], mode.slug)
    for source in workspace.state().deny_sources:
        losses.add([f"What {one_line(source.file, 500)} denies in every mode is not part of the pack"])
    losses.add(left_behind(workspace))
    return writing.block({"customModes": exported}) + "\n", losses.lines()


def _flattened(entry: dict[str, Any], mode: Mode) -> dict[str, Any]:
    """Return an entry that needs no parent. Its examples and its keys for other programs stay."""
    if "extends" not in entry:
        return entry
    ours = {"extends", *mode.definition()}
    return mode.as_written() | {key: value for key, value in entry.items() if key not in ours}


def _in_pack(path: str) -> str:
    """Keep a subfolder that is named like a rules folder, which an import would drop."""
    return f"./{path}" if re.match(OLDER_PREFIX, path) else path


def left_behind(workspace: Workspace) -> Iterator[str]:
    """Say what belongs to no one mode, and so is in no export."""
    if shared := shared_files(workspace.root, workspace.process.folders.home):
        names = [one_line(below(path, workspace.root) or path) for path in shared]
        yield f"The rules that all modes share are not exported: {series(abridged(names, _RULES_NAMED))}"
    if workspace.state().catalog.project_default:
        yield "defaultMode is not exported"
    if workspace.state().catalog.readers:
        yield "readOnlyCommands is not exported"


def rules_of(workspace: Workspace, mode: Mode) -> RulesTexts:
    """Return a mode's own `rulesFiles`, and its rules files. An ancestor's go into a folder of its name."""
    files = _rules_files(workspace, mode.slug, is_global=mode.source == "global")
    for slug in mode.slugs[-2::-1]:
        inherited = _rules_files(workspace, slug, is_global=True)
        if mode.source != "global":
            inherited |= _rules_files(workspace, slug, is_global=False)
        files = {f"{slug}/{name}": path for name, path in inherited.items()} | files
    rules = RulesTexts(dict(mode.rules_files), [])
    for name, path in files.items():
        try:
            content = disk.read(path, limits.FILE_BYTES)
        except OSError as error:
            raise Refusal("file-broken", f"{path} cannot be read: {error.strerror}.") from error
        decoded = decode(content)
        if decoded.is_binary:
            rules.notices.append(f"{path} is left out, because it is not text.")
            continue
        if len(content) > limits.FILE_BYTES:
            raise Refusal("limit", f"{path} is over the limit of {limits.FILE_BYTES // limits.MIB} MiB.")
        rules.texts[name] = decoded.text.removeprefix(BOM)
    return rules


def _rules_files(workspace: Workspace, slug: str, *, is_global: bool) -> dict[str, str]:
    """Return the paths of a slug's rules files, by name. One that links out of a project is left out."""
    base = rules_base(workspace, "global" if is_global else "project")
    files = named_files(base, f"rules-{slug}")
    if is_global:
        return files
    files = {name: path for name, path in files.items() if in_project(base, [path])}
    return files or dict(zip(["rules.md"], older_file_of(base, slug), strict=False))


class Incoming(NamedTuple):
    """What is to be imported."""

    entries: list[dict[str, Any]]
    losses: list[str]
    lists: Deny = Deny()  # for every mode
    default_mode: str | None = None
    ignored: tuple[str, ...] = ()  # the lines of an ignore file


def read_pack(content: bytes) -> Incoming:
    report = resolved(checker().check_bytes(content))
    if error := next((problem for problem in report.problems if problem.invalidates), None):
        line = report.text.count("\n", 0, error.span.start) + 1
        raise Refusal("invalid-definition", f"Nothing was imported. Line {line}: {error.summary}")
    if report.deny and report.deny != Deny():
        why = "The pack has lists for every mode, which would be lost. Move them into each mode, or to your own file."
        raise Refusal("invalid-definition", f"Nothing was imported. {why}")
    losses = ["defaultMode is not imported."] if report.default_mode else []
    if report.readers:
        losses.append("readOnlyCommands is not imported.")
    if any(entry.extension for entry in report.entries):
        losses.append(
            "Each mode with extends is written whole, so later changes to its parent do not reach it."
        )
    # Flattened, a mode means here what it did in the pack, whichever of its parents are taken.
    entries = list(map(_flattened, rewriting.entries_as_read(report.text), report.modes))
    return Incoming(entries, losses)


def rules_base(workspace: Workspace, scope: Scope) -> str:
    return workspace.root if scope == "project" else workspace.process.folders.home


def project_servers(root: str) -> list[str]:
    """Return the MCP servers that a project has set up for Roo Code or Kilo Code."""
    names = []
    for path in (os.path.join(root, folder, "mcp.json") for folder in FOLDERS):
        parsed = parse(decode(saving.read(path) or b"").text)
        if parsed.fault:
            raise Refusal("file-broken", f"Nothing was written. Fix {path} first: {parsed.fault.message}.")
        servers = parsed.root and parsed.root.at("mcpServers")
        if isinstance(servers, Map):
            names += [name for name, about in servers.data().items() if _is_enabled(about)]
    return list(dict.fromkeys(names))


def _is_enabled(server: object) -> bool:
    return isinstance(server, dict) and not server.get("disabled")
