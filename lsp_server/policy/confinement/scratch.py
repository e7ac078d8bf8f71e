"""The folders that tools fill as they work, which a confined command may write in any mode."""

import posixpath
from collections.abc import Iterator, Sequence

from lsp_server.model.modes import Mode
from lsp_server.policy.tree import EMPTY, Tree

DEVICES = tuple(
    f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
)

# In a project, these count wherever they exist and Git ignores them.
_IN_PROJECT = frozenset(
    """.angular .build .cache .dart_tool .gradle .hypothesis .mypy_cache .next .nox .nuxt .nyc_output .parcel-cache
    .pytest_cache .ruff_cache .svelte-kit .tox .turbo .zig-cache __pycache__ _build build coverage dist htmlcov obj out
    playwright-report target test-results tmp""".split()  # noqa: SIM905
)
# What a package has installed is no scratch, whatever its folders are called.
_INSTALLED = frozenset({".git", "node_modules", "site-packages", "vendor"})

# Not all of `~/.cache`: shells and agents run code that they keep there.
_CACHES = "bazel ccache composer deno go-build node node-gyp pip pnpm pypoetry sccache typescript uv yarn zig"
_AT_HOME = (
    ".bun/install/cache .cargo/git .cargo/registry .gradle/caches .gradle/wrapper .m2/repository .npm go/pkg"
)

_OF_NODE = "node_modules/.cache node_modules/.tmp node_modules/.vite node_modules/.vite-temp"
# A confined command could not make these, so they are made for it: beside each file or folder of such a name.
_MADE_FOR = {
    "Cargo.toml": "target ~/.cargo/git ~/.cargo/registry",
    "build.gradle": "build .gradle",
    "build.gradle.kts": "build .gradle",
    "go.mod": "~/.cache/go-build ~/go/pkg",
    "node_modules": _OF_NODE,
    "package.json": "coverage ~/.npm",
    "pom.xml": "target ~/.m2/repository",
    "pyproject.toml": ".pytest_cache",
    "pytest.ini": ".pytest_cache",
    "tsconfig.json": "dist",
}


def in_project(root: str, tree: Tree) -> set[str]:
    """Return the usual scratch folders of a checkout, whether Git ignores them or not. Some may not exist yet."""
    found: set[str] = set()
    for folder in _own_folders(root, tree):
        found.update(f"{folder}/{name}" for name in _IN_PROJECT.intersection(tree[folder].folders))
        found.update(f"{folder}/{path}" for path in _made_in(folder, tree) if not path.startswith("~"))
    return found


def made_at_home(root: str, tree: Tree) -> set[str]:
    """Return the caches that a checkout's tools need, as paths that start with `~/`."""
    return {path for path in _made_in(root, tree) if path.startswith("~")}


def at_home() -> set[str]:
    return {*(f"~/.cache/{name}" for name in _CACHES.split()), *(f"~/{path}" for path in _AT_HOME.split())}


def granted(modes: Sequence[Mode], root: str, home: str) -> set[str]:
    """Return the folders that the option `scratch` grants. An untrusted mode grants none."""
    mode = modes[0]
    if not all(each.trusted and set(mode.scratch) <= set(each.scratch) for each in modes):
        return set()
    paths = (home + path[1:] if path.partition("/")[0] == "~" else path for path in mode.scratch)
    return {posixpath.normpath(posixpath.join(root, path)) for path in paths}


def _made_in(folder: str, tree: Tree) -> Iterator[str]:
    entries = tree.get(folder, EMPTY)
    for marker in _MADE_FOR.keys() & {*entries.files, *entries.folders}:
        yield from _MADE_FOR[marker].split()


def _own_folders(root: str, tree: Tree) -> Iterator[str]:
    """Yield a checkout's folders, without what is installed, scratch already, or another checkout."""
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        entries = tree.get(folder)
        if entries and (folder == root or not any(".git" in names for names in entries)):
            yield folder
            waiting += [f"{folder}/{name}" for name in set(entries.folders) - _INSTALLED - _IN_PROJECT]
