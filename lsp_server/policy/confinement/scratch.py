"""The files and folders that tools fill as they work, which a confined command may write in any mode."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from lsp_server.agents import NAMES
from lsp_server.model.modes import Mode

DEVICES = tuple(
    f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
)

# In a project, these count only where Git ignores them.
_BUILT = re.compile(
    r"""\.(angular|astro|build|cache|dart_tool|docusaurus|gradle|hypothesis|next|nox|nuxt|nyc_output|output|svelte-kit
    |tmp|tox|turbo|vite|vite-temp|vitest)|\.[\w-]+[_-]cache|__pycache__|_build|build|cmake-build-.+|coverage|dist|htmlcov
    |obj|playwright-report|target|test-results|zig-out|.+\.egg-info""",
    re.VERBOSE,
)
_INSTALLED = re.compile(r"\.(bundle|eggs|pixi|venv)|deps|node_modules|site-packages|vendor|venv")
_CACHE_FILE = re.compile(
    r"""\.coverage(\..+)?|\.\w+cache|\.lock|coverage\.(out|xml)|junit\.xml|lcov\.info
    |.+\.(a|class|d|o|py[co]|so|tsbuildinfo)""",
    re.VERBOSE,
)

# Each with the variable that moves it. Programs that are on PATH, as in `~/go/bin`, are left out.
_AT_HOME = {
    ".cache": "XDG_CACHE_HOME",
    ".local/state": "XDG_STATE_HOME",
    ".bun/install/cache": "BUN_INSTALL_CACHE_DIR",
    ".cache/go-build": "GOCACHE",
    ".cache/pip": "PIP_CACHE_DIR",
    ".cache/uv": "UV_CACHE_DIR",
    ".npm": "npm_config_cache",
    ".rustup": "RUSTUP_HOME",
    "go/pkg/mod": "GOMODCACHE",
}
_MORE_AT_HOME = """.android .asdf/downloads .asdf/installs .bundle/cache .cabal/store .ccache .composer/cache .conan2/p
    .config/configstore .config/go/telemetry .dotnet .gem .hex .ivy2 .m2/repository .m2/wrapper .node-gyp .nuget
    .pnpm-store .pub-cache .sbt .stack .yarn/berry"""
_IN_FOLDERS = {
    (".gradle", "GRADLE_USER_HOME"): ".tmp android caches daemon jdks native notifications workers wrapper",
    (
        ".cargo",
        "CARGO_HOME",
    ): "git registry .global-cache .global-cache-journal .package-cache .package-cache-mutate",
    (
        ".local/share",
        "XDG_DATA_HOME",
    ): "hatch mise pdm pnpm/store pnpm/.tools uv/python uv/tools/.gitignore uv/tools/.lock virtualenv virtualenvs",
    ("go", "GOPATH"): "pkg",
}


def is_built(folder: str) -> bool:
    """Whether a folder's name says that it holds build output, or a cache."""
    return _BUILT.fullmatch(folder) is not None


def is_installed(folder: str) -> bool:
    return _INSTALLED.fullmatch(folder) is not None


def is_cache_file(name: str) -> bool:
    return _CACHE_FILE.fullmatch(name) is not None


def at_home(home: str, environment: Mapping[str, str]) -> list[str]:
    """Return the user's cache and state folders, and toolchains' own."""
    found = [f"{home}/{path}" for path in (*_AT_HOME, *_MORE_AT_HOME.split())]
    found += [environment[variable] for variable in _AT_HOME.values() if environment.get(variable)]
    for (usual, variable), names in _IN_FOLDERS.items():
        folder = environment.get(variable) or f"{home}/{usual}"
        found += [f"{folder}/{name}" for name in names.split()]
    return found


def is_an_agents(name: str) -> bool:
    """Whether an entry of a cache or state folder is an agent's. Some keep their plugins there."""
    return name.partition("-")[0] in NAMES


def granted(modes: Sequence[Mode], root: str, home: str) -> set[str]:
    """Return the files and folders that the option `scratch` grants. An untrusted mode grants none."""
    mode = modes[0]
    if not all(each.trusted and set(mode.scratch) <= set(each.scratch) for each in modes):
        return set()
    paths = (home + path[1:] if path.partition("/")[0] == "~" else path for path in mode.scratch)
    return {posixpath.normpath(posixpath.join(root, path)) for path in paths}
