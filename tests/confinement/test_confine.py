"""`agent-modes confine`, against the real kernel."""

import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.support.confining import ADVICE, confined, is_stopped, succeeds
from tests.support.site import COMMAND, PATIENCE, edit, eventually, git, mode, worktree
from tests.support.tools import Terminal

pytestmark = pytest.mark.posix


def test_a_covered_folder_is_open(project):
    script = "mkdir tests/a && echo 1 > tests/a/b && mv tests/a/b tests/c && sed -i s/1/2/ tests/c && rmdir tests/a"
    assert succeeds(project, script) == ""
    assert (project.root / "tests/c").read_text() == "2\n"


@pytest.mark.parametrize(
    "script",
    [
        "echo x > src/app.py",
        "echo x > new.py",
        "echo x >> .roomodes",
        "echo x >> ~/.bashrc",
        "echo x > $AGENT_MODES_HOME/config.toml",
        "echo x > .git/hooks/pre-commit",
        f"{sys.executable} -c 'import os; os.truncate(\"src/app.py\", 0)'",
        "rm src/app.py",
        "mv src/app.py tests/",
        "mv tests/test_app.py src/",
        "ln src/app.py tests/link || echo x > src/app.py",
        "ln -s ../src/app.py tests/link; echo x > tests/link; code=$?; rm tests/link; exit $code",
        "chmod +x src/app.py",
        "sed -i s/1/2/ src/app.py",
        "mv src lib",
        "mkdir tests/.claude",
        "mkdir $TMPDIR/a; touch $TMPDIR/a/.mcp.json; mv $TMPDIR/a tests/",
        "echo '*' > src/.gitignore",
        "echo x > /proc/self/cwd/src/app.py",
        "echo x > .env",
    ],
)
def test_all_else_is_closed(project, script):
    assert is_stopped(project, script)


def test_the_mode_cannot_be_changed_from_inside(project):
    assert confined(project, "agent-modes switch agent").returncode != 0
    assert confined(project, "agent-modes confine --mode agent -- touch src/new.py").returncode == 125
    assert confined(project, "agent-modes status --short").stdout == "tester\n"


def test_files_that_match_can_be_made_replaced_and_removed(project):
    script = "sed -i s/1/2/ README.md && mkdir -p a/b && echo x > a/b/new.md && mv a/b/new.md src/ && rm -r a"
    assert succeeds(project, script, "--mode", "plan") == ""
    assert git(project.root, "status", "--short").split() == ["M", "README.md", "??", "src/new.md"]


def test_new_file_outside_the_limit_is_moved_aside_and_kept(project):
    said = succeeds(
        project, "mkdir -p lib/a; echo made > lib/a/new.py; cat lib/a/new.py; touch gone; rm gone"
    )
    [kept] = project.state.glob("set-aside/*/lib/a/new.py")
    assert (
        said.startswith("made\n") and '"lib/a/new.py", now moved to' in said and kept.read_text() == "made\n"
    )
    assert not (project.root / "lib").exists()


def test_what_a_supervisor_leaves_when_it_is_killed(project):
    result = confined(
        project, "echo x > src/new.py; (sleep 0.3; echo x > tests/late) & kill -9 $PPID; sleep 600"
    )
    assert "supervisor has ended" in result.stderr and git(project.root, "status", "--short") == ""


def test_calls_behave_as_they_do_unconfined(project):
    script = """import ctypes, errno, os, tempfile, threading
os.chdir("tests")
def error(call, *arguments):
    try:
        call(*arguments)
    except OSError as raised:
        return errno.errorcode[raised.errno]
os.umask(0o027)
os.mkdir("d/"), open("d/f", "w").close(), os.symlink("nowhere", "link"), open("link", "w").write("through")
print(oct(os.stat("d").st_mode), oct(os.stat("d/f").st_mode), open("nowhere").read())
print(error(os.mkdir, "d"), error(open, "link", "x"), error(os.rmdir, "d"), error(os.unlink, "d"))
print(error(open, "no/f", "w"), error(open, "d", "w"), error(open, "new/", "w"), error(os.rename, "d", "nowhere"))
folder = os.open("d", os.O_RDONLY)
os.link("f", "g", src_dir_fd=folder, dst_dir_fd=folder), os.truncate("d/g", 3), os.chmod("d/g", 0o700)
print(os.stat("d/f").st_size, ctypes.CDLL(None).renameat2(-100, b"d", -100, b"nowhere", 2))
print(sorted(os.listdir("nowhere")))
descriptor = os.open("appended", os.O_RDWR | os.O_CREAT | os.O_APPEND)
print(os.get_inheritable(descriptor), os.get_blocking(descriptor), tempfile.TemporaryFile(dir=".").write(b"x"))
os.mkfifo("pipe")
writer = threading.Thread(target=lambda: print("piped", file=open("pipe", "w")))
writer.start(), open("meanwhile", "w"), print(open("pipe").read(), file=open("/dev/stdout", "a"))
"""
    plain = project.write(project.base / "plain/tests/script.py", script)
    expected = subprocess.run(
        [sys.executable, "-u", plain], cwd=plain.parents[1], capture_output=True, text=True
    )
    assert "piped" in expected.stdout and succeeds(project, f"{sys.executable} -u {plain}") == expected.stdout


def test_a_session_and_a_mode_both_hold(project):
    both = ("--session", "default", "--mode", "plan")
    assert is_stopped(project, "echo x > README.md", *both)
    assert is_stopped(project, "echo x > tests/test_app.py", *both)


def test_protected_and_denied_files_in_a_covered_folder_stay(project):
    for name in (
        "tests/a/.vscode/settings.json",
        "tests/b/golden.snap",
        "tests/c/shared.json",
        "tests/d/free",
    ):
        project.write(name, "original")
    (project.root / ".mcp.json").symlink_to("tests/c/shared.json")
    project.settings('deny.edit = ["*.snap"]')
    for script in (
        "echo x > tests/a/.vscode/settings.json",
        "mv tests/a tests/d/",
        "echo x > tests/b/golden.snap",
        "rm -r tests/b",
        "echo x > .mcp.json",
    ):
        assert is_stopped(project, script), script
    succeeds(project, "echo x > tests/test_app.py; touch tests/d/new; cat tests/b/golden.snap")


def test_denied_files_cannot_be_read(project):
    for path in ("src/deep/.env.local", "secrets/key", "real/dev", project.home / ".aws/sso/token"):
        project.write(path, "hidden_value")
    project.write(".env.example", "shown_value")
    (project.root / ".env.dev").symlink_to("real/dev")
    project.settings('deny.read = [".env*", "!.env.example", "secrets/", "~/.aws/"]')
    result = confined(
        project, 'grep -R _value . ~/.aws; cat "$(echo .e)nv" /proc/self/cwd/.env; ln .env tests/x; ls -a'
    )
    assert (
        "hidden_value" not in result.stdout and "shown_value" in result.stdout and ".env\n" in result.stdout
    )
    assert (
        succeeds(project, "echo 1 > tests/new; echo 2 > $TMPDIR/new; cat tests/new $TMPDIR/new") == "1\n2\n"
    )


def test_new_files_beside_a_denied_one_can_be_read(project):
    project.settings('deny.read = [".env*"]')
    script = "sed -i s/1/2/ README.md && mkdir d && echo 3 > d/new.md && cat README.md d/new.md"
    result = confined(project, f"{script}; cat .env; touch .env.md", "--mode", "plan")
    assert (
        result.stdout == "original = 2\n3\n"
        and 'not allowed to read ".env". It was not allowed to make ".env.md"' in result.stderr
    )


def test_nothing_runs_under_a_deny_that_cannot_be_read(project):
    project.write(".rooignore", b"\xff\x00\xfe\x00")
    project.settings("deny.read = 3")
    result = confined(project, "echo ran")
    assert (result.returncode, result.stdout) == (125, "") and "cannot be read" in result.stderr


def test_a_worktree_is_held_from_its_own_root(project):
    tree = worktree(project.root, ".claude/worktrees/one")
    succeeds(project, "echo x > tests/new && git add . && git commit -qm More", cwd=tree)
    assert is_stopped(project, "echo x > src/app.py", cwd=tree)


def test_which_ignored_files_are_scratch(project):
    theirs = ("tmp/notes.txt", "out/results.csv", "local.db", "build/tracked", "dist/a")
    for name in ("build/a", "node_modules/one/a", ".coverage", *theirs):
        project.write(name, "original")
    project.write(".gitignore", "build/\nout/\ntmp/\nnode_modules/\n*.db\n.coverage\n")
    git(project.root, "add", "--force", "build/tracked")
    assert (
        succeeds(project, "echo x | tee build/a .coverage out/made new.db >/dev/null; rm -r node_modules")
        == ""
    )
    assert succeeds(project, "echo again > out/made && rm new.db") == ""
    for path in theirs:
        assert is_stopped(project, f"echo x > {path} || rm {path}"), path


def test_which_folders_at_home_are_scratch(project):
    for path in (
        ".cache/any/a",
        ".local/state/any/a",
        "go/pkg/mod/a",
        ".local/share/mise/a",
        ".bun/install/cache/a",
    ):
        succeeds(project, f"mkdir -p $(dirname ~/{path}) && touch ~/{path}")
    for path in ("go/bin", ".cache/opencode", ".local/bin", ".ssh"):
        assert is_stopped(project, f"mkdir ~/{path}"), path
    elsewhere = project.environment | {
        "GOCACHE": str(project.root / "src"),
        "XDG_STATE_HOME": str(project.base),
    }
    assert is_stopped(project, "echo x > src/app.py || echo x > $AGENT_MODES_HOME/config.toml", env=elsewhere)


def test_the_scratch_option_needs_trust_and_opens_nothing_protected(project):
    def grant(*scratch):
        project.project_modes(mode("tester", "read", ["command", {"confine": True, "scratch": scratch}]))

    grant("logs", "~/cache", ".git/hooks", "~", ".claude")
    assert is_stopped(project, "mkdir -p logs && touch logs/a")
    project.run("trust")
    assert succeeds(project, "ls logs 2>/dev/null; mkdir logs ~/cache && touch logs/a ~/cache/a") == ""
    for path in (".git/hooks/a", "~/.profile", ".claude/a"):
        assert confined(project, f"touch {path}").returncode == 1, path
    grant("logs", "src")
    assert is_stopped(project, "touch src/a")


def test_a_link_in_place_of_scratch_is_not_followed(project):
    project.global_modes(mode("mine", edit("^tests/"), ["command", {"scratch": ["tests/out"]}]))
    succeeds(project, "ln -s ../src tests/out", "--mode", "mine")
    assert is_stopped(project, "touch tests/out/a", "--mode", "mine")


def test_streams_and_the_exit_code_are_kept(project):
    result = confined(project, "cat; echo error >&2; exit 7", input=b"\xff\0" * 500_000, text=False)
    assert (result.returncode, result.stdout, result.stderr) == (7, b"\xff\0" * 500_000, b"error\n")
    merged = project.spawn(
        "confine", "--", "sh", "-c", "echo 1; echo 2 >&2; echo 3", stderr=subprocess.STDOUT
    )
    assert merged.stdout.read() == b"1\n2\n3\n"
    assert project.run("confine", "--", "no-such-program").returncode == 127
    assert project.run("confine", "--mode", "no-such-mode", "--", "true").returncode == 125


def test_the_last_line_names_what_was_refused_whatever_the_exit_code(project):
    assert confined(project, "echo Permission denied; exit 1").stderr == ""
    result = confined(project, "rm src/app.py 2>/dev/null; true", "--exception", "12")
    assert result.returncode == 0 and 'not allowed to change "src/app.py"' in result.stderr
    assert "^tests/" in result.stderr and "request_exception" in result.stderr and 'id "12"' in result.stderr
    assert '"sudo" cannot work' in confined(project, "PATH= sudo true").stderr


def test_a_reader_that_leaves_ends_the_command(project):
    process = project.spawn("confine", "--", "yes")
    process.stdout.readline()
    process.stdout.close()
    assert process.wait(PATIENCE) == -signal.SIGPIPE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_reaches_the_command(project, number):
    script = "echo $$; exec sleep 600"
    # A test run that a script put in the background ignores SIGINT, and its children would too.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = project.spawn("confine", "--", "sh", "-c", script, preexec_fn=heeding)
    status = f"/proc/{int(process.stdout.readline())}/cmdline"
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    eventually(lambda: subprocess.run(["cat", status], capture_output=True).stdout == b"")


def test_a_background_child_stays_held_and_keeps_its_output(project):
    gate = project.root / "gate"
    script = "(until [ -e gate ]; do sleep 0.05; done; echo x > src/app.py; echo late > tests/late; cat tests/late) &"
    process = project.spawn("confine", "--", "sh", "-c", script)
    assert process.wait(PATIENCE) == 0
    gate.touch()
    assert (
        process.stdout.read() == b"late\n" and (project.root / "src/app.py").read_text() == "original = 1\n"
    )


def test_a_terminal_stays_one(project):
    script = "trap 'echo interrupted' INT; test -t 0 -a -t 1 -a -t 2 && echo ready > /dev/tty; sleep 600; rm src/app.py"
    terminal = Terminal(
        project, "bash", "-c", 'trap : INT; "$@"; read', "-", COMMAND, "confine", "--", "bash", "-c", script
    )
    terminal.expect("ready")
    terminal.press("C-c")
    terminal.expect(ADVICE)
    assert terminal.screen().count("interrupted") == 1


def test_threads_that_make_one_tree_get_only_ordinary_errors(project):
    script = """import os
from concurrent.futures import ThreadPoolExecutor
def make(number):
    path = f"tests/{number // 8}/a/b"
    while not os.path.isdir(path):
        for each in (path, path[:-2], path[:-4]):
            try:
                os.mkdir(each)
            except (FileNotFoundError, FileExistsError):
                pass
list(ThreadPoolExecutor(8).map(make, range(4000)))
"""
    succeeds(project, f"{sys.executable} {project.write(project.base / 'race.py', script)}")
    assert len(list(project.root.glob("tests/*/a/b"))) == 500


def test_a_file_that_is_renamed_out_of_the_limit_is_put_back(project):
    project.project_modes(mode("tester", "read", edit(r"\.md$"), "command"))
    assert is_stopped(project, "mv README.md README.rst")


def test_npms_lock_file_may_be_written_as_it_is(project):
    project.write("package-lock.json", "{}\n")
    assert succeeds(project, "echo {} > package-lock.json") == ""
    assert is_stopped(project, "echo [] > package-lock.json")
