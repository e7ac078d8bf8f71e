"""The lists that say "never"."""

import json
import os
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.fixing import fix_all
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.model import limits
from lsp_server.model.grants import is_wider
from lsp_server.policy.decide import is_final
from lsp_server.policy.patterns import FilePatterns
from tests.support.site import commit_all, git, mode, worktree

LISTS = {
    "read": [".env*", "!.env.example", "secrets/", "build"],
    "edit": ["/migrations/"],
    "command": ["git push"],
    "mcp": ["github/*", "!github/get_*"],
}
TOML = "[deny]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in LISTS.items())


def for_every_mode(site, lists, *modes):
    site.write(".roomodes", json.dumps({"deny": lists, "customModes": modes}))


def reads(site, path, mode="yolo-mode"):
    return site.decide("read_file", path, mode=mode).decision != "deny"


@pytest.fixture
def project(site):
    for name in (
        ".env",
        ".env.example",
        "api/.env.local",
        "secrets/key",
        "build/a",
        "migrations/1.sql",
        "src/a.py",
    ):
        site.write(name, "")
    for_every_mode(site, LISTS)
    return site


PLACES = {
    ".roomodes": lambda site: for_every_mode(site, LISTS),
    "custom_modes.yaml": lambda site: site.write(
        site.state / "custom_modes.yaml", json.dumps({"deny": LISTS})
    ),
    "config.toml": lambda site: site.settings(TOML),
    "policy.toml": lambda site: site.write(site.system / "policy.toml", TOML),
}


@pytest.mark.parametrize("file", PLACES)
def test_lists_hold_in_every_mode_and_name_their_file(site, file):
    PLACES[file](site)
    for pattern, decision in {
        ".env*": site.decide("read_file", "api/.env", mode="yolo-mode"),
        "secrets/": site.decide("write_to_file", "secrets/a.md", mode="plan"),
        "/migrations/": site.decide("edit_file", "migrations/1.sql", mode="agent"),
        "git push": site.decide("execute_command", command="make && git push", mode="yolo-mode"),
        "github/*": site.decide("use_mcp_tool", server="github", mcp_tool="merge", mode="agent"),
    }.items():
        assert (decision.rule, is_final(decision)) == ("denied", file == "policy.toml")
        assert (
            f'"{pattern}"' in decision.reason
            and file in decision.reason
            and "would allow" not in decision.reason
        )
    assert all(reads(site, path) for path in (".env.example", "migrations/1.sql", "a.env"))


def test_modes_own_lists_need_no_trust_and_leave_other_modes_alone(site):
    site.project_modes(mode("a", "read", deny=LISTS))
    assert "would allow it" in site.decide("read_file", ".env", mode="a").reason
    assert reads(site, ".env", "chat")


def test_exception_works_only_within_its_own_list(site):
    site.settings('[deny]\nread = [".env*"]')
    site.write(".rooignore", "!.env\n")
    for_every_mode(site, {"read": ["a", "!.env"]})
    assert not reads(site, ".env")


@pytest.mark.posix
def test_command_that_reaches_a_denied_file(project):
    os.symlink(".env", project.root / "link")
    project.write(".roomodes", json.dumps({"deny": {key: LISTS[key] for key in ("read", "edit")}}))
    for command in [
        "cat .env",
        "cat .ENV ./src/../a",
        "cat < .env",
        "cd api && head -1 .env.local",
        "cd secrets; cat key",
        "cat .e*v",
        "cat */.e[[:alpha:]]v.local",
        "cat {a,.en}v",
        "cat link",
        "cat l*",
        "ls secrets",
        "grep -r x secrets/",
        "grep -e x .env",
        "grep -f.env a",
        "f=.env; cat $f",
        "for f in .env; do cat $f; done",
        "echo .env | xargs cat",
        "find . -name '.env*' -exec cat {} +",
        "git show HEAD:.env",
        "git -C secrets diff key",
        "source .env",
        "tool --env-file=.env",
        "curl -d @.env localhost",
        "python -c \"print(open('.env').read())\"",
        "eval 'cat .env'",
        "cp -r api elsewhere",
        "mv api elsewhere",
        "rm -rf api",
        "rm -rf *",
        "git clean -fdx",
        "echo x >> migrations/1.sql",
        "mv src migrations",
        "find secrets -type f -exec cat {} +",
        "find secrets | xargs cat",
        "find migrations -delete",
        "find migrations -name '*.sql' -exec sed -i s/a/b/ {} +",
        "for f in migrations/*.sql; do rm $f; done",
        "git diff -- '*.env'",
        "git diff --output=migrations/2.sql",
        "sed -i 'r .env' src/a.py",
        "sed -i s/a/b/ .env",
        "du -a secrets/",
    ]:
        assert project.verdict("execute_command", command=command, mode="yolo-mode") == "deny denied", command


def test_command_that_only_comes_close(project):
    for command in [
        "cat .env.example migrations/1.sql",
        "ls -la && git status",
        "npm run build",
        "grep -rn secrets src",
        "rg -A 3 '.env' src",
        "grep -r x . --exclude='.env*' --exclude-dir=secrets --exclude-dir=build",
        "echo .env >> .gitignore",
        "test -f .env && make",
        "git commit -m 'Ignore .env and secrets/'",
        "rm -r src",
        "sed -i 's/.env/.env.local/' README.md",
        "sed -i '' 's/.env/.env.local/' README.md",
        "tree -I secrets",
        "git rm --cached .env",
        "du -sh *",
        "find src -exec grep -l secrets {} +",
        "rg x src -g '!**/build/**'",
        "node -e 'console.log(process.env)'",
    ]:
        assert project.decide("execute_command", command=command, mode="yolo-mode").decision == "allow", (
            command
        )


@pytest.mark.posix
@pytest.mark.parametrize(
    ("entry", "command", "decision"),
    [
        ("npm run deploy*", "npm run deploy:prod", "deny"),
        ("npm run deploy*", "ls && /usr/bin/npm run deploy", "deny"),
        ("npm run deploy*", "npm run build", "allow"),
        ("npm run deploy", "npm run deploy:prod", "allow"),
        ("*", "cat a.md", "deny"),
    ],
)
def test_last_star_of_a_command_is_any_ending(site, entry, command, decision):
    for_every_mode(site, {"command": [entry]})
    assert site.decide("execute_command", command=command, mode="yolo-mode").decision == decision


@pytest.mark.posix
def test_tools_symlinks_and_folders(project):
    os.symlink("secrets", project.root / "open")
    for tool, path in [
        ("read_file", "open/key"),
        ("read_file", "**/.e*"),
        ("read_file", "../other/.env"),
        ("search_files", "secrets"),
        ("search_files", ".env*"),
        ("delete_file", "api"),
        ("some_new_tool", ".env"),
    ]:
        assert project.verdict(tool, path, mode="plan") == "deny denied", path
    assert project.verdict("search_files", ".", "**/*.py", mode="plan") == "allow granted"


def test_folder_past_the_limit_is_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_ENTRIES", 1)
    project.write("src/b.py", "")
    assert project.verdict("execute_command", command="rm -r src", mode="yolo-mode") == "deny limit"


def test_slow_pattern_is_a_denial(site):
    for_every_mode(site, {"read": ["*a" * 12 + "b"]})
    assert "took too long" in site.decide("read_file", "a" * 200).reason


@pytest.mark.parametrize(
    ("server", "tool", "decision"),
    [
        ("github", "get_issue", "allow"),
        ("GitHub", "merge", "deny"),
        ("github", None, "deny"),
        (None, "a", "deny"),
        ("db", None, "allow"),
    ],
)
def test_mcp_tools(project, server, tool, decision):
    assert project.decide("use_mcp_tool", server=server, mcp_tool=tool, mode="yolo-mode").decision == decision


@pytest.mark.parametrize("name", [".rooignore", ".kilocodeignore"])
def test_ignore_file_denies_its_projects_files_and_is_protected(site, name):
    site.write(name, "\ufeff# keys\r\n*.pem\r\nhome/\r\n")
    assert name in site.decide("read_file", "a/b.pem").reason
    assert reads(site, "../home/a")
    assert site.verdict("write_to_file", name, mode="yolo-mode") == "ask! protected"
    (site.root / name).unlink()
    assert reads(site, "a/b.pem")


def test_pattern_from_the_home_folder(site):
    site.settings('[deny]\nread = ["~/.ssh/", "project/"]')
    assert not reads(site, str(site.home / ".ssh/id")) and reads(site, ".ssh/id") and reads(site, ".")


def test_lists_reach_worktrees_and_nested_workspaces(site):
    site.write("api/.roomodes", "customModes: []")
    commit_all(site.root)
    tree = worktree(site.root, ".claude/worktrees/a")
    for_every_mode(site, {"read": ["/key", "/api/own", ".claude/"]})
    for folder, path, code in [
        (tree, "key", 1),
        (tree, "a", 0),
        (site.root, tree / "key", 1),
        (site.root / "api", "own", 1),
        (site.root / "api", "key", 0),
    ]:
        assert site.run("can", "read_file", "--path", path, cwd=folder).returncode == code, (folder, path)


BROKEN = [
    "deny:\n  raed: [.env]",
    "denny:\n  read: [.env]\ncustomModes: []",
    "deny:\n  read: .env",
    "deny: [.env]",
    "deny:\n  read: ['\\.env$']",
    "deny:\n  read:\n    - *.pem",
    "deny:\n  read:\n    - .env\n    - !.env.example",
    "deny:\n  read: [.env\n",
]


@pytest.mark.parametrize("text", BROKEN)
def test_mistake_keeps_the_last_good_lists_or_else_denies_all(site, text):
    site.write(".roomodes", text)
    assert "cannot be read" in site.decide("read_file", "a", mode="yolo-mode").reason
    assert site.workspace.problems()
    for_every_mode(site, {"read": ["key"]})
    assert reads(site, "a")
    site.write(".roomodes", text)
    assert reads(site, "a") and not reads(site, "key")


@pytest.mark.parametrize(
    "text", ['[deny]\nraed = ["a"]', '[Deny]\nread = ["a"]', "[deny]\nread = [a]", '[deny]\nmcp = ["a/b/c"]']
)
def test_the_same_in_the_settings(site, text):
    site.settings(text)
    assert not reads(site, "a")
    site.settings('[deny]\nread = ["key"]')
    assert reads(site, "a")
    for later in (text, ""):
        site.settings(later)
        assert reads(site, "a") and not reads(site, "key")


def test_lists_outlast_an_empty_file(project):
    assert not reads(project, ".env")
    project.write(".roomodes", "")
    assert not reads(project, ".env") and "agent-modes accept" in project.workspace.problems()[0]


def test_near_misses_are_errors_with_a_fix():
    text = "Deny:\n  write: [a]\ncustomModes:\n  - {slug: a, name: A, roleDefinition: A, groups: [], dney: {raed: b}}\n"
    report = checker().check(text)
    assert [each.code for each in report.problems] == ["misspelt-restriction"] * 2 and not report.modes
    fixed = checker().check(fix_all(text, checker().check).text)
    assert (fixed.problems, fixed.deny.edit, fixed.modes[0].deny.read) == ([], ("a",), ("b",))


@pytest.mark.parametrize(
    ("old", "new", "is_gain"),
    [
        (["a"], ["b", "a"], False),
        (["a", "b"], ["a"], True),
        (["a*"], ["a*", "!ab"], True),
        (["a*", "!ab"], ["a*", "!ab", "c"], False),
        (["!ab", "a*"], ["a*", "!ab"], True),
    ],
)
def test_shorter_list_grants_more(old, new, is_gain):
    before, after = (
        checker().check(json.dumps({"customModes": [mode("a", "read", deny={"read": each})]})).modes
        for each in (old, new)
    )
    assert is_wider(after, before) == is_gain


def test_export_states_what_it_withholds(site):
    for_every_mode(site, {"read": [".env"]}, mode("a", "read", "edit", "command"))
    result = site.run("export", "--to", "claude")
    assert "cannot express deny.read, so reading files is withheld" in result.stdout
    exported = (site.root / ".claude/agents/a.md").read_text()
    assert not any(tool in exported for tool in ("Read", "Grep", "Edit", "Bash"))
    assert "is not part of the pack" in site.run("export").stderr


def test_mode_can_be_added_to_a_file_that_has_only_lists(site):
    site.write(".roomodes", "deny:\n  read: [.env]\n")
    pack = site.write(site.base / "pack.json", json.dumps({"customModes": [mode("a", "read")]}))
    assert site.run("import", pack).returncode == 0
    assert reads(site, "a", "a") and not reads(site, ".env", "a")


NAMES = st.lists(st.sampled_from(["a", "b", "ab", ".a", "a1"]), min_size=1, max_size=3).map("/".join)
PARTS = st.lists(
    st.sampled_from(["a", "b", "a*", "*", "**", "?b", "[ab]", "[!a]*", "a[[:digit:]]", "[[:alpha:].][0-b]"]),
    min_size=1,
    max_size=3,
).map("/".join)
PATTERNS = st.tuples(st.sampled_from(["", "!", "/", "!/"]), PARTS, st.sampled_from(["", "/"])).map("".join)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    git(folder, "init", "--quiet")
    return folder


@pytest.mark.posix
@given(st.lists(PATTERNS, min_size=1, max_size=3), st.lists(NAMES, min_size=1, max_size=8, unique=True))
def test_patterns_mean_what_they_do_to_git(repository, patterns, names):
    (repository / ".gitignore").write_text("\n".join(patterns) + "\n")
    environment = {"PATH": os.environ["PATH"], "HOME": str(repository)}
    asked = subprocess.run(
        ["git", "check-ignore", *names], cwd=repository, env=environment, capture_output=True, text=True
    )
    ours = FilePatterns(patterns, regex_of, lambda regex, name: bool(re.search(regex, name)))
    assert list(filter(ours.denying, names)) == asked.stdout.split()
