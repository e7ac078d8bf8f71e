"""What an agent is told about its mode: role, instructions, rules files and limits."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_server.model.decoding import BOM, decode
from lsp_server.model.grants import abilities
from lsp_server.model.limits import MIB
from lsp_server.model.words import quoted
from lsp_server.policy.calls import relative
from lsp_server.workspace import disk
from lsp_server.workspace.places import with_slashes
from lsp_server.workspace.session import Session
from lsp_server.workspace.workspace import Workspace

_MAX_BYTES = 2 * MIB  # of all rules files together
_MAX_FILES = 1_000
_LITTER = re.compile(
    r"(?i)(\.(bak|cache|crdownload|db|dmp|dump|ds_store|lock|log|old|orig|part|pid|pyc|sw[op]|te?mp)|~)$"
)


class Instructions(NamedTuple):
    text: str
    sources: list[str]  # the paths of the files that it draws on


def instructions(workspace: Workspace, session: Session) -> Instructions:
    text, sources = guidance(workspace, session, with_agents_md=True)
    return Instructions(f"{text}\n\n{limits(workspace, session)}", sources)


def guidance(workspace: Workspace, session: Session, *, with_agents_md: bool) -> Instructions:
    """All but the limits. An agent that has a hook reads AGENTS.md by itself, if it wants to."""
    mode = session.mode
    parts = [
        mode.role_definition,
        mode.custom_instructions or "",
        *(file.content for file in mode.rules_files),
    ]
    sources = [mode.path] if mode.path else []
    room = _MAX_BYTES
    for path in _rules_files(workspace.root, workspace.host.folders.home, mode.slug, with_agents_md):
        shown = relative(with_slashes(path), with_slashes(workspace.root)) or path
        try:
            content = disk.read(path, room)
        except OSError as error:
            parts.append(f"The rules in {shown} could not be read: {error.strerror}.")
            continue
        decoded = decode(content)
        if decoded.is_binary:
            parts.append(f"{shown} is left out of the rules, because it is not text.")
        elif len(content) > room:
            parts.append(f"The rules in {shown} are left out: rules are limited to {_MAX_BYTES // MIB} MiB.")
        elif text := decoded.text.removeprefix(BOM).strip():
            parts.append(f"Rules from {shown}:\n\n{text}")
            sources.append(path)
            room -= len(content)
    return Instructions("\n\n".join(filter(None, map(str.strip, parts))), sources)


def limits(workspace: Workspace, session: Session) -> str:
    granted = abilities(session.deciders)
    lines = [f"The current mode is {quoted(session.mode.slug)}."]
    if session.fell_back_from:
        lines.append(f"The limits of {quoted(session.fell_back_from)}, which is gone, still hold.")
    lines += ["In it you may:", *(f"- {each}" for each in granted)] if granted else ["It has no tool groups."]
    lines.append("Anything else is denied.")
    if session.mode.has_tool("switch_mode"):
        lines[-1] += " To do more, ask the user for another mode with the switch_mode tool."
    if trace := trace_file(workspace, session):
        lines.append(f"Have the code under test append runtime traces, one JSON object a line, to {trace}")
    return "\n".join(lines)


def trace_file(workspace: Workspace, session: Session) -> str | None:
    if session.mode.slug != "debug":
        return None
    folder = workspace.host.folders.traces
    if not os.path.isdir(folder) and os.access(workspace.host.folders.state, os.W_OK):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, f"{disk.digest(ascii((workspace.root, session.name)).encode())[:12]}.ndjson")


def _rules_files(root: str, home: str, slug: str, with_agents_md: bool) -> list[str]:
    """In Roo Code's order. The older names count only where the folders hold nothing."""

    def rules(folder: str, *older: str) -> list[str]:
        own = in_project(root, files_under(os.path.join(root, ".roo", folder)))
        return [*files_under(os.path.join(home, ".roo", folder)), *own] or first(*older)

    def first(*names: str) -> list[str]:
        return in_project(root, [path for name in names if os.path.isfile(path := os.path.join(root, name))])[
            :1
        ]

    found = [
        *rules(f"rules-{slug}", f".roorules-{slug}", f".clinerules-{slug}"),
        *(first("AGENTS.md", "AGENT.md") + first("AGENTS.local.md") if with_agents_md else ()),
        *rules("rules", ".roorules", ".clinerules"),
    ]
    return list(dict.fromkeys(found))


def in_project(root: str, paths: Sequence[str]) -> list[str]:
    """A cloned repository must not read the user's other files to a model by linking to them."""
    return [path for path in paths if relative(with_slashes(os.path.realpath(path)), with_slashes(root))]


def files_under(folder: str) -> list[str]:
    return sorted(_walk(folder), key=lambda path: (os.path.basename(path).lower(), path))


def _walk(folder: str) -> Iterator[str]:
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen or len(seen) > _MAX_FILES:
            folders.clear()
            continue
        seen.add(real)
        yield from (os.path.join(parent, name) for name in names[:_MAX_FILES] if not _LITTER.search(name))
