"""Finding the rules files of a mode, where Roo Code and Kilo Code keep them."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lsp_server.system.paths import below, with_slashes

FOLDERS = (".roo", ".kilocode")

_MAX_FILES = 1_000
_LITTER = re.compile(
    r"(?i)(\.(bak|cache|crdownload|db|dmp|dump|ds_store|lock|log|old|orig|part|pid|pyc|sw[op]|te?mp)|~)$"
)


def places_of(slug: str) -> list[str]:
    """Return where a mode's rules may stand, relative to a project."""
    return [*(f"{folder}/rules-{slug}" for folder in FOLDERS), f".roorules-{slug}", f".clinerules-{slug}"]


def places_in(base: str) -> list[str]:
    """List what stands where any mode's rules would, relative to `base`."""
    found: list[str] = []
    for folder in ("", *FOLDERS):
        with suppress(OSError):
            names = os.listdir(os.path.join(base, folder))
            found += (with_slashes(os.path.join(folder, name)) for name in names if "rules-" in name)
    return sorted(found)


def files_for(root: str, home: str, slugs: Sequence[str], *, with_agents_md: bool) -> list[str]:
    """List the files that instruct a mode and its ancestors, in Roo Code's order."""
    found = []
    for slug in slugs:  # an older name counts only if the folders are empty
        found += _in_folders(root, home, f"rules-{slug}") or older_file_of(root, slug)
    if with_agents_md:
        found += _first_of(root, "AGENTS.md", "AGENT.md") + _first_of(root, "AGENTS.local.md")
    return list(dict.fromkeys(found + shared_files(root, home)))


def shared_files(root: str, home: str) -> list[str]:
    """List the rules files that instruct every mode."""
    return _in_folders(root, home, "rules") or _first_of(root, ".roorules", ".clinerules")


def older_file_of(root: str, slug: str) -> list[str]:
    return _first_of(root, f".roorules-{slug}", f".clinerules-{slug}")


def named_files(base: str, name: str) -> dict[str, str]:
    """Return the files of a rules folder, Roo Code's and then Kilo Code's, each by its name in that folder.

    Teams that use both keep copies, which count once.
    """
    found: dict[str, str] = {}
    for program in FOLDERS:
        folder = os.path.join(base, program, name)
        for path in files_under(folder):
            inner = with_slashes(os.path.relpath(path, folder))
            if inner not in found:
                found[inner] = path
            elif not are_copies(found[inner], path):
                found[f"{program[1:]}/{inner}"] = path
    return found


def are_copies(first: str, second: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(first, second, shallow=False)
    return False


def _in_folders(root: str, home: str, name: str) -> list[str]:
    return [*named_files(home, name).values(), *in_project(root, list(named_files(root, name).values()))]


def _first_of(root: str, *names: str) -> list[str]:
    paths = [os.path.join(root, name) for name in names]
    return in_project(root, [path for path in paths if os.path.isfile(path)])[:1]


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
