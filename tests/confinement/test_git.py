"""Git works in a confined command as the mode allows it unconfined, and nothing else gains by that."""

import pytest

from tests.support.confining import ADVICE, confined, is_stopped, succeeds
from tests.support.site import commit_all, git, mode, worktree
from tests.support.workers import shell

pytestmark = pytest.mark.posix


@pytest.fixture
def upstream(project):
    """A remote that is one commit ahead, in a file that the mode may not edit."""
    shell(
        project, "git branch -M main; git clone --bare . ../remote.git; git remote add origin ../remote.git"
    )
    shell(
        project,
        "echo upstream >> src/app.py; git commit -am Up; git push -u origin main; git reset --hard HEAD~",
    )


@pytest.mark.parametrize("is_worktree", [False, True])
def test_branch_commit_pull_rebase_and_push(project, upstream, is_worktree):
    folder = worktree(project.root, project.base / "tree") if is_worktree else project.root
    git(project.root, "config", "alias.co", "checkout")
    for script in (
        'git co -q -b work && echo x > tests/new && env git -C tests add new && /usr/bin/git commit -qm "$(echo More)"',
        "git pull -q --rebase origin main",
        "for branch in other; do git switch -q -c $branch HEAD~2; done; sh -c 'git rebase -q work'",
        "git push -q -u origin other",
    ):
        assert "confines" not in succeeds(project, script, cwd=folder)
    assert git(project.base / "remote.git", "log", "--format=%s", "other").split() == ["More", "Up", "Test"]
    assert "upstream" in (folder / "src/app.py").read_text() and git(folder, "status", "--short") == ""


@pytest.mark.parametrize(
    "script",
    [
        "rm -rf .git/objects .git/HEAD",
        "echo x >> .git/config",
        "git update-ref -d HEAD",
        "git config core.pager evil",
        "cp $(which rm) $TMPDIR/git; $TMPDIR/git .git/HEAD",
    ],
)
def test_another_step_gains_nothing(project, script):
    project.write(project.base / "script", script)
    assert is_stopped(project, "sh ../script; git add --dry-run tests")


def test_what_the_mode_denies_stays_denied(project):
    project.write("src/app.py", "the user's")
    for script in ("git reset --hard", "git checkout -- src", "cd src && git restore app.py"):
        assert is_stopped(project, script), script
    project.project_modes(mode("tester", "read", ["command", {"allowedCommands": ["make"]}]))
    assert is_stopped(project, "git commit -am More")
    assert confined(project, "git commit -am More", "--mode", "plan").returncode == 128


def test_a_hook_of_git_is_held_too(project):
    project.write(
        ".git/hooks/pre-commit", "#!/bin/sh\necho x > tests/new; git add tests; echo x > src/app.py; true"
    ).chmod(0o755)
    assert 'not allowed to change "src/app.py"' in succeeds(project, "git commit --allow-empty -m More")
    assert git(project.root, "show", "--name-only", "--format=").split() == ["tests/new"]


def test_a_new_file_outside_the_limit_is_not_committed(project):
    succeeds(project, "echo x | tee src/new.py tests/new.py && git add -A && git commit -m More")
    assert git(project.root, "show", "--name-only", "--format=").split() == ["tests/new.py"]


def test_tracked_file_that_is_denied(project):
    project.write("key.pem", "old_value\n")
    commit_all(project.root)
    project.settings('deny.read = ["*.pem"]')
    project.write("key.pem", "old_value\n")
    assert "key.pem" not in succeeds(project, "echo x > tests/test_app.py; git diff")
    project.write("key.pem", "new_value\n")
    said = succeeds(project, "git diff; git commit -qam More")
    assert (
        "Binary files" in said
        and "_value" not in said
        and git(project.root, "show", ":key.pem") == "new_value\n"
    )
    assert "_value" not in confined(project, "git grep value; cat key.pem").stdout


@pytest.mark.parametrize("script", ["git stash", "git restore .", "git checkout -- .", "git reset --hard"])
def test_git_takes_back_changes_that_are_all_within_the_limit(project, script):
    project.write("tests/a.py", "old")
    commit_all(project.root)
    project.write("tests/a.py", "new")
    assert project.decide("execute_command", command=script).confined
    assert ADVICE not in succeeds(project, script) and (project.root / "tests/a.py").read_text() == "old"
    if script == "git stash":
        succeeds(project, "git stash pop")
        assert (project.root / "tests/a.py").read_text() == "new" and not git(project.root, "stash", "list")


def test_a_stash_that_would_stop_halfway_is_refused_whole_and_named(project):
    project.write("tests/a.py", "old")
    commit_all(project.root)
    for name in ("tests/a.py", "src/app.py"):
        project.write(name, "new")
    assert is_stopped(project, "git stash")
    assert 'to run "git stash", which would change "src/app.py"' in confined(project, "git stash").stderr


def test_a_hook_may_put_unstaged_changes_aside_as_pre_commit_does(project):
    project.write("tests/a.py", "old\n")
    commit_all(project.root)
    hook = "#!/bin/sh -e\ngit diff > $TMPDIR/p; git checkout -- .; grep old tests/a.py; git apply $TMPDIR/p"
    project.write(".git/hooks/pre-commit", hook).chmod(0o755)
    project.write("tests/a.py", "new\n")
    said = succeeds(project, "touch src/../tests/b.py; git status -s; git add tests/b.py; git commit -m More")
    assert ADVICE not in said and git(project.root, "status", "--short").split() == ["M", "tests/a.py"]
