"""Other programs' settings and ignore files, as lists for every mode and as modes."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lsp_server.catalog.last_good import ignored_by
from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.mode_files.agent_files import claude_rules, permissions, reading
from lsp_server.mode_files.agent_files.front_matter import AgentFile
from lsp_server.mode_files.losses import Losses
from lsp_server.mode_files.packs import Incoming
from lsp_server.model import limits
from lsp_server.model.decoding import BOM, decode
from lsp_server.model.deny import DENY_KEYS, Deny, is_exception
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line, quoted, series
from lsp_server.syntax.jsonc import as_strict_json
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace.workspace import Workspace

_IGNORE_FILES = (".cursorignore", ".geminiignore", ".codexignore", ".aiignore")
_OF_A_PROJECT = (".claude/settings.json", "opencode.json", "opencode.jsonc", *_IGNORE_FILES)
_NAMES = r"(managed-)?settings(\.local)?\.json|(opencode|kilo)\.jsonc?"
_AGENTS = ("mode", "agent", "agents")  # the keys under which opencode has kept them
_PROMPTS = ("prompt", "system")


def advice(workspace: Workspace) -> Iterator[str]:
    """Tell of each such file of a project whose limits hold only in its own program."""
    known = {entry for source in workspace.state().deny_sources for entry in _entries(source.deny)}
    for name in _OF_A_PROJECT:
        path = os.path.join(workspace.root, name)
        with suppress(OSError, Refusal):
            incoming = read(path, disk.read(path, limits.FILE_BYTES), workspace)
            if incoming and not known >= _entries(incoming.lists.plus(Deny(read=incoming.ignored))):
                yield f"{name} limits only one agent. To hold all of them to it, run: agent-modes import {name}"


def _entries(lists: Deny) -> set[str]:
    found = (entry for each in (lists, lists.asked) for key in DENY_KEYS for entry in each.under(key))
    return {entry for entry in found if not is_exception(entry)}


def read(path: str, content: bytes, workspace: Workspace) -> Incoming | None:
    """Read a file that its name or its keys show to be one of these. Return None for any other."""
    name, folder = os.path.basename(path).lower(), os.path.dirname(os.path.abspath(path))
    if name in _IGNORE_FILES:
        if (ignored := ignored_by(content)) is None:
            raise _refusal(path, f"it must be text, with at most {limits.PATTERNS:,} patterns")
        return _ignoring(ignored.read, _anchor(folder, workspace))
    is_known = re.fullmatch(_NAMES, name) is not None
    try:
        keys = json.loads(as_strict_json(decode(content).text.lstrip(BOM)))
    except (ValueError, RecursionError) as error:
        if is_known:
            raise _refusal(path, f"it is not valid JSON (line {getattr(error, 'lineno', 1)})") from None
        return None
    if not isinstance(keys, dict) or "customModes" in keys:
        return None
    if isinstance(keys.get("permissions"), dict):
        is_users = os.path.realpath(folder) == os.path.realpath(
            os.path.join(workspace.process.folders.home, ".claude")
        )
        anchor = "~/.claude" if is_users else _anchor(os.path.dirname(folder), workspace)
        return _noting_others(claude_rules.read(keys["permissions"], anchor), keys, "permissions")
    if not keys.keys().isdisjoint((*permissions.KEYS, *_AGENTS)) and (is_known or "slug" not in keys):
        return _noting_others(_opencode(keys, folder), keys, *permissions.KEYS, *_AGENTS, "default_agent")
    if is_known:
        raise _refusal(path, "it has no permissions and no agents")
    return None


def _anchor(folder: str, workspace: Workspace) -> str:
    """Return a folder of the project as the start of a pattern. For the root, that is empty."""
    inner = below(os.path.realpath(folder), workspace.root)
    return re.sub(r"[\[\]{}]", r"\\\g<0>", f"/{inner}") if inner else ""


def _ignoring(lines: Sequence[str], anchor: str) -> Incoming:
    patterns, losses = [], []
    for line in lines:
        sign, pattern = "!" if is_exception(line) else "", line.removeprefix("!")
        if fault := fault_of("read", line):
            losses.append(f"{fault}. It is left out.")
        elif anchor:
            is_anchored = "/" in pattern.rstrip("/")
            patterns.append(f"{sign}{anchor}/{pattern.lstrip('/') if is_anchored else f'**/{pattern}'}")
        else:
            patterns.append(line)
    return Incoming([], losses, ignored=tuple(patterns))


def _noting_others(incoming: Incoming, keys: Mapping[str, Any], *taken: str) -> Incoming:
    if others := [quoted(key) for key in keys if key not in (*taken, "$schema")]:
        incoming.losses.append(
            f"Any limit under {series(others, 'or')} is not imported, and holds only in its own program."
        )
    return incoming


def _refusal(path: str, why: str) -> Refusal:
    return Refusal("invalid-definition", f"Nothing was imported from {one_line(path, 500)}: {why}.")


def _opencode(keys: Mapping[str, Any], folder: str) -> Incoming:
    shared = {key: keys[key] for key in permissions.KEYS if key in keys}
    lists, lost, needs_mode = permissions.lists_from(shared)
    agents = {
        name: about for key in _AGENTS if isinstance(keys.get(key), dict) for name, about in keys[key].items()
    }
    losses, entries = Losses(), dict[str, dict[str, Any]]()
    losses.add(lost)
    default = str(keys.get("default_agent") or "build")
    if needs_mode:
        losses.add(
            [f"Some rules for all agents fit no list, so they hold only in the mode {quoted(default)}"]
        )
    limited = [
        name for name, about in agents.items() if isinstance(about, dict) and permissions.is_its_form(about)
    ]
    starts_in, sets_default = None, needs_mode or default != "build" or default in limited
    if sets_default:
        agents.setdefault(default, {})
    for name, about in agents.items():
        try:
            file = _agent_file(name, about, folder)
            entry, lost = reading.entry_for(
                file, f".opencode/agent/{os.path.basename(name)}.md", entries, shared
            )
        except Refusal as refusal:
            losses.add([f"{quoted(name)} is left out: {refusal}"])
            continue
        entries[entry["slug"]] = entry
        losses.add(lost, entry["slug"])
        if sets_default and name == default:
            starts_in = entry["slug"]
    if limited and lists != Deny():
        losses.add(
            ["The lists for all agents hold in every mode, also where an agent's own rule allows more"]
        )
    return Incoming(list(entries.values()), losses.lines(), lists, starts_in)


def _agent_file(name: str, about: object, folder: str) -> AgentFile:
    if not isinstance(about, dict):
        raise Refusal("invalid-definition", "it is not a set of keys")
    prompt = next((about[key] for key in _PROMPTS if isinstance(about.get(key), str)), "")
    body = re.sub(r"\{file:([^}]+)\}", lambda found: _included(found[1], folder), prompt)
    keys = {key: value for key, value in about.items() if key not in _PROMPTS}
    return AgentFile("", keys | {"name": name}, body.replace("\r\n", "\n").strip())


def _included(name: str, folder: str) -> str:
    """Return the text that `{file:NAME}` stands for. A cloned file must not copy others of the user's into a mode."""
    path = os.path.realpath(os.path.join(folder, os.path.expanduser(name.strip())))
    if not below(path, folder):
        raise Refusal(
            "invalid-definition", f"its prompt {quoted(name)} lies outside the folder of its settings"
        )
    try:
        return decode(disk.read(path, limits.FILE_BYTES)).text.lstrip(BOM)
    except OSError as error:
        raise Refusal(
            "invalid-definition", f"its prompt {quoted(name)} cannot be read: {error.strerror}"
        ) from None
