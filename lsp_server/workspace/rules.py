"""Finding the rules files of a mode, where Roo Code keeps them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lsp_server.system.paths import below, with_slashes

_MAX_FILES = 1_000
_LITTER = re.compile(
    r"(?i)(\.(bak|cache|crdownload|db|dmp|dump|ds_store|lock|log|old|orig|part|pid|pyc|sw[op]|te?mp)|~)$"
)


def places_of(slug: str) -> list[str]:
    """Where a mode's rules may stand, relative to a project."""
    return [f".roo/rules-{slug}", f".roorules-{slug}", f".clinerules-{slug}"]


def places_in(base: str) -> list[str]:
    """List what stands where any mode's rules would, relative to `base`."""
    found: list[str] = []
    for folder in ("", ".roo"):
        with suppress(OSError):
            names = os.listdir(os.path.join(base, folder))
            found += (with_slashes(os.path.join(folder, name)) for name in names if "rules-" in name)
    return sorted(found)


def files_for(root: str, home: str, slug: str, *, with_agents_md: bool) -> list[str]:
    """List the files that instruct a mode, in Roo Code's order."""

    def in_folders(name: str) -> list[str]:
        own = in_project(root, files_under(os.path.join(root, ".roo", name)))
        return [*files_under(os.path.join(home, ".roo", name)), *own]

    def first_of(*names: str) -> list[str]:
        paths = [os.path.join(root, name) for name in names]
        return in_project(root, [path for path in paths if os.path.isfile(path)])[:1]

    # The older names count only where the folders hold nothing.
    found = in_folders(f"rules-{slug}") or first_of(f".roorules-{slug}", f".clinerules-{slug}")
    if with_agents_md:
        found += first_of("AGENTS.md", "AGENT.md") + first_of("AGENTS.local.md")
    found += in_folders("rules") or first_of(".roorules", ".clinerules")
    return list(dict.fromkeys(found))


def in_project(root: str, paths: Sequence[str]) -> list[str]:
    """Drop the paths that link out of a project. A cloned repository must not read other files to a model."""
    return [path for path in paths if below(os.path.realpath(path), root)]


def files_under(folder: str) -> list[str]:
    return sorted(_walk(folder), key=lambda path: (os.path.basename(path).lower(), path))


def _walk(folder: str) -> Iterator[str]:
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or len(seen) > _MAX_FILES:
            folders.clear()
            continue
        seen.add(real)
        yield from (os.path.join(parent, name) for name in names[:_MAX_FILES] if not _LITTER.search(name))
