"""Breaches, work that is discarded, and agents that would take each other's work."""

import pytest

from tests.support.site import commit_all, edit, git, mode, worktree
from tests.support.workers import Worker, shell, snapshot, undo

pytestmark = pytest.mark.posix


def warnings(project):
    return project.json("changes")["warnings"]


@pytest.fixture
def tester(project):
    project.project_modes(mode("tester", "read", edit("^tests/"), "command"))
    commit_all(project.root)
    project.switch("tester")
    return Worker(project, "one")


def test_breach_is_told_and_never_reverted_unasked(project, tester):
    tester.script("mkdir tests __pycache__; echo x | tee -a a.py tests/t.py __pycache__/a.pyc x.log")
    assert 'changed "a.py". Mode "tester" may edit' in tester.said and "Do not revert" in tester.said
    assert tester.changes() == ["added __pycache__/a.pyc", "added tests/t.py", "modified a.py!"]
    [warning] = warnings(project)
    assert "[breach]" in project.run("status", "--short").stdout
    assert f"undo --warning {warning['id']}" in project.run("status").stdout
    assert project.run("undo", "--warning", warning["id"]).returncode == 0
    assert (
        git(project.root, "diff") == "" and (project.root / "tests/t.py").exists() and warnings(project) == []
    )


def test_breach_can_be_kept(project, tester):
    tester.script("echo x >> a.py")
    assert 'Kept the changes to "a.py"' in project.run("keep").stdout
    assert tester.changes() == ["modified a.py"] and warnings(project) == []
    assert project.json("keep")["error"]["code"] == "nothing-to-undo"


@pytest.mark.parametrize(
    ("path", "why"), [("b.py", "is denied by"), (".mcp.json", "sets what agents may do")]
)
def test_denied_or_protected_file_is_a_breach_in_any_mode(project, one, path, why):
    project.settings('deny.edit = ["b.py"]')
    one.script(f"echo x | tee -a a.py {path}")
    assert why in one.said and any(each.endswith(f"{path}!") for each in one.changes())


def test_what_the_user_allowed_or_saved_is_no_breach(project, tester):
    assert tester.verdict("echo x >> a.py") == "deny"
    project.run("allow")
    tester.shell("echo x >> a.py")
    with tester.running():
        project.now += 1
        project.workspace.process.editors.note_save(str(project.write("b.py", "mine")))
    assert tester.changes() == ["modified a.py", "modified b.py?"] and warnings(project) == []


@pytest.mark.parametrize("is_hidden", [False, True])
@pytest.mark.parametrize(
    "command", ["git reset --hard", "git checkout .", "git clean -fd", "rm -r src", "git stash -u"]
)
def test_discarded_work_comes_back_with_one_command(project, one, command, is_hidden):
    shell(
        project,
        "echo staged >> a.py; git add .; echo more >> src/c.py; echo x > src/new; chmod 700 src/new",
    )
    before = snapshot(project.root)
    (one.script if is_hidden else one.shell)(command)
    assert snapshot(project.root) != before and "not the agent's own" in one.said
    assert "[work lost]" in project.run("status", "--short").stdout
    assert project.run("undo", "--agent", "one").returncode == 0
    assert snapshot(project.root) == before and warnings(project) == []


def test_ignored_file_that_git_cleans_comes_back_beside_another_command(project, one, two):
    project.write(".env", "KEY=1")
    project.write("a.py", "mine")
    before = snapshot(project.root)
    with two.running():
        one.shell("git reset --hard && git clean -fdx")
    assert one.changes() == ["deleted .env", "modified a.py"]
    undo(project, warning=warnings(project)[0]["id"])
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    "command", ["git checkout b.py", "rm own src/c.py old.log", "mv mine moved", "git commit -am x"]
)
def test_no_warning_where_nobody_elses_work_is_lost(project, one, command):
    for name in ("mine", "a.py", "old.log"):
        project.write(name, "mine")
    one.script("echo x | tee -a own b.py")
    one.shell(command)
    assert warnings(project) == []


@pytest.mark.parametrize(
    "commands",
    [
        ["git stash", "git stash pop"],
        ["git stash -u", "git merge side", "git stash apply"],
        ["git stash && git merge side && git stash pop"],
        ["git pull --rebase --autostash . side"],
    ],
)
def test_work_that_comes_back_from_a_stash_is_no_change(project, one, commands):
    shell(project, "git checkout -b side; echo upstream >> a.py; git commit -am Side; git checkout -")
    shell(project, "sed -i 's/line 2$/mine/' a.py; echo mine > new")
    for command in commands:
        one.prompt()
        one.shell(command)
        assert ("Pop that stash" in one.said) == (command in ("git stash", "git stash -u")) == bool(one.said)
    assert warnings(project) == one.changes() == [] and "mine" in (project.root / "a.py").read_text()


def test_resolving_or_giving_up_a_merge_loses_no_work(project, one):
    shell(project, "git checkout -b side; echo 1 >> a.py; git commit -am 1; git checkout -")
    shell(project, "echo 2 >> a.py; git commit -am 2")
    for command in ("git merge side", "git checkout --theirs a.py", "git merge --abort"):
        one.shell(command)
        assert warnings(project) == []


def test_work_stays_anothers_through_renames(project, one):
    project.write("src/mine", "mine")
    for command in ("mv src lib", "mv lib old", "rm -r old"):
        one.shell(command)
    assert one.said.count('"old/') == 1 and '"old/mine"' in one.said


def test_removing_anothers_worktree(project, one):
    other = Worker(project, "other", worktree(project.root, project.base / "tree"))
    other.write("a.py", "theirs")
    assert one.verdict("git worktree remove --force ../tree") == "ask"
    one.shell("git worktree remove --force ../tree")
    undo(project, warning=warnings(project)[0]["id"])
    assert (other.folder / "a.py").read_text() == "theirs"


def test_call_that_the_user_declines_is_blamed_for_nothing(project, one, two):
    one.script("echo x > new")
    declined = {"tool_name": "Bash", "tool_input": {"command": "git clean -fd"}, "tool_use_id": "declined"}
    assert two.send("PreToolUse", **declined) == "ask"
    two.script("rm new")
    assert len(warnings(project)) == 1
    one.script("echo x >> a.py")
    project.write("b.py", "mine")
    two.send("Stop")
    assert (one.changes(), two.changes()) == (["added new", "modified a.py"], ["deleted new"])


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("git reset --hard", '"a.py"'),
        ("git checkout -- a.py", '"a.py"'),
        ("git stash && make && git stash pop", '"a.py"'),
        ("git stash -u", '"a.py" and "src/new"'),
        ("git clean -fd", '"src/new"'),
        ("git commit -am Mine", '"a.py"'),
        ("git add -A && git commit -m Mine", '"a.py" and "src/new"'),
        ("cd src; git add .; git commit -m Mine", '"src/new"'),
        ("rm -r src", '"src/new"'),
        ("git add b.py && git commit -m Mine", None),
        ("git commit -m Mine b.py", None),
        ("git restore b.py", None),
        ("git add -A", None),
        ("git checkout -b side", None),
    ],
)
def test_taking_anothers_work_is_asked_about(project, one, two, command, files):
    one.script("echo x | tee -a a.py src/new")
    two.write("b.py", "x")
    if files:
        assert two.verdict(command) == "ask" and "claude one, in " in two.said
        assert files in two.said or " and ".join(files.split(" and ")[::-1]) in two.said
    else:
        assert two.verdict(command) is None


def test_what_another_has_staged_counts(project, one, two):
    one.shell("echo x >> a.py; git add a.py")
    assert two.verdict("git commit -m Mine") == "ask"


@pytest.mark.parametrize("reason", ["committed", "ended", "undone", "subagent", "off"])
def test_work_that_is_no_longer_anothers(project, one, two, reason):
    one.write("a.py", "x")
    assert two.verdict("git commit -am Mine") == "ask"
    if reason == "committed":
        shell(project, "git commit -am Theirs")
        two.write("a.py", "y")
    elif reason == "ended":
        one.send("SessionEnd")
    elif reason == "undone":
        one.undo()
        project.write("a.py", "mine")
    elif reason == "subagent":
        two = Worker(project, "one", agent_id="sub")
    else:
        project.settings("record_changes = false")
    assert two.verdict("git commit -am Mine") is None


def test_anothers_stash(project, one, two):
    one.write("a.py", "x")
    one.shell("git stash")
    for command in (
        "git stash pop",
        "git stash drop 'stash@{0}'",
        "git stash clear",
        "git stash; git stash pop",
    ):
        assert two.verdict(command) == "ask" and "a stash of claude one" in two.said
    assert one.verdict("git stash pop") is two.verdict("git stash apply") is None
    two.write("b.py", "x")
    assert two.verdict("git stash; make; git stash pop") is None
    two.shell("git stash")
    assert [two.verdict(f"git stash drop {position}") for position in (0, 1)] == [None, "ask"]


def test_agent_that_edits_anothers_file_is_told_once(project, one, two):
    one.write("a.py", "x")
    with two.calling("Write", {"file_path": "a.py"}):
        assert 'another agent: claude one, in "a.py"' in two.said
        project.write("a.py", "y")
    two.write("a.py", "z")
    assert two.said == ""
