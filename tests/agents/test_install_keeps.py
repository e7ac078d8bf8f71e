"""`install` and `uninstall` change only our entry, where it stands."""

import json
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server import cli
from lsp_server.install.json_config import JsonConfig
from tests.support.payloads import payload, verdict
from tests.support.site import COMMAND, mode, modes_text
from tests.support.tools import unshare


@pytest.fixture
def codex(site):
    site.run("install", "codex")
    return site.home / ".codex/config.toml"


def our_server(path):
    return tomllib.loads(path.read_text())["mcp_servers"]["agent-modes"]


@pytest.mark.parametrize("added", ["enabled = true\n", '[mcp_servers.agent-modes.env]\nA = "1"\n'])
def test_what_the_user_adds_to_our_entry_stays_beside_ours(site, codex, added):
    codex.write_text(codex.read_text() + added)
    before = our_server(codex)
    site.run("install", "codex")
    assert our_server(codex) == before and "command" in before


def test_incomplete_entry_is_reported_and_repaired(site, codex):
    whole = our_server(codex)
    codex.write_text(re.sub(r"(?m)^(command|args) = .*\n", "", codex.read_text()) + "enabled = true\n")
    assert "Run: agent-modes install codex" in site.run("doctor").stdout
    site.run("install", "codex")
    assert our_server(codex) == whole | {"enabled": True}


def test_uninstall_needs_no_marker_and_takes_no_line_for_one(site):
    theirs = 'model = "a" # agent-modes\n'
    path = site.write(site.home / ".codex/config.toml", theirs)
    site.run("install", "codex")
    assert path.read_text().startswith(theirs)
    path.write_text(theirs + re.sub(" *#.*", "", path.read_text().removeprefix(theirs)))
    site.run("uninstall", "codex")
    # Without its comment, this setting might be the user's own.
    assert path.read_text().split() == f"{theirs} [features] daemon_auto_start = false".split()


@pytest.mark.posix
@pytest.mark.parametrize(("start", "end"), [("AGENT_MODES_SESSION=work ", ""), ("", " --session work")])
def test_hook_line_that_the_user_has_added_to_stays(site, start, end):
    path = site.home / ".gemini/settings.json"
    site.run("install", "gemini")
    path.write_text(re.sub(r'"(\S+ hook gemini --home [^ "]+)', rf'"{start}\1{end}', path.read_text()))
    theirs = path.read_text().count(start or end)
    site.run("install", "gemini")
    assert path.read_text().count(start or end) == theirs > 0


def test_numbers_keep_their_form(site):
    hooks = [{"hooks": [{"command": "audit", "timeout": 30}]}]
    server = {"command": "old", "timeout": 30}
    config = {"hooks": {"BeforeTool": hooks}, "mcpServers": {"agent-modes": server}}
    path = site.write(site.home / ".gemini/settings.json", json.dumps(config))
    site.run("install", "gemini")
    assert len(re.findall(r'"timeout": 30\b(?!\.)', path.read_text())) == 2


@pytest.mark.parametrize("pack", [modes_text(mode("a", ticket=1234567890123456789)), "yaml"])
def test_import_keeps_a_long_number(site, pack):
    if pack == "yaml":
        pack = "customModes: [{slug: a, name: A, roleDefinition: A, groups: [], ticket: 1234567890123456789}]"
    site.run("import", "-", input=pack)
    assert "ticket: 1234567890123456789\n" in site.modes_file.read_text()


@pytest.mark.posix
def test_symlinked_empty_file_stays(site):
    real = site.write(site.home / "dotfiles/gemini.json", "{}")
    link = site.home / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    site.run("install", "gemini")
    assert "agent-modes" in real.read_text()
    site.run("uninstall", "gemini")
    assert link.is_symlink() and real.read_text() == "{}"


@pytest.mark.posix
@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("locked", [".claude", ".claude.json"])
def test_read_only_place_changes_nothing(site, command, locked):
    files = [site.write(site.home / name, "{}") for name in (".claude/settings.json", ".claude.json")]
    if command == "uninstall":
        site.run("install", "claude")
    before = [path.read_text() for path in files]
    script = f"mount --bind -o ro {locked} {locked} && {COMMAND} {command} claude"
    options = {"cwd": site.home, "env": site.environment, "capture_output": True, "text": True}
    result = subprocess.run([*unshare("-rm"), "sh", "-c", script], **options)
    assert result.returncode == 1 and result.stderr.startswith(f"agent-modes: {site.home}")
    assert [path.read_text() for path in files] == before


@pytest.mark.posix
def test_hook_started_without_the_users_variables_uses_their_store(site):
    del site.environment["AGENT_MODES_HOME"]
    bare = dict(site.environment)
    site.environment["XDG_STATE_HOME"] = str(site.base / "moved")
    site.run("switch", "chat")
    site.run("install", "gemini")
    [group] = json.loads((site.home / ".gemini/settings.json").read_text())["hooks"]["BeforeTool"]
    sent = payload(site, "gemini", "write_file", {"file_path": "a.py"})
    reply = subprocess.check_output(group["hooks"][0]["command"], shell=True, env=bare, input=sent, text=True)
    assert verdict(reply, "gemini") == "deny"


_SPACES = st.sampled_from(["", " ", "\n", "\n  ", "\r\n\t", " // a note\n", ' /* "x": {}, */ '])
_SCALARS = st.sampled_from(
    ["30", "1.50", "1e3", "1234567890123456789", "null", '"é // \\u00e9"', "[]", "{ }"]
)


@st.composite
def _container(draw, brackets, members):
    members = draw(members)
    trailing = draw(st.sampled_from(["", ","])) if members else ""
    body = ",".join(draw(_SPACES) + member + draw(_SPACES) for member in members)
    return f"{brackets[0]}{body}{trailing}{draw(_SPACES)}{brackets[1]}"


def _object(**values):
    keys = st.fixed_dictionaries({}, optional=values)
    members = keys.map(lambda found: [f'"{key}": {value}' for key, value in found.items()])
    return _container("{}", members.flatmap(st.permutations))


def _array(items):
    return _container("[]", st.lists(items, max_size=2))


_THEIR_HOOK = _object(command=st.just('"audit"'), timeout=_SCALARS)
_THEIR_HOOKS = _array(_THEIR_HOOK | _object(matcher=st.just('"Bash"'), hooks=_array(_THEIR_HOOK)))
_JSON = st.just("") | st.tuples(
    _SPACES,
    _object(
        hooks=_object(PreToolUse=_THEIR_HOOKS, BeforeTool=_THEIR_HOOKS, preToolUse=_THEIR_HOOKS),
        mcpServers=_object(db=_THEIR_HOOK),
        mcp=_object(db=_THEIR_HOOK),
        permissions=_object(allow=_array(st.just('"Bash(ls)"'))),
        version=st.just("1"),
        other=_SCALARS,
    ),
    _SPACES,
).map("".join)
_TOML_PARTS = [
    "# A note\n",
    "\n",
    "[profiles.a]\nsize = 1_000 # agent-modes\n",
    "[mcp_servers.db]\nargs = [\n  'a', # one\n]\n",
    "[mcp_servers]\n",
    '[notes]\ntext = """\n[mcp_servers.agent-modes]\n"""\n',
    '[[language]]\nname = "python"\nlanguage-servers = ["pyright"] # mine\n',
    '[[language]]\nname = "rust"\n\n[language.auto-pairs]\n"(" = ")"\n',
    '[[language]]\nname = "go"\nlanguage-servers = [\n  "gopls",\n]\n',
    '[language-server.pyright]\ncommand = "pyright"\n',
]
_TOML = st.builds(
    lambda parts, line_end, ending: "".join(parts).removesuffix(ending).replace("\n", line_end),
    st.lists(st.sampled_from(_TOML_PARTS), unique=True),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n"]),
)
_FILES = {
    "claude": [".claude/settings.json", ".claude.json"],
    "codex": [".codex/hooks.json", ".codex/config.toml"],
    "cursor": [".cursor/hooks.json", ".cursor/mcp.json"],
    "gemini": [".gemini/settings.json"],
    "helix": [".config/helix/languages.toml"],
    "opencode": [".config/opencode/opencode.json"],
    "vscode": [".copilot/hooks/agent-modes.json"],
}


def comments(text):
    return re.findall(r"// a note(?=\r?\n)|/\* .*? \*/", text)


@given(text=_JSON.filter(bool), data=st.data())
def test_json_edit_keeps_comments_and_other_members(text, data):
    config = JsonConfig(text)
    before = config.get()
    config.put(["ours"], {"a": [1]})
    assert config.get() == before | {"ours": {"a": [1]}} and comments(config.text) == comments(text)

    scalars = [key for key in ("version", "other") if key in before]
    for key in data.draw(st.permutations(["ours", *scalars])):
        config.remove([key])
    assert config.get() == {key: value for key, value in before.items() if key not in scalars}
    assert comments(config.text) == comments(text)


@given(name=st.sampled_from(sorted(_FILES)), data=st.data())
def test_install_twice_and_uninstall_return_any_configuration_to_its_bytes(site, name, data):
    with tempfile.TemporaryDirectory(dir=site.base) as folder, pytest.MonkeyPatch.context() as patch:
        home = Path(folder)
        for variable in ("XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
            patch.delenv(variable, raising=False)
        for variable, value in {"HOME": home, "USERPROFILE": home, "APPDATA": home / ".config"}.items():
            patch.setenv(variable, str(value))

        def run(command):
            patch.setattr("sys.argv", ["agent-modes", command, name])
            assert cli.main() == 0
            return files()

        def files():
            return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

        for file in _FILES[name]:
            text = data.draw(st.none() | (_TOML if file.endswith(".toml") else _JSON))
            if text is not None:
                site.write(home / file, data.draw(st.sampled_from(["", "\ufeff"])) + text)
        before, installed = files(), run("install")
        assert all(b"agent-modes" in installed[home / file] for file in _FILES[name])
        assert run("install") == installed
        assert run("uninstall") == before


@pytest.mark.parametrize(
    ("agent", "name", "history"),
    [
        ("claude", ".claude.json", lambda: json.dumps({"history": ["x" * 1_000] * 9_000}, indent=2)),
        ("claude", ".claude.json", lambda: json.dumps({"seen": [1] * 600_000})),
        ("codex", ".codex/config.toml", lambda: f"# {'x' * 9_000_000}\n"),
    ],
    ids=["many bytes", "many values", "TOML"],
)
def test_large_file_of_an_agent_is_edited_like_any_other(site, agent, name, history):
    path = site.write(site.home / name, history())
    assert site.run("install", agent).returncode == 0 and "agent-modes" in path.read_text()
    assert {"name": agent, "standing": "connected"} in site.json("install", "--list")["agents"]
    assert f"{agent} has not called the hook since it was installed" in site.run("doctor").stdout
    assert site.run("uninstall", agent).returncode == 0
    is_restored = path.read_text() == history()  # pytest would take minutes to show a difference
    assert is_restored
