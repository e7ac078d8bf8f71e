"""Packs: modes with their rules files, in Roo Code's export format."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from lsp_server.catalog.rules_files import FOLDERS, in_project, named_files, older_file_of, shared_files
from lsp_server.diagnostics.check import checker
from lsp_server.mode_files import editing, rewriting
from lsp_server.mode_files.losses import Losses
from lsp_server.model import limits
from lsp_server.model.decoding import BOM, decode
from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import abridged, one_line, quoted, series
from lsp_server.policy.calls import relative
from lsp_server.syntax import parse, writing
from lsp_server.syntax.tree import Map
from lsp_server.system import disk, saving
from lsp_server.system.locks import exclusively
from lsp_server.system.paths import below
from lsp_server.system.saving import FileChange
from lsp_server.workspace.workspace import Workspace

OnConflict = Literal["refuse", "overwrite", "skip"]

_RULES_NAMED = 5
_OLDER_PREFIX = r"^rules-[^/\\]+[/\\]"  # older packs start each path with the rules folder's own name


class Import(NamedTuple):
    changes: list[FileChange]
    imported: list[str]
    conflicts: list[str]  # slugs that are there already, with another definition or other rules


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
        entry = entries.get((mode.path, mode.slug)) or mode.as_written()
        rules = rules_of(workspace, mode)
        if rules.texts:
            files = [
                {"relativePath": _in_pack(path), "content": content} for path, content in rules.texts.items()
            ]
            entry = entry | {"rulesFiles": files}
        exported.append(entry)
        losses.add(rules.notices)
        if mode.deny != Deny():
            losses.add(["Roo Code ignores deny lists"], mode.slug)
    for source in workspace.state().deny_sources:
        losses.add([f"What {one_line(source.file, 500)} denies in every mode is not part of the pack"])
    losses.add(left_behind(workspace))
    return writing.block({"customModes": exported}) + "\n", losses.lines()


def _in_pack(path: str) -> str:
    """Keep a subfolder that is named like a rules folder, which an import would drop."""
    return f"./{path}" if re.match(_OLDER_PREFIX, path) else path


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
    """Return a mode's own `rulesFiles`, and its rules files. One that links out of a project is left out."""
    base = _base(workspace, "global" if mode.source == "global" else "project")
    files = named_files(base, f"rules-{mode.slug}")
    if mode.source != "global":
        files = {name: path for name, path in files.items() if in_project(base, [path])}
        if not files and (older := older_file_of(base, mode.slug)):
            files = {"rules.md": older[0]}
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


class Incoming(NamedTuple):
    """What is to be imported."""

    entries: list[dict[str, Any]]
    losses: list[str]


def read_pack(content: bytes) -> Incoming:
    report = checker().check_bytes(content)
    if error := next((problem for problem in report.problems if problem.invalidates), None):
        line = report.text.count("\n", 0, error.span.start) + 1
        raise Refusal("invalid-definition", f"Nothing was imported. Line {line}: {error.summary}")
    if report.deny and report.deny != Deny():
        why = 'The pack has a "deny" for every mode, which would be lost. Move it into each mode, or to your own file.'
        raise Refusal("invalid-definition", f"Nothing was imported. {why}")
    losses = ["defaultMode is not imported."] if report.default_mode else []
    if report.readers:
        losses.append("readOnlyCommands is not imported.")
    return Incoming(rewriting.entries_as_read(report.text), losses)


def import_entries(
    workspace: Workspace,
    entries: list[dict[str, Any]],
    scope: Scope,
    on_conflict: OnConflict,
    *,
    dry_run: bool,
) -> Import:
    with exclusively(workspace.process.folders.saving_lock):
        plan = _plan(workspace, entries, scope, on_conflict)
        if plan.conflicts and on_conflict == "refuse":
            return Import([], [], plan.conflicts)
        if not dry_run:
            saving.write_all(plan.changes)
    return plan


def _plan(
    workspace: Workspace, entries: list[dict[str, Any]], scope: Scope, on_conflict: OnConflict
) -> Import:
    path = workspace.file_for(scope)
    text = saving.read_text(path)
    present = {rewriting.slug_of(entry): entry for entry in reversed(rewriting.entries_as_read(text))}
    changes, definitions, conflicts = [], [], []
    for entry in entries:
        definition = {key: value for key, value in entry.items() if key != "rulesFiles"}
        rules = _rules_changes(_base(workspace, scope), entry)
        differs = present.get(entry["slug"], definition) not in (definition, entry)
        if differs or any(os.path.lexists(change.path) for change in rules):
            conflicts.append(entry["slug"])
            if on_conflict != "overwrite":
                continue
        if rules or present.get(entry["slug"]) not in (definition, entry):
            changes += rules
            definitions.append(definition)
    # The modes file is written last, so that a mode never appears without its rules.
    last = editing.planned(path, text, editing.adding(definitions, path))
    if definitions and last.after != last.before:
        changes.append(last)
    return Import(changes, [definition["slug"] for definition in definitions], conflicts)


def _rules_changes(base: str, entry: dict[str, Any]) -> list[FileChange]:
    folder, files = os.path.join(base, ".roo", f"rules-{entry['slug']}"), entry.get("rulesFiles") or []
    if not isinstance(files, list):
        files = [files]
    changes: dict[str, FileChange] = {}
    for file in files:
        fields = file if isinstance(file, dict) else {}
        name, content = fields.get("relativePath"), fields.get("content", "")
        if not isinstance(name, str) or not isinstance(content, str):
            raise Refusal(
                "invalid-definition",
                f"Each rules file of {quoted(entry['slug'])} needs a relativePath and text.",
            )
        inner = re.sub(_OLDER_PREFIX, "", name)
        path = os.path.normpath(os.path.join(folder, *re.split(r"[/\\]", inner)))
        is_plain = not re.search(r"^[/\\]|[:\0]|(^|[/\\])\.\.([/\\]|$)", inner) and path != folder
        if not is_plain or not below(os.path.realpath(path), folder):
            message = f"Nothing was imported: {quoted(name)} leads out of {one_line(folder, 500)}."
            raise Refusal("invalid-definition", message)
        if not os.path.lexists(path) or saving.read_text(path) != content:
            changes[path] = FileChange(path, saving.read_text(path), content)
    if clash := next((path for path in changes if any(relative(other, path) for other in changes)), None):
        raise Refusal(
            "invalid-definition", f"Nothing was imported: {one_line(clash, 500)} is both a file and a folder."
        )
    return list(changes.values())


def _base(workspace: Workspace, scope: Scope) -> str:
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
