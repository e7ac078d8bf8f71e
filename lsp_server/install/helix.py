"""Helix, which has no plugins: the server is added to each language that the user works in."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache, partial

from lsp_server.agents import HELIX_FOLDERS
from lsp_server.install import entries
from lsp_server.install.plan import ConfigFile, Setup
from lsp_server.install.toml_config import Statement, Table, TomlConfig, toml_file
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.system import programs
from lsp_server.system.ourselves import own_command

_NAME, _SERVERS = "agent-modes", "language-servers"
_OUR_SERVER = ("language-server", _NAME)
_MARK = "# agent-modes"  # ends a `[[language]]` header, or a list of servers, that we added
_HIGHLIGHTS = "; inherits: yaml\n"

_MODES_LANGUAGE = {
    "name": "roomodes",
    "scope": "source.roomodes",
    "grammar": "yaml",
    "file-types": [{"glob": name} for name in (*PROJECT_FILES, *GLOBAL_FILES)],
    "comment-token": "#",
    "indent": {"tab-width": 2, "unit": "  "},
    _SERVERS: [_NAME],
}

# The languages that are set up unless others are named, with Helix 25.07's own servers for each.
# A list in the user's file replaces Helix's, so ours must repeat them. An installed Helix is asked first.
DEFAULT_SERVERS = {
    "bash": ["bash-language-server"],
    "c": ["clangd"],
    "cpp": ["clangd"],
    "go": ["gopls", "golangci-lint-lsp"],
    "java": ["jdtls"],
    "javascript": ["typescript-language-server"],
    "jsx": ["typescript-language-server"],
    "lua": ["lua-language-server"],
    "markdown": ["marksman", "markdown-oxide"],
    "python": ["ty", "ruff", "jedi", "pylsp"],
    "ruby": ["ruby-lsp", "solargraph"],
    "rust": ["rust-analyzer"],
    "toml": ["taplo", "tombi"],
    "tsx": ["typescript-language-server"],
    "typescript": ["typescript-language-server"],
}


def config_folder(home: str) -> str:
    usual, on_windows = HELIX_FOLDERS
    return os.path.normpath((on_windows if os.name == "nt" else usual).path(home, os.environ))


def setup(home: str, languages: Sequence[str]) -> Setup:
    folder = config_folder(home)
    add = partial(_add, languages=languages or list(DEFAULT_SERVERS))
    highlights = ConfigFile(
        os.path.join(folder, "runtime", "queries", "roomodes", "highlights.scm"),
        add=lambda text: text or _HIGHLIGHTS,
        remove=lambda text: "" if text == _HIGHLIGHTS else text,
    )
    files = [toml_file(os.path.join(folder, "languages.toml"), add=add, remove=_remove), highlights]
    return Setup(files, ["Restart Helix. The mode is then under Space, a (code actions)."])


def _add(config: TomlConfig, languages: Sequence[str]) -> None:
    server = entries.server_command([*own_command(), "serve"])
    config.update(_OUR_SERVER, entries.keys_to_set(config.get(_OUR_SERVER) or {}, server, {}))
    tables = {table.get("name"): table for table in _languages(config)}
    modes_language = str(_MODES_LANGUAGE["name"])
    if modes_language not in tables:
        tables[modes_language] = config.add_table("[[language]]", _MODES_LANGUAGE, _MARK)
    for name in sorted({modes_language, *languages}):
        table = tables.get(name) or config.add_table("[[language]]", {"name": name}, _MARK)
        listed = table.statement(_SERVERS)
        if listed is None:
            config.put(table, _SERVERS, [*_servers_to_keep(name, table), _NAME], _MARK)
        elif isinstance(listed.value, list) and _NAME not in map(_server_name, listed.value):
            with listed.editing() as keys:
                keys[_SERVERS].append(_NAME)


def _remove(config: TomlConfig) -> None:
    config.remove(_OUR_SERVER)
    for table in _languages(config):
        listed = table.statement(_SERVERS)
        if (
            listed is None
            or not isinstance(listed.value, list)
            or _NAME not in map(_server_name, listed.value)
        ):
            continue
        if {each.key[0]: each.value for each in table.body if each.key} == _MODES_LANGUAGE:
            config.remove_table(table)
            continue
        with listed.editing() as keys:
            del keys[_SERVERS][list(map(_server_name, listed.value)).index(_NAME)]
        if _is_marked(listed) and _is_default(str(table.get("name")), listed.value):
            table.body.remove(listed)
        if _is_marked(table.header) and _holds_only_its_name(config, table):
            config.remove_table(table)


def _languages(config: TomlConfig) -> list[Table]:
    return [table for table in config.tables if table.header.key == ("language",)]


def _server_name(item: object) -> object:
    """Return a server's name. It is listed by that name, or as a table."""
    return item.get("name") if isinstance(item, dict) else item


def _is_marked(statement: Statement) -> bool:
    return statement.text.rstrip().endswith(_MARK)


def _is_default(language: str, servers: list[object]) -> bool:
    """Whether a list holds nothing of the user's own."""
    return not servers or servers in (DEFAULT_SERVERS.get(language), _servers_in_helix(language))


def _holds_only_its_name(config: TomlConfig, table: Table) -> bool:
    for later in config.tables[config.tables.index(table) + 1 :]:
        if later.header.key == ("language",):
            break
        if later.header.key[0] == "language":  # such as `[language.auto-pairs]`
            return False
    return [each.key for each in table.body if each.key] == [("name",)]


def _servers_to_keep(language: str, table: Table) -> list[str]:
    """Return the servers that Helix starts for a language whose table lists none."""
    servers = _servers_in_helix(language)
    if servers is not None:
        return servers
    if language in DEFAULT_SERVERS:
        return DEFAULT_SERVERS[language]
    if table.statement("file-types"):  # the user has defined the language
        return []
    message = (
        f"Helix's own servers for {quoted(language)} are not known. Is that its name, and is hx on PATH?"
    )
    raise Refusal("file-broken", message)


@cache
def _servers_in_helix(language: str) -> list[str] | None:
    """Ask the installed Helix, if there is one, for a language's own servers."""
    program = programs.find("hx") or programs.find("helix")
    if program is None:
        return None
    # With no project and no user's folder, only Helix's own configuration counts.
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"XDG_CONFIG_HOME": empty, "APPDATA": empty}
        command = [program, "--health", language]
        health = subprocess.run(command, capture_output=True, cwd=os.sep, env=environment, check=False)
    report = re.sub(r"\x1b\[[\d;]*m", "", health.stdout.decode(errors="replace"))
    listing = re.search(r"language servers:(.*?)^\S", report, re.DOTALL | re.MULTILINE)
    return re.findall(r"[✓✘] ([\w.-]+):", listing[1]) if listing else None
