import fnmatch
import json
import re
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.mode_files.globs import globs
from tests.agents.drivers import Opencode
from tests.support.site import commit_all, edit, mode, modes_text

RULES = {"a.md": "One\r\n“two”\n", "deep/b.md": "  indented\n\n", "empty.md": ""}


def pack(site, *modes):
    return site.write(site.base / "pack.yaml", modes_text(*modes))


def test_init_gives_a_clean_file_and_never_replaces_one(site):
    assert [
        site.run("init").returncode,
        site.run("check", "--strict").returncode,
        site.run("init").returncode,
    ] == [0, 0, 1]
    site.write(site.state / "custom_modes.yaml", "# None yet\n")
    assert site.run("delete", "reviewer").returncode == 0 and "reviewer" not in site.modes_file.read_text()


def test_round_trip(site):
    site.project_modes(mode("a", "read", edit("^x"), team={"size": 3}, description="It’s — so"), mode("b"))
    for name, content in RULES.items():
        site.write(f".roo/rules-a/{name}", content)
    exported = site.run("export", text=False).stdout
    site.modes_file.unlink()
    assert site.run("import", "-", "--scope", "global", input=exported, text=False).returncode == 0
    assert {name: (site.home / ".roo/rules-a" / name).read_bytes().decode() for name in RULES} == RULES
    assert site.run("export", text=False).stdout == exported and b"size: 3\n" in exported
    assert (
        json.loads(site.run("import", "-", "--scope", "global", "--json", input=exported, text=False).stdout)[
            "changed"
        ]
        == []
    )


def test_conflicts(site):
    before = site.project_modes(mode("a", "read")).read_text()
    file = pack(site, mode("a", "edit"), mode("b", rulesFiles=[{"relativePath": "x.md", "content": "x"}]))
    result = site.run("import", file)
    assert result.returncode == 1 and "differ: a." in result.stderr
    assert '+        "edit"' in site.run("import", file, "--overwrite", "--dry-run").stdout
    assert site.modes_file.read_text() == before and not (site.root / ".roo").exists()
    assert site.json("import", file, "--skip-existing")["imported"] == ["b"] and site.mode("a").group("read")
    assert site.run("import", file, "--overwrite").returncode == 0 and site.mode("a").group("edit")


@pytest.mark.parametrize(
    "name",
    [
        "../x.md",
        "/tmp/x.md",
        "a/../../x.md",
        "..\\x.md",
        "C:x.md",
        "",
        ".",
        pytest.param("link/x.md", marks=pytest.mark.posix),
        "a\0",
        1,
    ],
)
def test_rules_file_never_leaves_its_folder(site, name):
    site.write(".roo/rules-a/kept.md", "").with_name("link").symlink_to(site.home)
    files = [{"relativePath": "fine.md", "content": "x"}, {"relativePath": name, "content": "x"}]
    result = site.run("import", pack(site, mode("a", rulesFiles=files)))
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert not site.modes_file.exists() and [path.name for path in site.base.rglob("*.md")] == ["kept.md"]


def header(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


@pytest.mark.parametrize(
    ("target", "file", "narrow", "wide"),
    [
        ("claude", ".claude/agents/a.md", "Read", {"Edit", "Bash"}),
        ("vscode", ".github/agents/a.agent.md", "read", {"edit", "execute"}),
    ],
)
def test_limit_that_cannot_be_expressed_withholds_the_tool(site, target, file, narrow, wide):
    def tools(name=file):
        return set(re.findall(r"\w+", str(header(site.root / name)["tools"])))

    site.project_modes(mode("a", "read", edit("^x"), ["command", {"deniedCommands": ["rm"]}]), mode("b"))
    said = site.run("export", "--to", target).stdout
    assert "only files matching ^x" in said and 'never "rm"' in said
    assert narrow in tools() and not wide & tools() and len(tools(file.replace("/a.", "/b."))) == 1
    assert site.run("export", "--to", target, "--allow-wider").returncode == 1
    site.run("export", "--to", target, "--allow-wider", "--overwrite")
    assert wide <= tools()


PIECES = [
    "a",
    "b",
    "/",
    r"\.",
    ".",
    ".*",
    ".+",
    "a?",
    "(a|b)",
    "(a|^b)?",
    "[ab]",
    "a+",
    "|",
    "^",
    "$",
    r"\w",
    r"\*",
]


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join),
    st.lists(st.text("ab/.*", min_size=1, max_size=4), min_size=20),
)
def test_wildcards_are_never_wider_than_the_pattern(pattern, paths):
    found, is_exact = globs(pattern)
    for path in paths:
        by_glob, by_pattern = (
            any(fnmatch.fnmatchcase(path, glob) for glob in found),
            bool(re.search(pattern, path)),
        )
        assert by_glob == by_pattern if is_exact else by_glob <= by_pattern


def test_real_opencode_lists_an_exported_agent_and_keeps_to_its_limits(site):
    lists = {"allowedCommands": ["git", "touch"], "deniedCommands": ["git tag"]}
    site.global_modes(
        mode("docs", "read", edit(r"^docs/.*\.mdx?$"), autoRun=True), mode("ops", ["command", lists])
    )
    site.run("export", "--to", "opencode")
    commit_all(site.root)
    opencode = Opencode(site)
    opencode.script()
    listing = subprocess.check_output(
        opencode.isolated("agent", "list"),
        cwd=site.root,
        env=opencode.environment,
        stdin=subprocess.DEVNULL,
        text=True,
    )
    rules = {
        name: json.loads(text)
        for name, text in re.findall(r"^(\w+) \(primary\)\n(.*?^\s*\])", listing, re.DOTALL | re.MULTILINE)
    }
    assert {"permission": "edit", "pattern": "docs/*.mdx", "action": "ask"} in rules["docs"]
    assert {"permission": "bash", "pattern": "*git*tag *", "action": "deny"} in rules["ops"]
    opencode.arguments = ("run", "--agent", "docs", "--auto", "Go")  # says yes wherever it would ask
    writes = [opencode.write(name, "x") for name in ("a.md", "docs/a.py", "docs/a.md")]
    opencode.run(*writes, opencode.shell("touch b"))
    assert [name for name in ("a.md", "docs/a.py", "docs/a.md", "b") if (site.root / name).exists()] == [
        "docs/a.md"
    ]


def test_real_opencode_keeps_its_own_guards_under_an_exported_agent(site):
    site.global_modes(mode("reader", "read"))
    site.run("export", "--to", "opencode")
    for name in ("open.txt", "private.txt", ".env"):
        site.write(name, f"inside {name}")
    commit_all(site.root)
    opencode = Opencode(site)
    opencode.configure(permission={"read": {"*private.txt": "deny"}})
    opencode.arguments = ("run", "--agent", "reader", "Go")
    opencode.run(*map(opencode.read, ("open.txt", "private.txt", ".env")))
    told = json.dumps(opencode.requests())
    assert re.findall(r"inside ([\w.]+)", told).count("open.txt") == len(re.findall(r": inside ", told)) > 0
