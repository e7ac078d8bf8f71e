"""Finding where a script runs `agent-modes` itself."""

import re

from lsp_server.policy.shell.programs.toolchains import project_folders
from lsp_server.policy.shell.script import Script, Step, bare_name

_HARMLESS = frozenset(
    {"list", "status", "tools", "instructions", "can", "request-switch", "approvals", "check", "log"}
    | {"agents", "changes", "sessions", "doctor", "verify", "completion", "-h", "--help", "--version"}
)
_STATE_CHANGE = (
    r"(?i:agent-modes|lsp_server)[\w.@=]{0,20}[\s'\",]{1,20}"
    r"(?:switch|approve|reject|trust|auto-run|keybinding|serve|watch|install|uninstall|hook|mcp|run"
    r"|exec|rejoin|allow|accept|undo|keep|init|import|export|delete|check\b[^;&|\n]{0,200}--fix)\b"
)
_IMPORT = r"\b(from|import) +lsp_server\b"
_OURSELVES = r"agent-modes|lsp_server(\.(cli|__main__))?"

# Their arguments are text, and are never run.
_QUOTERS = frozenset({"echo", "printf", "grep", "rg", "git", "gh"})


def changes_modes(script: Script) -> str | None:
    """Return the step that runs `agent-modes` to change state, if any does, also through a runner such as `uvx`."""
    for step in script.all_steps:
        if re.fullmatch(_OURSELVES, bare_name(step.program)) and not (
            _changes_nothing(step) or (step.is_confiner and step.resolved)
        ):
            return step.text
    return None


def may_change_modes(script: Script) -> str | None:
    """Return the text that looks as if it does, such as part of an inline script."""
    texts = [script.text] if not (script.parsed and all(step.resolved for step in script.steps)) else []
    for step in script.steps:
        if not (
            step.wrapper or step.program in _QUOTERS or step.is_confiner or is_harmless_use_of_ours(step)
        ):
            folders = project_folders(bare_name(step.program), step.arguments)  # a clone has our name too
            words = [
                word.text for word in (*step.command.assignments, *step.command.words) if word not in folders
            ]
            texts += [" ".join(words), *(document.text for document in step.instructions)]
    found = re.search(f"{_STATE_CHANGE}|{_IMPORT}", "\0".join(texts))
    return found[0] if found else None


def is_harmless_use_of_ours(step: Step) -> bool:
    return step.program in ("agent-modes", "agent-modes.exe") and _changes_nothing(step)


def _changes_nothing(step: Step) -> bool:
    texts = [word.text for word in step.arguments]
    if not texts or texts[1:] in (["-h"], ["--help"]):
        return True
    fixes = texts[0] == "check" and any(word.dynamic or word.text == "--fix" for word in step.arguments)
    return texts[0] in _HARMLESS and not fixes
