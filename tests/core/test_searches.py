"""Searches, and other readers of whole folders, under `deny.read`."""

import json
import os
import re
import shutil
import subprocess

import pytest

from lsp_server.policy.search import traversal
from lsp_server.system import kernel, walking
from tests.support.payloads import payload
from tests.support.site import commit_all, git

pytestmark = pytest.mark.posix

DENIED = (".env", "api/.env.local", "secrets/key", "secrets/deep/key.py", "certs/site.pem", "[id].pem")
OPEN = (".env.example", "src/a.py", "docs/a.md", "api/main.js", "copy/docs/a.md")

# The exclusion goes where `^` is.
OPEN_A_DENIED_FILE = r"""
grep -rn KEY . ^
grep -R KEY ^
egrep -ri -e KEY api src ^
grep -d recurse KEY "$PWD" ^
grep -rn KEY --include='*.py' . ^
grep -rn KEY --exclude=.env --exclude-dir={secrets,certs} . ^
grep -r KEY a* ^
grep -R KEY linked ^
cd api && grep -r KEY ^ | head
cd src && grep -r KEY .. ^
rg KEY ^
rg -t py KEY ^
rg --hidden KEY api ^
rg -uu KEY ^
rg --no-ignore KEY -g '!*.pem' ^
rg -g '*' KEY api ^
ag KEY ^
ag --hidden -U KEY ^
git grep KEY ^
git grep -n KEY HEAD ^
git -C api grep --untracked KEY ^
git grep --no-index KEY -- '*.py' ^
git ls-files ^ | xargs grep KEY
tar cf - ^ .
tar -cf - -C api ^ .
tar cf - ^ api --exclude=.env.local 2>&1
zip -0qr - . ^
diff -rN . copy ^
find . ^ -type f -exec cat {} +
find . ^ \( -name '*.py' -o -name '*.md' \) | xargs grep KEY
find api ^ -type f -print0 | sort -z | xargs -0 cat
find . ^ -name src -prune -o -type f -exec sh -c 'cat "$1"' _ {} \;
find api ^ -type f | while read -r f; do cat "$f"; done
cat $(find . ^ -type f)
for f in $(find api ^ -type f); do head "$f"; done
"""
SKIP_THEM = r"""
grep -rn KEY src docs
grep -rn KEY --include='*.js' .
grep -rn KEY --include=*.{js,md} .
grep -rn KEY --exclude=.env* --exclude=*.pem --exclude-dir={secrets,.git} .
grep -r KEY linked src
cd src; grep -r KEY .
rg KEY api
rg -t js KEY
rg -g '*.md' KEY
rg -g '!*.pem' -g '!secrets' KEY
rg --hidden -g '!*.pem' -g '!secrets' -g '!api' KEY
rg --max-depth 1 -g '!*.pem' KEY . src
rg --files -uu
cat src/a.py | rg KEY
ag KEY api
git grep KEY api src
git grep KEY -- '*.md'
git ls-files '*.md' | xargs grep KEY
tar cf - src docs
zip -0qr - api -x '*.env*'
diff -r . copy; cat src/a.py
find . -type f
find . -type f | xargs ls -l
find . -name '*.md' -exec cat {} +
find . -maxdepth 2 -name 'R*' -o -path './src/*' | xargs cat
find . \( -name '*.js' -o -iname '*.MD' \) -not -path './.git/*' | xargs grep KEY
ls -R . && du -sh .
"""


@pytest.fixture
def project(site):
    site.write(".roomodes", json.dumps({"deny": {"read": [".env*", "!.env.example", "secrets/", "*.pem"]}}))
    site.write(".gitignore", "/.env\n")
    for names, value in ((DENIED, "hidden_value"), (OPEN, "open_value")):
        for name in names:
            site.write(name, f"KEY={value}\n")
    (site.root / "linked").mkdir()
    os.symlink("../.env", site.root / "linked/settings")
    commit_all(site.root)
    git(site.root, "rm", "--cached", "api/.env.local", "linked/settings")
    return site


def decided(site, command, **options):
    return site.decide(
        "execute_command", command=command, mode="yolo-mode", **{"can_be_wrapped": False, **options}
    )


def is_installed(command):
    return all(shutil.which(name) for name in ("rg", "ag", "zip") if name in command.split())


def output_of(site, command):
    options = {"cwd": site.root, "env": site.environment, "stdin": subprocess.DEVNULL, "capture_output": True}
    return subprocess.run(["bash", "-c", command], **options).stdout


def exclusion_in(reason):
    return re.search("`(.*?)`", reason)[1]


def test_reader_is_denied_with_an_exclusion_that_passes(project):
    for command in OPEN_A_DENIED_FILE.strip().splitlines():
        plain = command.replace("^", "")
        denial = decided(project, plain)
        assert denial.rule == "denied", plain
        narrowed = command.replace("^", exclusion_in(denial.reason))
        assert decided(project, narrowed).decision == "allow", narrowed
        if is_installed(command):
            assert b"hidden_value" in output_of(project, plain), plain
            assert b"hidden_value" not in output_of(project, narrowed), narrowed


def test_reader_that_skips_them_passes_as_it_is(project):
    for command in SKIP_THEM.strip().splitlines():
        decision = decided(project, command, can_be_wrapped=True)
        assert (decision.decision, decision.confined) == ("allow", False), command
        if is_installed(command):
            output = output_of(project, command)
            assert output and b"hidden_value" not in output, command


def test_only_a_command_that_just_reads_the_projects_files_is_confined(project, monkeypatch):
    project.write("../other/.env", "")
    monkeypatch.setattr(kernel, "can_confine", lambda: True)
    assert decided(project, "grep -rn KEY . | head", can_be_wrapped=True).confined
    for command in (
        "grep -r KEY . && make",
        "tar cf /tmp/a.tar .",
        "git grep KEY HEAD",
        "grep -r KEY ../other",
    ):
        assert decided(project, command, can_be_wrapped=True).rule == "denied", command
    project.settings("confine_commands = true")
    assert decided(project, "grep -r KEY . && make", can_be_wrapped=True).confined
    monkeypatch.setattr(kernel, "can_confine", lambda: False)
    assert decided(project, "grep -rn KEY .", can_be_wrapped=True).rule == "denied"


def test_exclusion_covers_every_list_and_many_files(project):
    project.settings('deny.read = ["*.key", "data/*"]')
    for number in range(50):
        project.write(f"keys/{number}.key", "KEY=hidden_value\n")
        project.write(f"data/{number}", "KEY=hidden_value\n")
    for command in ("grep -r KEY .", "zip -0qr - .", "git grep --no-index KEY"):
        narrowed = f"{command} {exclusion_in(decided(project, command).reason)}"
        assert decided(project, narrowed).decision == "allow" and len(narrowed) < 200
        if is_installed(command):
            assert set(re.findall(rb"\w+_value", output_of(project, narrowed))) == {b"open_value"}, narrowed


def test_ignore_files_count_as_they_do_to_ripgrep(project):
    command = "rg KEY certs api"
    for name, text, decision in [
        (".gitignore", "*.pem", "allow"),
        ("certs/.gitignore", "!site.pem", "deny"),
        (".ignore", "site.*", "allow"),
        (".rgignore", "!.env.local", "deny"),
    ]:
        project.write(name, text)
        assert decided(project, command).decision == decision, name
        if is_installed(command):
            assert (b"hidden_value" in output_of(project, command)) == (decision == "deny")


def test_inherited_path_is_not_relied_on_for_several_folders(project):
    project.write(".ignore", "certs/*")
    assert [decided(project, line).decision for line in ("rg KEY certs", "rg KEY certs api")] == [
        "allow",
        "deny",
    ]


def test_huge_installed_tree_is_neither_listed_whole_nor_a_denial(site, monkeypatch):
    site.write(".rooignore", ".env\n")
    for number in range(200):
        site.write(f"node_modules/{number}/index.js", "")
    listed, entries_of = [], walking.entries_of
    monkeypatch.setattr(walking, "entries_of", lambda folder: listed.append(folder) or entries_of(folder))
    monkeypatch.setattr(traversal, "_MORE_ENTRIES", 500)
    assert decided(site, "grep -r KEY .").decision == "allow" and len(listed) < 50
    site.write("z/y/x/w/.env", "")
    assert exclusion_in(decided(site, "grep -r KEY .").reason) == "--exclude=.env"
    site.write(".rooignore", "node_modules/\n")
    assert exclusion_in(decided(site, "grep -r KEY .").reason) == "--exclude-dir=node_modules"


def denial_of(site, agent, tool, input):
    output = site.run("hook", agent, input=payload(site, agent, tool, {"pattern": "KEY", **input})).stdout
    return output if '"deny"' in output else None


@pytest.mark.parametrize(
    ("agent", "tool", "key"),
    [
        ("claude", "Grep", "glob"),
        ("cursor", "Grep", "glob"),
        ("gemini", "grep_search", "include_pattern"),
        ("opencode", "grep", "include"),
    ],
)
def test_search_tool_is_denied_with_a_glob_that_passes(project, agent, tool, key):
    denial = denial_of(project, agent, tool, {key: "*.py"})
    assert f"set {key} to" in denial
    glob = json.loads(f'"{exclusion_in(denial)}"')
    assert denial_of(project, agent, tool, {key: glob}) is None
    if is_installed("rg"):
        assert set(re.findall(rb"\w+_value", output_of(project, f"rg --hidden -g '{glob}' KEY"))) == {
            b"open_value"
        }


def test_search_tool_that_skips_them_passes(project):
    for agent, tool, input, is_denied in [
        ("claude", "Grep", {}, True),
        ("claude", "Grep", {"path": "src"}, False),
        ("claude", "Grep", {"type": "js"}, False),
        ("claude", "Grep", {"glob": "*.js,*.{md,txt}"}, False),
        ("claude", "Glob", {"pattern": "**/*"}, False),
        ("vscode", "grep_search", {"includePattern": "api"}, True),
        ("vscode", "grep_search", {"includePattern": "src/**"}, False),
    ]:
        assert bool(denial_of(project, agent, tool, input)) == is_denied, input
