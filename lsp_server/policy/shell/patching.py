"""Patches that are sent through the shell, as Codex does with `apply_patch <<'EOF'`."""

from lsp_server.policy.arguments import patched_paths
from lsp_server.policy.shell.folders import joined, with_folders
from lsp_server.policy.shell.script import Script, Step

_PROGRAMS = ("apply_patch", "applypatch")


def patches(script: Script) -> tuple[list[tuple[str, ...]], bool]:
    """Return the paths of each patch, or none where they are unknown, and whether the script does nothing else."""
    found = []
    for step, folders in with_folders(script.steps):
        if step.program in _PROGRAMS:
            texts = [*step.arguments, *step.command.documents]
            is_known = None not in folders and not step.command.reads and all(text.literal for text in texts)
            paths = [path for text in texts for path in patched_paths(text.text)] if is_known else []
            found.append(tuple(joined(folder, path) for folder in folders for path in paths))
    return found, bool(found) and all(map(_serves_a_patch, script.steps))


def _serves_a_patch(step: Step) -> bool:
    is_part = step.wrapper or step.program in ("", "cd", *_PROGRAMS)
    return is_part and step.resolved and step.is_standard and not step.command.writes
