import json

import pytest

from tests.support.site import commit_all, edit, git, mode, worktree

TESTER = mode("tester", "read", edit("^tests/"))


@pytest.fixture(autouse=True)
def project(site):
    site.project_modes(TESTER)
    site.write(".gitignore", "*.log\n")
    for name in ("src/app.py", "src/old.py", "tests/test_app.py"):
        site.write(name, f"# {name}\n")
    commit_all(site.root)


def found(site, *flags, slug="tester", **options):
    result = site.run("verify", "--mode", slug, "--format", "json", *flags, **options)
    files = json.loads(result.stdout)["files"]
    assert result.returncode == bool(files)
    return {file["path"]: [each["code"] for each in file["diagnostics"]] for file in files}


def test_changes_within_the_mode_pass(site):
    site.write("tests/test_app.py", "changed")
    site.write("tests/new/test_new.py", "")
    site.write("src/ignored.log", "")
    (site.root / "src/app.py").touch()
    result = site.run("verify", "--mode", "tester")
    assert result.returncode == 0 and result.stdout.startswith('2 paths changed since "HEAD"')


def test_change_passes_if_any_of_several_modes_allows_it(site):
    for path in ("tests/test_app.py", "notes.md", "src/app.py"):
        site.write(path, "changed")
    assert found(site, "--mode", "plan") == {"src/app.py": ["mode-breach"]}


def test_every_breach_is_listed(site):
    site.write("src/app.py", "changed")
    site.write("src/né w.py", "untracked")
    site.write("src/staged.py", "")
    git(site.root, "add", "src/staged.py")
    (site.root / "src/staged.py").unlink()
    (site.root / "src/old.py").unlink()
    names = ("app.py", "né w.py", "old.py", "staged.py")
    assert found(site) == {f"src/{name}": ["mode-breach"] for name in names}


@pytest.mark.parametrize(
    ("old", "new"), [("src/old.py", "tests/old.py"), ("tests/test_app.py", "src/old2.py")]
)
def test_both_ends_of_a_rename_count(site, old, new):
    git(site.root, "mv", old, new)
    assert list(found(site)) == [name for name in (old, new) if name.startswith("src/")]


def test_change_cannot_widen_its_own_limit(site):
    git(site.root, "tag", "base")
    site.project_modes(mode("tester", "read", "edit"))
    site.write("src/app.py", "changed")
    commit_all(site.root)
    assert found(site) == {}
    assert found(site, "--base", "base") == {
        ".roomodes": ["mode-breach", "protected-file"],
        "src/app.py": ["mode-breach"],
    }


def test_change_cannot_bring_its_own_mode_or_override(site):
    site.project_modes(TESTER, mode("new", "edit"), mode("plan", "edit"))
    site.run("trust", "--yes")
    site.write("src/app.py", "changed")
    result = site.run("verify", "--mode", "new")
    assert result.returncode == 2 and 'no mode "new"' in result.stderr
    assert "src/app.py" in found(site, slug="plan")


def test_change_cannot_hide_behind_a_nested_modes_file(site):
    site.write("src/.roomodes", json.dumps({"customModes": [mode("tester", "edit")]}))
    site.write("src/app.py", "changed")
    assert set(found(site, cwd=site.root / "src")) == {"src/.roomodes", "src/app.py"}


def test_protected_file_fails_in_any_mode(site):
    site.write(".claude/settings.json", "{}")
    assert found(site, slug="agent") == {".claude/settings.json": ["protected-file"]}


def test_deny_lists_of_the_base_hold(site):
    site.write(".roomodes", "deny: {edit: [migrations/]}\n")
    site.write(".rooignore", "secrets/\n")
    commit_all(site.root)
    for name in (".roomodes", ".rooignore", "migrations/1.sql", "secrets/key", "src/app.py"):
        site.write(name, "")
    breaches = [path for path, codes in found(site, slug="agent").items() if "mode-breach" in codes]
    assert breaches == ["migrations/1.sql", "secrets/key"]


def test_in_a_worktree(site):
    other = worktree(site.root, "../other")
    site.write("src/old.py", "only in the main checkout")
    site.write(other / "src/app.py", "changed")
    assert list(found(site, cwd=other)) == ["src/app.py"]


def test_base_that_has_moved_on_is_named_as_the_cause(site):
    git(site.root, "branch", "work")
    site.write("src/app.py", "landed meanwhile")
    commit_all(site.root)
    git(site.root, "tag", "base")
    assert site.run("verify", "--mode", "tester", "--base", "work").stderr == ""
    git(site.root, "checkout", "work")
    result = site.run("verify", "--mode", "tester", "--base", "base")
    assert result.returncode == 1 and "git merge-base" in result.stderr


def test_misspelt_mode(site):
    assert 'did you mean "tester"?' in site.run("verify", "--mode", "testr").stderr


def test_formats(site):
    site.write("src/app.py", "changed")
    text, github, sarif = (
        site.run("verify", "--mode", "tester", "--format", each).stdout
        for each in ("text", "github", "sarif")
    )
    assert text.startswith("src/app.py:1:1: error:") and "does not match" in text and "1 not allowed" in text
    assert github.startswith("::error file=src/app.py,")
    assert [each["ruleId"] for each in json.loads(sarif)["runs"][0]["results"]] == ["mode-breach"]


@pytest.mark.posix
def test_a_name_stays_text(site):
    site.write("src/a\n::error::\x1b[2J.py", "")
    for format in ("text", "github"):
        output = site.run("verify", "--mode", "tester", "--format", format).stdout
        assert "src/a" in output and "\x1b" not in output and "\n::error::" not in output


@pytest.mark.parametrize("base", ["nowhere", "--output=written", "HEAD:src"])
def test_unknown_base_is_no_pass(site, base):
    result = site.run("verify", "--mode", "tester", f"--base={base}")
    assert result.returncode == 2 and "no commit" in result.stderr
    assert git(site.root, "status", "-s") == ""


@pytest.mark.parametrize(
    "broken", ["customModes: [", "customModes: [{slgu: agent}]", "deyn: {edit: [a]}\ncustomModes: []"]
)
def test_broken_base_is_no_pass(site, broken):
    site.write(".roomodes", broken)
    commit_all(site.root)
    result = site.run("verify", "--mode", "agent")
    assert result.returncode == 2 and "has an error on line 1" in result.stderr
