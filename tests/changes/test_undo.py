"""Taking an agent's changes back."""

import signal

import pytest

from lsp_server.model.refusal import Refusal
from tests.support.interrupting import Interrupter
from tests.support.workers import shell, snapshot, undo

pytestmark = pytest.mark.posix


def replace(project, path, old, new):
    file = project.root / path
    file.write_text(file.read_text().replace(f"{old}\n", f"{new}\n"))


def edit(worker, path, old, new):
    with worker.calling("Edit", {"file_path": path}):
        replace(worker.site, path, old, new)


def refusal(action, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **options)
    return f"{caught.value.code}: {caught.value}"


def test_others_edits_stay_before_between_and_after(project, one, two):
    replace(project, "a.py", "line 1", "user before")
    edit(one, "a.py", "line 3", "one")
    edit(two, "a.py", "line 6", "two")
    edit(one, "a.py", "line 9", "one again")
    replace(project, "a.py", "line 12", "user after")
    mixed = (project.root / "a.py").read_text()
    assert [
        line
        for line in project.run("changes", "--agent", "one", "--diff").stdout.splitlines()[3:]
        if line[:1] == "+"
    ] == [
        "+one",
        "+one again",
    ]
    one.undo()
    assert (project.root / "a.py").read_text() == mixed.replace("one again", "line 9").replace(
        "one\n", "line 3\n"
    )
    assert (one.changes(), two.changes()) == ([], ["modified a.py"])
    undo(project, is_redo=True)
    assert (project.root / "a.py").read_text() == mixed and one.changes() == ["modified a.py"]


def test_turn_by_turn_and_back(project, one):
    states = [snapshot(project.root)]
    for command in ("echo 1 >> a.py; mkdir -p d/e; echo > d/e/f", "rm -r src; echo > src; chmod +x a.py"):
        one.prompt()
        one.script(command)
        states.append(snapshot(project.root))
    for expected in states[1::-1]:
        one.undo()
        assert snapshot(project.root) == expected
    assert not (project.root / "d").exists() and refusal(one.undo).startswith("nothing-to-undo")
    for expected in states[1:]:
        undo(project, is_redo=True)
        assert snapshot(project.root) == expected
    assert refusal(undo, project, is_redo=True).startswith("nothing-to-undo")
    one.undo(is_all=True)
    assert snapshot(project.root) == states[0]


def test_some_paths_from_the_command_line(project, one):
    one.script("echo x | tee -a a.py b.py src/c.py")
    before = snapshot(project.root)
    said = project.run("undo", "--agent", "one", "--dry-run").stdout
    assert "rewrite  b.py" in said and snapshot(project.root) == before
    assert project.run("undo", "--agent", "one", ".", "../a.py", cwd=project.root / "src").returncode == 0
    assert one.changes() == ["modified b.py"]
    assert project.json("undo", "--agent", "one", "a.py")["error"]["code"] == "nothing-to-undo"
    assert [
        project.run("undo", *flags).returncode for flags in ([], ["--agent", "one", "--all", "b.py"])
    ] == [2, 2]


@pytest.mark.parametrize(
    "later", ["sed -i s/theirs/mine/ b.py", "rm b.py", "echo mine >> new", "echo mine > a.py", "mkdir a.py"]
)
def test_conflict_changes_nothing_and_names_the_file(project, one, later):
    one.script("rm a.py; sed -i 's/line 5/theirs/' b.py src/c.py; echo x > new")
    shell(project, later)
    before = snapshot(project.root)
    said = refusal(one.undo)
    assert said.startswith("undo-conflict") and f'"{later.split()[-1]}"' in said
    assert snapshot(project.root) == before and not list(project.state.glob("undoing/*"))


def test_change_that_is_not_sure_needs_its_path(project, one, two):
    with two.running():
        one.script("echo x >> a.py")
    assert 'may have changed "a.py"' in refusal(one.undo)
    one.write("b.py", "x")
    assert 'may have changed "a.py"' in one.undo().message and one.changes() == ["modified a.py?"]
    one.undo("a.py")
    assert one.changes() == two.changes() == []


def test_later_edit_goes_back_with_a_renamed_file(project, one):
    one.shell("mv a.py between.py")
    one.shell("mv between.py renamed.py")
    replace(project, "renamed.py", "line 3", "mine")
    content = (project.root / "renamed.py").read_text()
    one.undo()
    assert (project.root / "a.py").read_text() == content and not (project.root / "renamed.py").exists()


def test_change_that_is_stashed_stays_on_record(project, one):
    one.write("a.py", "x")
    shell(project, "git stash")
    assert "no longer hold" in refusal(one.undo)
    shell(project, "git stash pop")
    assert len(one.undo().files) == 1


def test_agent_is_told_once_and_is_not_blamed(project, one, two):
    one.write("a.py", "x")
    with two.running():
        one.undo()
    assert 'has undone your changes to "a.py"' in one.read() and one.read() == ""
    assert two.changes() == []


@pytest.mark.parametrize(
    "command", ["agent-modes undo --agent two", "uvx agent-modes undo --redo", "agent-modes keep"]
)
def test_agent_cannot_undo(project, command):
    assert project.verdict("execute_command", command=command) == "deny self-approval"


def test_diff_shows_no_denied_file_and_obeys_no_escape(project, one):
    project.write("key.pem", "old_secret\n")
    one.script("echo new_secret > key.pem; printf '\\033[2J' > a.py; printf '\\0' > b.py")
    project.settings('deny.read = ["*.pem"]')
    said = project.run("changes", "--diff").stdout
    assert "secret" not in said and "a deny list covers" in said
    assert "+\\x1b[2J" in said and "Not shown: 1 bytes" in said
    assert not any(b"old_secret\n" in path.read_bytes() for path in project.state.glob("state.db*"))


async def test_unsaved_buffer_is_left_alone(project, one, connect):
    one.write("a.py", "theirs\n")
    client, file = await connect(), project.root / "a.py"
    await client.open("stale\n", "a.py", expect_diagnostics=False)

    def change(text):
        document = {"uri": client.uri, "version": 2}
        client.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    change("theirs\nand mine\n")
    await client.ask("current")
    assert 'unsaved changes to "a.py"' in project.run("undo", "--agent", "one").stderr
    change("theirs\n")  # as in a reload
    assert (await client.ask("undo", agent="one"))["files"] == [{"path": "a.py", "change": "modified"}]

    await client.ask("noteBuffer", uri=file.as_uri(), state="unsaved")
    assert project.json("undo", "--redo")["error"]["code"] == "undo-conflict"
    await client.stop()
    assert project.run("undo", "--redo").returncode == 0


async def test_save_in_an_editor_casts_doubt(project, one, client):
    with one.running():
        shell(project, "echo x | tee -a a.py b.py")
        await client.ask("noteBuffer", uri=(project.root / "b.py").as_uri(), state="saved")
    assert one.changes() == ["modified a.py", "modified b.py?"]
    listed = await client.ask("changes", agent="one")
    assert listed == project.json("changes", "--agent", "one")
    versions = await client.ask("changes/file", agent="one", path=listed["changes"][0]["uri"])
    assert versions["after"] == versions["before"] + "x\n"


def test_fifty_kills_leave_every_file_old_or_every_file_new(project, one, chance):
    one.script("sed -i 's/line 2$/theirs/' a.py b.py; rm -r src; mkdir -p n/m; touch n/m/o src")
    replace(project, "a.py", "line 9", "mine")
    old, interrupter, command = snapshot(project.root), Interrupter(project), ("undo", "--agent", "one")
    steps = interrupter.run(*command)
    new, reports = snapshot(project.root), set()
    assert new != old
    for at in [*(chance.randint(steps // 3, steps) for _ in range(47)), steps - 2, steps - 1, steps]:
        if snapshot(project.root) == new:
            undo(project, is_redo=True)
        interrupter.run(*command, sending=signal.SIGKILL, at=at)
        interrupter.run("status")
        said, now = interrupter.log.read_text(), snapshot(project.root)
        assert now in (old, new) and bool(one.changes()) == (now == old), (at, said)
        reports.add("rolled back" in said)
    assert reports == {True, False}
