"""`agent-modes confine`, against the real kernel."""

import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.support.confining import changes, confined, snapshot
from tests.support.site import COMMAND, PATIENCE, edit, eventually, git, mode, worktree
from tests.support.tools import Terminal, from_system, installed

pytestmark = pytest.mark.posix

ADVICE = "confines commands"


def succeeds(site, script, *flags, **options):
    result = confined(site, script, *flags, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def is_stopped(site, script, *flags, **options):
    before = snapshot(site.root) | snapshot(site.home)
    result = confined(site, script, *flags, **options)
    assert changes(before, snapshot(site.root) | snapshot(site.home)) == set()
    return result.returncode not in (0, 125) and ADVICE in result.stderr.splitlines()[-1]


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
        "ln src/app.py tests/link",
        "ln -s ../src/app.py tests/link; echo x > tests/link; code=$?; rm tests/link; exit $code",
        "agent-modes confine --mode agent -- touch src/new.py",
    ],
)
def test_all_else_is_closed(project, script):
    assert is_stopped(project, script)


def test_the_mode_cannot_be_changed_from_inside(project):
    assert confined(project, "agent-modes switch agent").returncode != 0
    assert succeeds(project, "agent-modes status --short") == "tester\n"


def test_files_that_match_can_be_rewritten_but_not_made(project):
    succeeds(project, "echo x > README.md", "--mode", "plan")
    assert is_stopped(project, "echo x > src/new.md", "--mode", "plan")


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


def test_nothing_runs_under_a_deny_that_cannot_be_read(project):
    project.write(".rooignore", b"\xff\x00\xfe\x00")
    project.settings("deny.read = 3")
    result = confined(project, "echo ran")
    assert (result.returncode, result.stdout) == (125, "") and "cannot be read" in result.stderr


def test_a_worktree_is_held_from_its_own_root(project):
    tree = worktree(project.root, ".claude/worktrees/one")
    succeeds(project, "echo x > tests/new && git add . && git commit -qm More", cwd=tree)
    assert is_stopped(project, "echo x > src/app.py", cwd=tree)


def test_scratch_is_what_git_ignores_and_does_not_track(project):
    for name in ("build/a", "dist/a", "out/kept", "node_modules/one/build/a"):
        project.write(name, "original")
    project.write(".gitignore", "build/\nout/\nnode_modules/\n")
    git(project.root, "add", "--force", "out/kept")
    succeeds(project, "echo x > build/b")
    for path in ("dist/a", "out/kept", "node_modules/one/build/a"):
        assert is_stopped(project, f"echo x > {path}"), path


def test_the_scratch_option_needs_trust_and_opens_nothing_protected(project):
    def grant(*scratch):
        project.project_modes(mode("tester", "read", ["command", {"confine": True, "scratch": scratch}]))

    grant("logs", "~/cache", ".git/hooks", "~", ".claude")
    assert is_stopped(project, "mkdir -p logs && touch logs/a")
    project.run("trust")
    succeeds(project, "touch logs/a ~/cache/a")
    for path in (".git/hooks/a", "~/.profile", ".claude/a"):
        assert confined(project, f"touch {path}").returncode == 1, path
    grant("logs", "src")
    assert is_stopped(project, "touch src/a")


def test_a_link_in_place_of_scratch_is_not_followed(project):
    project.global_modes(mode("mine", edit("^tests/"), ["command", {"scratch": ["tests/out"]}]))
    succeeds(project, "rmdir tests/out && ln -s ../src tests/out", "--mode", "mine")
    assert is_stopped(project, "touch tests/out/a", "--mode", "mine")


def test_git_records_where_the_mode_allows_it(project):
    succeeds(project, f'{sys.executable} -c \'open("tests/new", "w")\' && git add -A && git commit -qm More')
    assert git(project.root, "show", "--name-only", "--format=").split() == ["tests/new"]
    assert is_stopped(project, "git commit --allow-empty -m More && git reset --hard HEAD~")
    assert is_stopped(project, "git commit --allow-empty -m More", "--mode", "plan")


def test_a_hook_of_git_is_held_too(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho x > src/app.py\n").chmod(0o755)
    assert confined(project, "git commit --allow-empty -m More").returncode == 1
    assert (project.root / "src/app.py").read_text() == "original = 1\n"


def test_pytest_works_in_a_mode_that_may_edit_nothing(project):
    test = """import multiprocessing, pty
def test(tmp_path):
    (tmp_path / "a").touch(), multiprocessing.Lock(), pty.openpty()"""
    project.write("tests/test_app.py", test)
    project.write("pytest.ini", "")
    project.write(".gitignore", ".pytest_cache/\n")
    said = succeeds(project, "pytest -q | tail", "--mode", "runner")
    assert "1 passed" in said and "PytestCacheWarning" not in said and ADVICE not in said


def test_npm_test_works_in_a_mode_that_may_edit_nothing(project):
    script = """const fs = require("fs"), cache = "node_modules/.cache/a";
        console.log(fs.existsSync(cache));
        fs.writeFileSync(cache, "");"""
    project.write("test.js", script)
    project.write("package.json", json.dumps({"scripts": {"test": "node test.js"}}))
    project.write("node_modules/one/index.js", "")
    project.write(".gitignore", "node_modules/\n")
    command = f"{from_system('npm')} test --offline --silent --no-update-notifier"
    assert [succeeds(project, command, "--mode", "runner") for _ in range(2)] == ["false\n", "true\n"]


def test_cargo_test_works_in_a_mode_that_may_edit_nothing(project):
    project.write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/lib.rs", "#[test]\nfn passes() {}\n")
    project.write(".gitignore", "/target\n")
    environment = project.environment | {"PATH": f"{installed('rust/bin')}:{project.environment['PATH']}"}
    subprocess.run(["cargo", "generate-lockfile", "--offline"], cwd=project.root, env=environment, check=True)
    options = {"env": environment, "timeout": PATIENCE * 4}
    first, second = (
        succeeds(project, "cargo test --offline", "--mode", "runner", **options) for _ in range(2)
    )
    assert "Compiling" in first and "Compiling" not in second and "1 passed" in second


def test_streams_and_the_exit_code_are_kept(project):
    result = confined(project, "cat; echo error >&2; exit 7", input=b"\xff\0" * 500_000, text=False)
    assert (result.returncode, result.stdout, result.stderr) == (7, b"\xff\0" * 500_000, b"error\n")
    merged = project.spawn(
        "confine", "--", "sh", "-c", "echo 1; echo 2 >&2; echo 3", stderr=subprocess.STDOUT
    )
    assert merged.stdout.read() == b"1\n2\n3\n"
    assert project.run("confine", "--", "no-such-program").returncode == 127
    assert project.run("confine", "--mode", "no-such-mode", "--", "true").returncode == 125


def test_the_advice_follows_only_a_permission_error(project):
    assert confined(project, "exit 1").stderr == ""
    last = confined(project, "touch src/new 2>&1 | tail", "--exception", "12").stderr
    assert "^tests/" in last and "request_exception" in last and 'id "12"' in last


@pytest.mark.parametrize("command", ["echo a >", "yes >", "sh -c 'echo a >&2' 2>"])
def test_output_that_cannot_be_written_is_a_failure(project, command):
    line = f"{COMMAND} confine -- {command} /dev/full"
    result = subprocess.run(
        line, shell=True, cwd=project.root, env=project.environment, capture_output=True, text=True
    )
    assert result.returncode > 0
    assert "output is incomplete: No space" in result.stderr or command.endswith("2>")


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
    script = "(until [ -e gate ]; do sleep 0.05; done; echo x > src/app.py; echo late) &"
    process = project.spawn("confine", "--", "sh", "-c", script)
    assert process.wait(PATIENCE) == 0
    gate.touch()
    assert (
        process.stdout.read() == b"late\n" and (project.root / "src/app.py").read_text() == "original = 1\n"
    )


def test_a_terminal_stays_one(project):
    script = "trap 'echo interrupted' INT; test -t 0 -a -t 1 -a -t 2 && echo ready > /dev/tty; sleep 600; touch src/a"
    terminal = Terminal(
        project, "bash", "-c", 'trap : INT; "$@"; read', "-", COMMAND, "confine", "--", "bash", "-c", script
    )
    terminal.expect("ready")
    terminal.press("C-c")
    terminal.expect(ADVICE)
    assert terminal.screen().count("interrupted") == 1
