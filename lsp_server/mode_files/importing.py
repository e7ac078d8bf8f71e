"""Merging what is imported into the user's files: modes by slug, and lists by entry."""

import os
import re
from typing import Any, Literal, NamedTuple

from lsp_server.authoring.examples import failed_examples
from lsp_server.catalog import retention
from lsp_server.catalog.last_good import ignored_by
from lsp_server.catalog.neighbours import neighbours_of
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.mode_files import editing, rewriting
from lsp_server.mode_files.losses import Losses
from lsp_server.mode_files.packs import OLDER_PREFIX, Incoming, export, rules_base
from lsp_server.model import limits
from lsp_server.model.deny import DENY_KEYS, IGNORE_FILES, Deny, appended
from lsp_server.model.modes import Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.calls import relative
from lsp_server.syntax.lines import line_break
from lsp_server.system import saving
from lsp_server.system.locks import exclusively
from lsp_server.system.paths import below
from lsp_server.system.saving import FileChange
from lsp_server.workspace.workspace import Workspace

OnConflict = Literal["refuse", "overwrite", "skip"]


class Import(NamedTuple):
    changes: list[FileChange]
    imported: list[str]
    conflicts: list[str]  # slugs that are there already, with another definition or other rules
    added: Deny = Deny()  # to the lists for every mode


def merge(
    workspace: Workspace,
    incoming: Incoming,
    scope: Scope,
    on_conflict: OnConflict,
    losses: Losses,
    *,
    dry_run: bool,
) -> Import:
    with exclusively(workspace.process.folders.saving_lock):
        if incoming.ignored:
            plan = _plan_ignoring(workspace, incoming.ignored, scope, losses)
        else:
            plan = _plan(workspace, incoming, scope, on_conflict, losses)
        if plan.conflicts and on_conflict == "refuse":
            return Import([], [], plan.conflicts)
        if not dry_run:
            saving.write_all(plan.changes)
    return plan


def _plan(
    workspace: Workspace, incoming: Incoming, scope: Scope, on_conflict: OnConflict, losses: Losses
) -> Import:
    path = workspace.file_for(scope)
    text = saving.read_text(path)
    present = {rewriting.slug_of(entry): entry for entry in reversed(rewriting.entries_as_read(text))}
    changes, definitions, conflicts = [], [], []
    for entry in incoming.entries:
        if "extends" in present.get(entry["slug"], ()):
            if _is_export_of(entry, workspace):
                continue
            if on_conflict == "overwrite":
                losses.add(["It no longer extends another mode"], entry["slug"])
        definition = {key: value for key, value in entry.items() if key != "rulesFiles"}
        rules = _rules_changes(rules_base(workspace, scope), entry)
        differs = present.get(entry["slug"], definition) not in (definition, entry)
        if differs or any(os.path.lexists(change.path) for change in rules):
            conflicts.append(entry["slug"])
            if on_conflict != "overwrite":
                continue
        if rules or present.get(entry["slug"]) not in (definition, entry):
            changes += rules
            definitions.append(definition)
    for slug in (definition["slug"] for definition in definitions):
        for child in workspace.state().catalog.children(slug):
            losses.add([f"It extends {quoted(slug)}, and changes with it"], child.slug)
    keys, added = _top_keys(workspace, incoming, scope, text, losses)

    def rewrite(text: str) -> str:
        return rewriting.with_keys(editing.adding(definitions, path)(text), keys)

    # The modes file is written last, so that a mode never appears without its rules.
    last = editing.planned(path, text, rewrite)
    if (definitions or keys) and last.after != last.before:
        changes.append(last)
        report, matches = resolved(checker().check(last.after or "")), workspace.process.matcher.matches
        if keys and any(failed_examples(report, neighbours_of(path), matches)):
            losses.add(["With these lists, an example of yours does not hold. `agent-modes check` shows it"])
    return Import(changes, [definition["slug"] for definition in definitions], conflicts, added)


def _is_export_of(entry: dict[str, Any], workspace: Workspace) -> bool:
    """Whether an entry is just what the user's own mode of that slug is, once flattened."""
    mode = workspace.state().catalog.get(entry["slug"])
    return mode is not None and rewriting.entries_as_read(export(workspace, [mode])[0]) == [entry]


def _top_keys(
    workspace: Workspace, incoming: Incoming, scope: Scope, text: str, losses: Losses
) -> tuple[dict[str, Any], Deny]:
    """Return the keys to set at the top of the file, and the entries that are new in them."""
    keys: dict[str, Any] = {}
    default, present = incoming.default_mode, workspace.state().catalog.project_default
    if default and scope == "project" and present is None:
        keys["defaultMode"] = default
        losses.add(
            [f"New sessions now start in {quoted(default)}. For this one, run: agent-modes switch {default}"]
        )
    elif default and default != present:
        losses.add([f"New sessions should start in {quoted(default)}, but the default mode is left as it is"])
    if incoming.lists == Deny():
        return keys, Deny()
    if (lists := checker().check(text).deny) is None and not rewriting.has_no_list(text):
        raise Refusal(
            "file-broken", "Nothing was imported. Fix the modes file first: `agent-modes check` shows why."
        )
    lists = lists or Deny()
    added = retention.lost_entries(incoming.lists, lists)
    joined = _after(lists, added, losses).with_ask(_after(lists.asked, added.asked, losses))
    return keys | {
        key: value for key, value in joined.as_keys().items() if value != lists.as_keys()[key]
    }, added


def _after(present: Deny, new: Deny, losses: Losses) -> Deny:
    """Return lists with new entries at their ends. No new exception reopens what they hold."""
    joined = {str(key): appended(present.under(key), new.under(key), key) for key in DENY_KEYS}
    dropped = (entry for key in DENY_KEYS for entry in new.under(key) if entry not in joined[key])
    losses.add(
        f"{quoted(entry)} is left out, since it could reopen what you have closed" for entry in dropped
    )
    return Deny.from_definition(joined)


def _plan_ignoring(workspace: Workspace, patterns: tuple[str, ...], scope: Scope, losses: Losses) -> Import:
    """Add patterns to the project's ignore file. Unlike those of `deny.read`, they reach no file outside it."""
    path = os.path.join(workspace.root, IGNORE_FILES[0])
    text = saving.read_text(path)
    if scope != "project" or (present := ignored_by(text.encode())) is None:
        raise Refusal(
            "invalid-definition", f"Nothing was imported. An ignore file goes only into a sound {path}."
        )
    added = retention.lost_entries(Deny(read=patterns), present)
    lines, end = _after(present, added, losses).read[len(present.read) :], line_break(text)
    if len(present.read) + len(lines) > limits.PATTERNS:
        raise Refusal("limit", f"Nothing was imported. {path} is limited to {limits.PATTERNS:,} patterns.")
    gap = end if text and not text.endswith("\n") else ""
    change = FileChange(path, text, text + gap + "".join(line + end for line in lines))
    return Import([change] if lines else [], [], [], added)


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
        inner = re.sub(OLDER_PREFIX, "", name)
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
