"""Which changes are recorded, and whose they are taken to be."""

import os
import shutil
import time

import pytest

from lsp_server.changes import listing, retention, scanning
from lsp_server.model import limits
from tests.support.site import commit_all, git, worktree
from tests.support.workers import Worker, shell, snapshot

pytestmark = pytest.mark.posix


def test_edits_commands_and_scripts(project, one):
    one.write("a.py", "new")
    one.shell("echo x > made.txt; rm b.py")
    one.script("echo x >> src/c.py; mkdir d; echo x > d/e; echo x > ignored.log; touch .gitignore")
    assert one.changes() == [
        "added d/e",
        "added made.txt",
        "deleted b.py",
        "modified a.py",
        "modified src/c.py",
    ]


def test_mcp_tool_that_may_write(project, one):
    for tool in ("read_file", "format"):
        with one.calling(f"mcp__files__{tool}", {}):
            project.write(f"{tool}.txt", "x")
    assert one.changes() == ["added format.txt"]


def test_each_turn_is_listed_by_itself_and_a_round_trip_is_no_change(project, one):
    one.write("a.py", "first")
    one.prompt()
    one.write("a.py", "second")
    one.shell("echo x > scratch")
    one.shell("rm scratch")
    assert [(each["turn"], each["path"]) for each in project.json("changes")["changes"]] == [
        (1, "a.py"),
        (2, "a.py"),
    ]
    assert project.json("agents")["agents"][0]["changedFiles"] == 1


def test_named_file_is_covered_if_ignored_or_outside(project, one):
    notes = project.write(project.home / "notes", "mine")
    project.write(".env", "mine")
    one.write(notes, "theirs")
    one.shell("echo theirs > .env")
    assert one.changes() == ["modified .env", f"modified {notes}"]
    one.undo()
    assert notes.read_text() == (project.root / ".env").read_text() == "mine"


def test_without_git_named_files_are_covered(site):
    shutil.rmtree(site.root / ".git")
    site.write("a.py", "mine")
    agent = Worker(site)
    agent.write("a.py", "theirs")
    agent.script("echo x > unseen")
    assert agent.changes() == ["modified a.py"]
    agent.undo()
    assert (site.root / "a.py").read_text() == "mine"


def test_repository_without_a_commit(site):
    git(site.root, "init")
    site.write("a.py", "mine")
    agent = Worker(site)
    agent.script("echo x > a.py; git add .; git commit -m First")
    assert agent.changes() == ["modified a.py"]


def test_users_edit_between_calls_or_beside_an_edit_is_nobodys(project, one):
    one.script("true")
    project.write("a.py", "mine")
    one.script("true")
    with one.calling("Write", {"file_path": "b.py"}):
        project.write("src/c.py", "mine")
    with one.running("echo x > other"):
        project.write("a.py", "mine again")
    assert one.changes() == []


def test_two_commands_at_once_are_both_in_doubt_but_an_edit_is_not(project, one, two):
    with one.running():
        two.write("a.py", "edited")
        two.script("echo x >> b.py")
    assert (one.changes(), two.changes()) == (["modified b.py?"], ["modified a.py", "modified b.py?"])


def test_change_made_before_the_other_began_is_sure(project, one, two):
    with one.running():
        project.write("a.py", "early")
        two.script("true")
    assert (one.changes(), two.changes()) == (["modified a.py"], [])


@pytest.mark.parametrize(
    ("is_present", "seconds", "mark"), [(False, 30, ""), (False, 90, "?"), (True, 30, "?")]
)
def test_long_command_is_in_doubt_and_sooner_beside_the_user(project, one, is_present, seconds, mark):
    one.script("true")
    if is_present:
        project.write("b.py", "mine")
    with one.running(seconds=seconds):
        project.write("a.py", "whose")
    assert one.changes() == [f"modified a.py{mark}"]


def test_call_that_is_never_reported_is_in_doubt(project, one):
    one.send("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="lost")
    project.write("a.py", "whose")
    one.send("Stop")
    assert one.changes() == ["modified a.py?"]


def test_call_of_a_killed_agent_stops_casting_doubt(project, one, two):
    one.send("PreToolUse", later=-700, tool_name="Bash", tool_input={"command": "make"}, tool_use_id="lost")
    two.script("echo x >> a.py")
    assert (one.changes(), two.changes()) == ([], ["modified a.py"])


def test_subagents_changes_are_its_own_and_its_parents(project, one):
    helper = Worker(project, "one", agent_id="sub", agent_type="general")
    helper.write("a.py", "x")
    assert [each["agent"] for each in project.json("changes")["changes"]] == ["one::sub"]
    assert len(one.undo().files) == 1


@pytest.fixture
def branches(project):
    shell(project, "git branch -M main; git checkout -b side; echo x >> a.py; echo x > new; git rm -q b.py")
    shell(
        project, "git add .; git commit -m Side; git checkout main; echo y >> src/c.py; git commit -am Main"
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git checkout side", []),
        ("git pull --no-rebase --no-edit . side", []),
        ("git merge --no-commit side", []),
        ("git rebase side", []),
        ("git cherry-pick side", []),
        ("git reset --hard HEAD~", []),
        ("git commit -am Mine", []),
        ("git checkout side && sh -c 'echo z >> a.py'", ["modified a.py"]),
        ("git checkout -b new && echo z | tee -a a.py && git commit -am New", ["modified a.py"]),
    ],
)
@pytest.mark.parametrize("line_ends", ["false", "true"])
def test_what_git_does_is_no_edit(project, branches, one, command, expected, line_ends):
    shell(project, f"git config core.autocrlf {line_ends}; git rm -rq --cached .; git reset --hard")
    project.write("untracked", "mine")
    one.shell(command)
    assert one.changes() == expected and project.json("changes")["warnings"] == []


def test_undo_after_a_change_of_branch_takes_back_only_the_edit(project, branches, one):
    one.script("git checkout side && echo z >> a.py")
    one.undo()
    assert git(project.root, "status", "--porcelain") == ""


def test_file_that_git_stops_ignoring_is_not_new(project, one):
    project.write("precious.log", "mine")
    time.sleep(0.05)
    one.script("echo > .gitignore; mv src lib")
    assert one.changes() == ["added lib/c.py", "deleted src/c.py", "modified .gitignore"]


def test_real_bytes_and_modes_are_kept_and_gits_files_are_left_alone(project, one):
    project.write(".gitattributes", "a.py filter=strip\nb.py text\n")
    git(project.root, "config", "filter.strip.clean", "grep -v output")
    project.write("a.py", "code\noutput\n")
    project.write("b.py", "one\r\ntwo\r\n")
    commit_all(project.root)
    git(project.root, "update-index", "--assume-unchanged", "src/c.py")
    project.write("src/c.py", b"local \xff").chmod(0o600)
    (project.root / "link").symlink_to("a.py")
    before, repository = snapshot(project.root), snapshot(project.root / ".git")
    one.script("echo x | tee a.py b.py src/c.py; chmod 755 src/c.py .gitignore; ln -sf b.py link")
    one.undo()
    assert snapshot(project.root) == before and snapshot(project.root / ".git") == repository


def test_version_outlives_its_commit(project, one):
    one.script("true")
    before = snapshot(project.root)
    prune = "git reflog expire --expire=now --all; git gc --prune=now"
    shell(project, f"git rm --cached a.py; git commit --amend -m Less; {prune}")
    one.script("echo x > a.py")
    one.undo()
    assert snapshot(project.root) == before


@pytest.mark.parametrize("name", ["with space", "new\nline", "-rf", "é", os.fsdecode(b"\xff"), "*", "~"])
def test_odd_names(project, one, name):
    file = project.write(name, "mine")
    commit_all(project.root)
    with one.running():
        file.write_text("theirs")
    assert project.run("changes", "--diff").returncode == 0
    one.undo()
    assert file.read_text() == "mine"


def test_worktree_and_submodule(project, one):
    library = project.write(project.base / "library/lib.py", "x").parent
    commit_all(library)
    git(project.root, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendored")
    commit_all(project.root)
    other = Worker(project, "other", worktree(project.root, project.base / "tree"))
    with other.running():
        one.script("echo y > vendored/lib.py")
        project.write(other.folder / "a.py", "y")
    assert (one.changes(), other.changes()) == (["modified vendored/lib.py"], ["modified a.py"])


def test_contents_of_a_dependency_folder_are_not_kept(project, one):
    project.write("node_modules/x/index.js", "x")
    one.shell("rm -rf node_modules")
    assert one.changes() == []


def test_large_file_is_listed_and_not_undone(project, one, monkeypatch):
    monkeypatch.setattr(limits, "RECORDED_FILE_BYTES", 1_000)
    project.write("data", "x" * 1_001)
    one.script("rm data a.py")
    assert one.changes() == ["deleted a.py", "deleted data"]
    assert 'No copy was kept of "data"' in one.undo().message and (project.root / "a.py").exists()


@pytest.mark.parametrize("setting", ["record_changes = false", 'privacy_mode = "no_storage"'])
def test_settings_that_keep_nothing(project, one, setting):
    project.settings(setting)
    one.write("secret.py", "x")
    one.script("echo x > a.py")
    assert one.changes() == [] and not (project.state / "blobs").exists()
    assert setting in project.run("changes").stderr


def test_no_storage_erases_what_was_kept(project, one):
    one.write("a.py", "x")
    project.settings('privacy_mode = "no_storage"')
    assert project.json("changes")["changes"] == []
    assert not (project.state / "blobs").exists()
    assert not any(b"a.py" in path.read_bytes() for path in project.state.glob("state.db*"))


@pytest.mark.parametrize("fault", ["folder", "bug", "size"])
def test_failure_to_record_is_shown_once_and_blocks_nothing(project, one, monkeypatch, fault):
    if fault == "folder":
        project.write(project.state / "blobs", "")
    elif fault == "bug":
        monkeypatch.setattr(scanning, "read_version", lambda *_: 1 / 0)
    else:
        monkeypatch.setattr(limits, "RECORDED_FILES", 2)
    project.write("untracked", "x")
    for _ in range(2):
        one.script("echo x >> a.py")
    assert len(listing.gaps(project.workspace)) == project.run("log").stdout.count("were not recorded") == 1


def test_old_changes_and_their_copies_are_forgotten(project, one, monkeypatch):
    def prune_after(days):
        project.now = time.time() + days * 24 * 3600
        retention.prune_if_due(project.workspace.process)
        return one.changes()

    for name in ("a.py", "b.py"):
        one.write(name, os.urandom(2_000))
        one.write(name, name)
    prune_after(0)
    assert prune_after(1) == ["modified a.py", "modified b.py"]
    monkeypatch.setattr(limits, "RECORDED_BYTES", 3_000)
    assert prune_after(2) == ["modified b.py"]
    assert prune_after(8) == [] and os.listdir(project.state / "blobs") == ["pruned"]
