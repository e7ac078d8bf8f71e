"""`run apply` is all or nothing, on the real bytes of the user's files."""

import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import settings

from tests.support.interrupting import Interrupter
from tests.support.site import commit_all, git

LINES = "".join(f"line {number}\n" for number in range(12))


@pytest.fixture(autouse=True)
def notes(site, runs):
    runs.use_fake()
    path = site.write("notes", LINES)
    commit_all(site.root)
    return path


def wrap_git(site, after):
    """Put a Git first on the PATH that runs a shell line after the real one."""
    script = f'#!/bin/sh\n{shutil.which("git")} "$@"\ncode=$?\n{after}\nexit $code\n'
    site.write(site.base / "bin/git", script).chmod(0o755)
    site.environment["PATH"] = f"{site.base / 'bin'}:{site.environment['PATH']}"


def tree(folder):
    """All that is under a folder, but for Git's own files."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if name.parts[0] != ".git":
            found[name] = (path.is_file() and path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
    return found


def test_file_saved_during_the_merge_is_kept(site, runs, notes):
    id = runs.finished("echo theirs >> notes; echo new > new")
    site.write(notes, f"mine\n{LINES}")
    wrap_git(site, f'case "$*" in *merge-*) echo saved > {notes};; esac')
    assert "changed meanwhile" in runs.refused("apply", id)
    assert notes.read_text() == "saved\n" and not (site.root / "new").exists()


@pytest.mark.parametrize(
    ("task", "expected"),
    [("echo theirs >> notes", f"mine\n{LINES}theirs\n"), ("sed -i '1i theirs' notes", f"mine\n{LINES}")],
    ids=["merged", "conflict"],
)
def test_edits_that_git_assumes_away_are_kept(site, runs, notes, task, expected):
    id = runs.finished(task)
    git(site.root, "update-index", "--assume-unchanged", "notes")
    site.write(notes, f"mine\n{LINES}")
    site.run("run", "apply", id)
    assert notes.read_text() == expected


def test_what_a_clean_filter_hides_is_kept(site, runs, notes):
    git(site.root, "config", "filter.outputs.clean", "grep -v ^output")
    site.write(".gitattributes", "notes filter=outputs\n")
    commit_all(site.root)
    id = runs.finished("echo theirs >> notes")
    site.write(notes, f"output 42\n{LINES}")
    runs.do("apply", id)
    assert notes.read_text() == f"output 42\n{LINES}theirs\n"


@pytest.mark.parametrize(("task", "expected"), [("echo theirs >> notes", 0o600), ("chmod +x notes", 0o700)])
def test_private_file_stays_private(runs, notes, task, expected):
    notes.chmod(0o600)
    runs.do("apply", runs.finished(task))
    assert stat.S_IMODE(notes.stat().st_mode) == expected


def test_line_ends_stay_the_users(site, runs, notes):
    id = runs.finished("echo theirs >> notes")
    site.write(notes, LINES.replace("\n", "\r\n"))
    runs.do("apply", id)
    assert notes.read_bytes() == f"{LINES}theirs\n".replace("\n", "\r\n").encode()


def test_folder_and_file_change_places(site, runs, notes):
    runs.do("apply", runs.finished("rm -r src notes; echo file > src; mkdir notes; echo inner > notes/a"))
    assert [(site.root / name).read_text() for name in ("src", "notes/a")] == ["file\n", "inner\n"]


def test_edits_follow_a_rename_on_either_side(site, runs, notes):
    site.write("other", LINES.upper())
    commit_all(site.root)
    id = runs.finished("mv notes renamed; echo theirs >> other")
    site.write(notes, f"mine\n{LINES}")
    (site.root / "other").rename(site.root / "moved")
    runs.do("apply", id)
    assert (site.root / "renamed").read_text() == f"mine\n{LINES}" and not notes.exists()
    assert (site.root / "moved").read_text() == f"{LINES.upper()}theirs\n"


def test_one_empty_file_is_no_rename_of_another(site, runs):
    commit_all(site.write("package/__init__.py", "").parents[1])
    id = runs.finished("echo theirs > package/__init__.py")
    shutil.rmtree(site.root / "package")
    unrelated = site.write("todo", "")
    assert "conflicts" in runs.refused("apply", id) and unrelated.read_text() == ""


def test_work_outside_a_sparse_checkout_is_kept(site, runs):
    commit_all(site.write("far/a", "old\n").parents[1])
    site.write("farther/b", "untouched\n")
    commit_all(site.root)
    git(site.root, "sparse-checkout", "set", "src")
    id = runs.finished("mkdir far new; echo work > far/a; echo work > new/c")
    runs.do("archive", id)
    changed = git(site.root, "diff", "--name-only", "HEAD", runs.show(id)["branch"])
    assert changed.split() == ["far/a", "new/c"]


def test_conflict_has_its_code_whatever_language_git_speaks(site, runs, notes):
    id = runs.finished("echo theirs > notes")
    site.write(notes, "mine\n")
    translated = f'#!/bin/bash\nset -o pipefail\n{shutil.which("git")} "$@" | sed s/CONFLICT/KONFLIKT/\n'
    wrap_git(site, "")
    site.write(site.base / "bin/git", translated)
    assert site.json("run", "apply", id)["error"]["code"] == "run-conflict"


def test_each_replaced_file_has_a_copy(site, runs, notes):
    id = runs.finished("echo theirs >> notes")
    site.write(notes, f"mine\n{LINES}")
    runs.do("apply", id)
    [copy] = site.state.glob(f"runs/{id}/before-apply/*/notes")
    assert copy.read_text() == f"mine\n{LINES}"


def test_signals_and_kills_leave_every_file_old_or_every_file_new(site, runs, chance):
    for name in ("a", "b", "c", "gone/d", "gone/e"):
        site.write(name, LINES + name)
    commit_all(site.root)
    id = runs.finished(
        "for f in a b c; do echo theirs >> $f; done; rm -r gone; mkdir -p n/m; touch n/m/o gone"
    )
    for name in ("a", "b", "untracked"):
        site.write(name, f"mine\n{LINES}{name}").chmod(0o600)
    shutil.copytree(site.root, site.base / "old", ignore=shutil.ignore_patterns(".git"))
    store = site.enter_context(closing(sqlite3.connect(site.state / "state.db", isolation_level=None)))
    [(record,)] = store.execute("SELECT data FROM runs").fetchall()

    def start_over():
        for path in set(site.root.iterdir()) - {site.root / ".git"}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(site.base / "old", site.root, dirs_exist_ok=True)
        store.execute("UPDATE runs SET data = ?", [record])

    old, interrupter = tree(site.root), Interrupter(site)
    interrupter.run("run", "apply", id)  # the first also commits the run's work, and so takes more steps
    start_over()
    steps = interrupter.run("run", "apply", id)
    new = tree(site.root)
    assert new != old

    count, reports = settings().max_examples // 4, set()
    trials = [(chance.choice([2, 15, 1, 9, 9, 9]), chance.randint(steps // 3, steps)) for _ in range(count)]
    for sending, at in [*trials, *((signal.SIGKILL, steps - back) for back in range(3))]:
        start_over()
        interrupter.run("run", "apply", id, sending=sending, at=at)
        left = tree(site.root)
        assert sending == signal.SIGKILL or left in (old, new), (sending, at)
        interrupter.run("status")
        said = interrupter.log.read_text()
        assert tree(site.root) in (old, new), (sending, at, said)
        if left not in (old, new) or "cut short" in said:
            assert ("It is rolled back" if tree(site.root) == old else "It is completed") in said
            reports.add(tree(site.root) == old)
    assert True in reports


def test_kill_after_the_last_file_is_completed(site, runs, notes):
    id = runs.finished("echo theirs >> notes")
    killer = f"""
import os, sys
from lsp_server import cli
sys.addaudithook(lambda event, about: event == "os.remove" and about[0].endswith("applying.json") and os._exit(1))
sys.argv[1:] = ["run", "apply", "{id}"]
cli.main()"""
    subprocess.run([sys.executable, "-c", killer], cwd=site.root, env=site.environment)
    assert "It is completed" in site.run("status").stderr and notes.read_text() == f"{LINES}theirs\n"
    assert "nothing to apply" in runs.do("apply", id)


async def test_unsaved_buffer_is_left_alone(site, runs, notes, client):
    id = runs.finished("echo theirs >> notes")
    await client.ask("noteBuffer", uri=notes.as_uri(), state="unsaved")
    assert 'unsaved changes to "notes"' in site.run("run", "apply", id).stderr and notes.read_text() == LINES
    await client.ask("noteBuffer", uri=notes.as_uri(), state="clean")
    assert "Applied" in runs.do("apply", id)
