"""Finding agent files, and making a mode of each."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any

from anyascii import anyascii

from lsp_server.catalog.roots import is_root
from lsp_server.catalog.rules_files import files_under
from lsp_server.mode_files import rewriting
from lsp_server.mode_files.agent_files import front_matter, other_keys, permissions, reminders, tool_lists
from lsp_server.mode_files.agent_files.draft import Draft
from lsp_server.mode_files.agent_files.front_matter import AgentFile
from lsp_server.mode_files.losses import Losses
from lsp_server.mode_files.packs import Incoming
from lsp_server.model import limits
from lsp_server.model.builtins import BUILTINS, PROTECTED
from lsp_server.model.decoding import decode
from lsp_server.model.deny import EVERY_COMMAND
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted, one_line, quoted
from lsp_server.system import disk
from lsp_server.system.paths import with_slashes

# The names that the files in each folder give their tools. None for files that have permission rules instead.
_FOLDERS = {
    ".claude/agents": tool_lists.CLAUDE,
    ".cursor/agents": tool_lists.CLAUDE,
    ".gemini/agents": tool_lists.GEMINI,
    ".github/agents": tool_lists.VSCODE,
    ".opencode/agent": None,
    ".opencode/agents": None,
    ".kilo/agent": None,
    ".kilo/agents": None,
    ".qwen/agents": tool_lists.QWEN,
}
_SHORT_PROMPT, _SHORT_PROMPT_LINES = 800, 10
_SHORT_DESCRIPTION = 120  # characters. A longer one says when to use the agent


def advice(root: str, modes: Iterable[Mode]) -> Iterator[str]:
    """Tell of each folder of a project that holds agent files, other than those named after one of its modes."""
    slugs = {mode.slug for mode in modes if mode.path}
    for folder in _FOLDERS:
        paths = _markdown_under(os.path.join(root, folder))
        if new := [path for path in paths if _stem(path) not in slugs]:
            found = f"{folder} has {counted(len(new), 'agent file')}"
            yield f"{found}. To make modes of such files, run: agent-modes import {folder}"


def are_at(path: str) -> bool:
    return os.path.isdir(path) or path.lower().endswith(".md")


def read_agent_files(path: str) -> Incoming:
    """Read one file, or a folder. In a folder, a file that cannot be read is left out. Raises OSError."""
    entries: dict[str, dict[str, Any]] = {}
    losses = Losses()
    paths = _in_folder(path) if os.path.isdir(path) else [path]
    for each in paths:
        try:
            entry, lost = _entry(each, taken=entries)
        except Refusal as refusal:
            losses.add([f"{one_line(each, 500)} is left out: {refusal}"])
        else:
            entries[entry["slug"]] = entry
            losses.add(lost, entry["slug"])
    if not entries:
        why = " ".join(losses.lines()) or f"{one_line(path, 500)} holds no agent file."
        raise Refusal("invalid-definition", f"Nothing was imported. {why}")
    return Incoming(list(entries.values()), losses.lines())


def _in_folder(folder: str) -> list[str]:
    """Return the agent files of a project, of a program's folder such as `.claude`, or of a folder of agents."""
    names = [*_FOLDERS, "agents", "agent"]
    if not _known_folder(os.path.join(folder, "_")):
        inner = [path for name in names for path in _markdown_under(os.path.join(folder, name))]
        if inner or is_root(folder):  # a project's other Markdown is no agent
            return [path for path in inner if _known_folder(path)] or inner
    return _markdown_under(folder)


def _markdown_under(folder: str) -> list[str]:
    paths = (path for path in files_under(folder) if os.path.basename(path).lower() != "readme.md")
    return [os.path.normpath(path) for path in paths if path.lower().endswith(".md")]


def _known_folder(path: str) -> str | None:
    """Return the nearest known folder above a file."""
    whole = with_slashes(os.path.abspath(path))
    nearest = max(_FOLDERS, key=lambda folder: whole.rfind(f"/{folder}/"))
    return nearest if f"/{nearest}/" in whole else None


def _entry(path: str, taken: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    content = disk.read(path, limits.FILE_BYTES)
    decoded = decode(content)
    if decoded.is_binary or len(content) > limits.FILE_BYTES:
        raise Refusal(
            "invalid-definition", f"it is not text, or is over {limits.FILE_BYTES // limits.MIB} MiB"
        )
    return entry_for(front_matter.split(decoded.text), path, taken, shared={})


def entry_for(
    file: AgentFile, path: str, taken: Collection[str], shared: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return an agent as a mode, with its losses. `shared` are the keys that hold for all its program's agents."""
    if file.keys.get("disable") or file.keys.get("disabled"):
        raise Refusal("invalid-definition", "it is disabled")
    draft = _draft(file, path, shared)
    grants = draft.as_keys()
    name = one_line(file.text("name")) or _stem(path)
    slug = _free_slug(name, path, taken, draft.losses)
    entry = {"slug": slug, "name": name, **_texts(file, name), **grants}
    rewriting.validated(entry)
    return entry, [*draft.losses, *_about_commands(grants)]


def _draft(file: AgentFile, path: str, shared: Mapping[str, Any]) -> Draft:
    if file.header is None:
        return Draft(losses=["With no front matter to say which tools it may use, the mode has none"])
    folder, guessed = _known_folder(path), tool_lists.best_vocabulary(file.keys)
    vocabulary = _FOLDERS[folder] if folder else guessed
    if vocabulary is None or permissions.is_its_form(file.keys):
        draft = permissions.draft_from(file.keys, known_as=[_stem(path), file.text("name")], shared=shared)
        tool_lists.disallow(draft, file.keys, guessed)
        granting = list(permissions.KEYS)
    else:
        draft = tool_lists.draft_from(file.keys, vocabulary)
        granting = tool_lists.keys_read(file.keys)
    other_keys.narrow(draft, file.keys, read=[*granting, *tool_lists.DISALLOWING])
    reminders.narrow(draft, file.header)
    return draft


def _texts(file: AgentFile, name: str) -> dict[str, Any]:
    description = file.text("description")
    role, rules = _role_and_rules(file.body)
    texts = {
        "description" if len(description) <= _SHORT_DESCRIPTION else "whenToUse": description,
        "roleDefinition": role or ("" if rules else description) or f"You are {name}.",
        "model": file.text("model").removeprefix("inherit"),
        "color": file.text("color"),
        "rulesFiles": [{"relativePath": "instructions.md", "content": f"{rules}\n"}] if rules else None,
    }
    return {key: text for key, text in texts.items() if text}


def _role_and_rules(prompt: str) -> tuple[str, str]:
    """Split a long prompt, so that a modes file stays short. Its first paragraph is the role, if that is short."""
    if len(prompt) <= _SHORT_PROMPT and prompt.count("\n") < _SHORT_PROMPT_LINES:
        return prompt, ""
    first, _, rest = prompt.partition("\n\n")
    is_role = first[0].isalpha() and len(first) <= _SHORT_PROMPT and first.count("\n") < 3
    return (first, rest.strip()) if is_role else ("", prompt)


def _stem(path: str) -> str:
    return re.sub(r"(?i)(\.agent|\.chatmode)?\.md$", "", os.path.basename(path))


def _free_slug(name: str, path: str, taken: Collection[str], losses: list[str]) -> str:
    """Make a slug of an agent's name or, if that is a title, of its file's."""
    source = name if re.fullmatch(r"[a-z0-9_-]+", name) else _stem(path)
    stem = "-".join(re.findall("[a-zA-Z0-9]+", anyascii(source))) or "imported"
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    slug = next(each for each in slugs if each not in taken and each not in PROTECTED)
    if slug != stem:
        losses.append(f"A built-in mode or another file has the slug {quoted(stem)}")
    elif slug in BUILTINS:
        losses.append("It replaces the built-in mode of that name")
    return slug


def _about_commands(grants: Mapping[str, Any]) -> Iterator[str]:
    """Here a mode's rights to read and to edit also bear on its commands."""
    mode = Mode.from_definition({"slug": "", "name": "", **grants})
    if EVERY_COMMAND in mode.deny.command:
        yield 'It has no shell, so deny.command is "*". Remove that for Codex, which reads files only by command'
    elif mode.allowed_commands is not None and mode.has_tool("read_file"):
        yield "Commands that only read are allowed as well as those listed"
    if mode.has_tool("execute_command") and (mode.file_regex or not mode.edits):
        yield "A command is denied if it evidently writes a file that the mode may not edit"
