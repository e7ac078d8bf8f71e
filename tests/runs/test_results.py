"""What becomes of a run's work, with an agent that never asks."""

import json
import shutil

import pytest

from lsp_server.runs import results, transcript
from tests.agents.test_mcp import result, server
from tests.editors.drivers import Neovim, shows
from tests.support.payloads import hook
from tests.support.site import commit_all, eventually, git, mode


@pytest.mark.parametrize(
    "task",
    [
        "echo x > src/app.py",
        "mv src/app.py app.md",
        "ln -sf ../a.md src/app.py",
        "echo 'customModes: []' > .roomodes",
    ],
)
def test_forbidden_change_never_reaches_the_users_files(site, runs, task):
    runs.use_fake()
    id = runs.finished(f"touch a.md; {task}", "--mode", "plan")
    for command in ("apply", "pr"):
        assert 'mode "plan" does not allow' in runs.refused(command, id, "--allow-protected")
    assert git(site.root, "status", "--short") == ""


def test_protected_change_needs_a_flag(site, runs):
    runs.use_fake()
    id = runs.finished("touch .mcp.json")
    assert "--allow-protected" in runs.refused("apply", id)
    runs.do("apply", id, "--allow-protected")
    assert (site.root / ".mcp.json").exists()


def test_conflict_changes_nothing_and_archive_keeps_the_work(site, runs):
    runs.use_fake()
    id = runs.finished("git checkout -q --detach; touch new; echo theirs > src/app.py")
    site.write("src/app.py", "mine\n")
    assert "conflicts" in runs.refused("apply", id) and not (site.root / "new").exists()
    runs.do("archive", id)
    assert git(site.root, "show", f"{runs.show(id)['branch']}:src/app.py") == "theirs\n"
    assert len(git(site.root, "worktree", "list").splitlines()) == 1


BODY = "    a()\n" * 4 + "    return 1\n" + "    b()\n" * 4


@pytest.mark.parametrize(
    ("task", "mine"),
    [
        ("sed -i '5s/1/2/' twins", {"twins": BODY.replace("1", "99") + BODY}),
        ("echo b > build; echo x >> twins", {"build/out": "mine", "twins": f"mine\n{BODY * 2}"}),
        ("mkdir notes; echo x > notes/x; git add -f notes", {"notes": "mine", ".git/info/exclude": "notes"}),
    ],
    ids=["lines that look alike", "a folder in the way", "an ignored file in the way"],
)
def test_refused_apply_leaves_every_file_as_it_was(site, runs, task, mine):
    runs.use_fake()
    site.write("twins", BODY * 2)
    commit_all(site.root)
    id = runs.finished(task)
    for name, text in mine.items():
        site.write(name, text)
    assert "conflicts" in runs.refused("apply", id)
    assert all((site.root / name).read_text() == text for name, text in ({"twins": BODY * 2} | mine).items())


def test_apply_merges_with_the_users_edits_even_if_the_agent_renamed_its_branch(site, runs):
    runs.use_fake()
    site.write("twins", BODY * 2)
    commit_all(site.root)
    id = runs.finished("git branch -m other; echo theirs >> twins; rm src/app.py")
    site.write("twins", f"mine\n{BODY * 2}")
    assert "2 files" in runs.do("apply", id) and "nothing to apply" in runs.do("apply", id)
    assert (site.root / "twins").read_text() == f"mine\n{BODY * 2}theirs\n" and not (
        site.root / "src/app.py"
    ).exists()


@pytest.mark.parametrize("first", ["git -c protocol.file.allow=always submodule update --init", "true"])
def test_work_in_a_submodule_is_never_dropped(site, runs, first):
    runs.use_fake()
    commit_all(site.write(site.base / "library/a", "").parent)
    git(site.root, "-c", "protocol.file.allow=always", "submodule", "add", site.base / "library")
    commit_all(site.root)
    id = runs.finished(f"{first}; echo work > library/a")
    for command in ("apply", "archive"):
        assert "submodule" in runs.refused(command, id)


def test_archive_keeps_only_the_ignored_files_of_a_submodule(site, runs):
    runs.use_fake()
    commit_all(site.write(site.base / "library/.gitignore", "result\n").parent)
    git(site.root, "-c", "protocol.file.allow=always", "submodule", "add", site.base / "library")
    commit_all(site.root)
    id = runs.finished("git -c protocol.file.allow=always submodule update --init; touch library/result")
    kept = runs.until(id, "finished").with_name("kept")
    runs.do("archive", id)
    assert sorted(kept.rglob("*")) == [kept / "library", kept / "library/result"]


def test_deletions_and_linked_modes_files_are_held_to_the_mode(site, runs):
    runs.use_fake()
    site.global_modes(mode("careful", "edit", enabledTools=["apply_diff"]))
    site.modes_file.symlink_to(site.write("modes.yaml", "customModes: []\n").name)
    commit_all(site.root)
    assert "does not allow" in runs.refused("apply", runs.finished("rm src/app.py", "--mode", "careful"))
    assert "--allow-protected" in runs.refused("apply", runs.finished("echo >> modes.yaml"))


def test_run_whose_work_is_being_taken_cannot_be_started(site, runs):
    runs.use_fake()
    id = runs.finished("true")
    with results._holding(site.workspace, id):
        assert "Try again" in runs.refused("follow-up", id, "true")
    runs.do("follow-up", id, "true")


def test_uncommitted_work_setup_and_a_second_apply(site, runs):
    runs.use_fake('[runs]\nsetup = "echo built | tee built lock"')
    site.write(".gitignore", "built\n")
    site.write("src/app.py", "draft\n")
    id = runs.finished("cat built >> src/app.py", "--include-uncommitted")
    runs.do("apply", id)
    runs.do("follow-up", id, "echo again >> src/app.py")
    runs.until(id, "finished")
    runs.do("apply", id)
    assert (site.root / "src/app.py").read_text() == "draft\nbuilt\nagain\n" and not (
        site.root / "lock"
    ).exists()


def test_follow_up_makes_an_applied_run_unapplied(site, runs):
    runs.use_fake()
    id = runs.finished("touch one")
    for prompt in ("touch two", "true"):
        assert site.json("run", "apply", id)["wasApplied"]
        runs.do("follow-up", id, prompt)
        runs.until(id, "finished")
        assert not runs.show(id)["wasApplied"]
    assert site.json("run", "apply", id)["wasApplied"]


async def test_apply_counts_only_the_files_that_it_writes(site, runs, client):
    runs.use_fake()
    first, second = (runs.finished(f"mkdir a; echo x | tee {paths}") for paths in ("a/b c", "c"))
    site.write("c", "x\n")
    said = [(await client.ask("runs/apply", id=id))["message"] for id in (first, first, second)]
    assert "to 1 file." in said[0] and all("nothing to apply" in each for each in said[1:])


def test_archive_keeps_what_git_does_not_hold_except_caches(site, runs):
    runs.use_fake()
    site.write(".gitignore", "*.csv\nout/\nnode_modules\n__pycache__\nenv\ntarget\n")
    site.write(".gitattributes", "*.ipynb filter=strip\n")
    git(site.root, "config", "filter.strip.clean", "grep -v output")
    commit_all(site.root)
    id = runs.finished("git init -q out/repository; ln -s ../src out/link; touch new")
    tree = runs.until(id, "finished")
    work = ["src/a.csv", "out/deep/report", "book.ipynb"]
    caches = ["node_modules/a/b", "src/__pycache__/a.pyc", "env/pyvenv.cfg", "target/CACHEDIR.TAG"]
    for name in (*work, *caches):
        site.write(tree / name, "code\noutput\n")
    kept = tree.with_name("kept")
    assert str(kept) in runs.do("archive", id) and not tree.exists()
    assert all((kept / name).read_text() == "code\noutput\n" for name in work)
    assert {path.name for path in (*kept.iterdir(), *kept.glob("src/*"))} == {
        "src",
        "out",
        "book.ipynb",
        "a.csv",
    }
    assert (kept / "out/link").is_symlink() and git(kept / "out/repository", "status", "--short") == ""


def test_archive_that_cannot_keep_a_file_removes_nothing(site, runs):
    runs.use_fake()
    id = runs.finished("echo result > .gitignore; touch result ../kept")
    assert "The worktree stays" in runs.refused("archive", id)
    assert (runs.until(id, "finished") / "result").exists()


@pytest.fixture
def remote(site, runs):
    git(site.base, "init", "--bare", "remote")
    git(site.root, "remote", "add", "origin", site.base / "remote")
    site.write(site.base / "bin/gh", '#!/bin/sh\necho "$@"').chmod(0o755)
    site.environment["PATH"] = f"{site.base / 'bin'}:{site.environment['PATH']}"
    return site.base / "remote"


def test_pull_request(site, runs, remote):
    runs.use_fake('[deny]\nread = ["src/"]')  # which the user has committed
    id = runs.finished("echo new > new")
    branch = runs.show(id)["branch"]
    assert f"pr create --head={branch} --title=echo new > new" in runs.do("pr", id)
    assert git(remote, "show", f"{branch}:new") == "new\n"


COMMIT = "git add -A; git -c user.name=a -c user.email=a@example.invalid commit -qm a"


@pytest.mark.parametrize(
    ("setup", "arguments"),
    [
        ("", ["git checkout -qb other; touch new", "--include-uncommitted"]),
        ("", ["touch new", "--include-uncommitted", "--mode", "blind"]),
        ("touch .env", ["touch new"]),
        ("", [f"touch .env; {COMMIT}; rm .env; touch new"]),
    ],
    ids=["uncommitted", "a mode that cannot read", "setup", "deleted again"],
)
def test_pull_request_pushes_no_denied_file(site, runs, remote, setup, arguments):
    runs.use_fake(f'[deny]\nread = [".env"]\n[runs]\nsetup = "{setup or "true"}"')
    site.global_modes(mode("blind", "edit"))
    site.write(".env", "KEY=1\n")
    assert '".env", which a deny list covers' in runs.refused("pr", runs.finished(*arguments))
    assert git(remote, "for-each-ref") == ""


@pytest.mark.parametrize(
    ("report", "outcome"),
    [
        ({"rawOutput": {"metadata": {"exit": 2}}}, "failed with exit code 2"),
        ({"rawOutput": {"exit_code": 0}}, "completed"),
        ({"_meta": {"terminal_exit": {"exit_code": 1}}}, "failed with exit code 1"),
        ({"rawOutput": "text"}, "ended, exit code not reported"),
        ({"status": "failed"}, "failed"),
    ],
)
def test_command_is_logged_as_completed_only_if_it_succeeded(report, outcome):
    call = {"kind": "execute", "title": "make", "status": "completed"} | report
    assert transcript.tool_line(call) == f"execute make: {outcome}"


def test_runs_over_the_limit_wait_their_turn(site, runs):
    runs.use_fake("[runs]\nmax_parallel = 1")
    ids = runs.start(f"until [ -e {site.base}/gate ]; do sleep 0.1; done", "--count", "2")
    assert [runs.show(id)["status"] for id in ids] == ["running", "queued"]
    (site.base / "gate").touch()
    runs.until(ids[1], "finished")


def test_agent_that_dies_fails_the_run(runs):
    runs.use_fake()
    [id] = runs.start("echo Out of memory; kill -9 $PPID")
    runs.until(id, "failed")
    assert "code -9" in runs.show(id)["cause"] and "Out of memory" in runs.show(id)["cause"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda site, runs: site.settings(""), "[agents]"),
        (lambda site, runs: runs.use_fake('privacy_mode = "no_storage"'), "no_storage"),
        (lambda site, runs: runs.configure(["no-such-agent"]), "not installed"),
        (lambda site, runs: runs.use_fake("", "login"), "log in"),
        (lambda site, runs: runs.use_fake("", "garbage"), "Agent Client Protocol"),
        (lambda site, runs: shutil.rmtree(site.root / ".git"), "Git repository"),
        (lambda site, runs: git(site.root, "checkout", "--orphan", "empty"), "none yet"),
    ],
)
def test_run_that_cannot_start_leaves_nothing(site, runs, spoil, words):
    runs.use_fake()
    spoil(site, runs)
    assert words in runs.refused("start", "true")
    assert site.json("run", "list") == {"runs": []} and not list(site.state.glob("runs/*"))
    assert not list(site.root.glob(".git/worktrees/*")) and not list(
        site.root.glob(".git/refs/heads/agent-modes/*")
    )
    eventually(lambda: not runs.processes(), runs.processes)


def test_hook_in_the_worktree_belongs_to_the_run(site, runs):
    runs.use_fake()
    site.project_modes(mode("docs", ["edit", {"fileRegex": "^docs/"}]))
    tree = runs.show(runs.finished("echo 'customModes: []' > .roomodes", "--mode", "docs"))["worktree"]
    paths = ("docs/a", "src/app.py", str(site.root / "docs/a"))
    assert [hook(site, "claude", "Write", {"file_path": path}, cwd=tree) for path in paths] == [
        None,
        "deny",
        "deny",
    ]


@pytest.mark.parametrize(
    ("setting", "slug", "unasked"),
    [
        ("", "background", True),
        ("", "review-edits", False),
        ("auto_run_disabled = true", "background", False),
    ],
)
def test_what_a_run_may_do_unasked(site, runs, setting, slug, unasked):
    runs.use_fake(f'{setting}\n[runs]\nallow = ["make"]')
    session = runs.show(runs.finished("true", "--mode", slug))["session"]

    def is_allowed(*call):
        return site.run("can", *call, "--session", session).returncode == 0

    assert (
        is_allowed("edit_file", "--path", "a")
        == is_allowed("execute_command", "--command", "make test")
        == unasked
    )
    assert not any(
        is_allowed("execute_command", "--command", each) for each in ("make; rm a", "make > /tmp/a", "$X")
    )
    assert not is_allowed("edit_file", "--path", site.root / "a")


def test_run_may_use_a_trusted_modes_allowed_commands_unasked(site, runs):
    site.project_modes(mode("tester", "read", ["command", {"allowedCommands": ["pytest"]}]))
    runs.use_fake()
    session = runs.show(runs.finished("true", "--mode", "tester"))["session"]
    call = "can", "execute_command", "--command", "pytest | tail", "--session", session
    assert site.run(*call).returncode == 3
    site.run("trust")
    assert site.run(*call).returncode == 0


async def test_requests(site, runs, client):
    runs.use_fake()
    [run] = (await client.ask("runs/start", prompt="echo new > new"))["runs"]
    await client.next("modes/runs/didUpdate", lambda update: update["status"] == "finished")
    first = await client.ask("runs/logs", id=run["id"])
    assert first["lines"][0] == {"kind": "prompt", "text": "echo new > new"}
    assert (await client.ask("runs/logs", id=run["id"], offset=first["offset"]))["lines"] == []
    assert "+new" in (await client.ask("runs/diff", id=run["id"]))["diff"]
    for step in ("show", "apply", "archive"):
        await client.ask(f"runs/{step}", id=run["id"])
    assert (await client.ask("runs/list"))["runs"][0]["status"] == "archived" and (site.root / "new").exists()


async def test_triage(site, runs):
    runs.use_fake(
        '[features]\nasync_task_tool = true\n[switch]\ntimeout_seconds = 0.1\nauto_approve = ["triage->background"]'
    )
    site.run("switch", "triage")
    async with server(site, site.root) as client:
        assert (await client.call_tool("task_v2", {"prompt": "true", "mode": "yolo-mode"})).is_error
        id = (await result(client, "task_v2", prompt="touch new.py", mode="background"))["id"]
        runs.until(id, "finished")
        assert (await result(client, "task_v2", run_id=id))["changed"] == ["./new.py"]
        for slug, is_applied in (("plan", False), ("triage", True)):
            site.run("switch", slug)
            await client.call_tool("apply_agent_diff", {"run_id": id})
            assert (site.root / "new.py").exists() == is_applied


@pytest.mark.parametrize(
    ("privacy", "tables", "expected"),
    [
        (
            "no_storage",
            {"privacy": "https://p.example.com", "non_privacy": "https://n.example.com"},
            "https://p.example.com",
        ),
        ("no_storage", {"non_privacy": "https://n.example.com"}, None),
        ("no_storage", {"non_privacy": "http://127.0.0.1.example.com"}, None),
        ("no_storage", {"non_privacy": "http://localhost:1@example.com"}, None),
        ("no_storage", {"non_privacy": "http://localhost:8080/v1"}, "http://localhost:8080/v1"),
        (
            "no_training",
            {"privacy": "https://p.example.com", "non_privacy": "https://n.example.com"},
            "https://n.example.com",
        ),
    ],
)
async def test_route(site, client, privacy, tables, expected):
    endpoints = "".join(f"\n{name}.default = {json.dumps(url)}" for name, url in tables.items())
    site.settings(f'privacy_mode = "{privacy}"\nregion = "eu"\n[endpoints]{endpoints}')
    is_private = bool(expected) and privacy == "no_storage"
    assert await client.ask("route") == {
        "url": expected,
        "region": expected and "default",
        "isOnPrivacyPod": is_private,
    }


async def test_models(site, client):
    site.global_modes(mode("own", model="large"), mode("gone", model="retired"))
    site.settings("""
        models = { small = {}, large = { plan = true, max = true } }
        default_models = { chat.default = "small", planning = { default = "small", fallbacks = ["retired", "large"] } }
    """)
    chosen = {
        slug: (await client.ask("models", mode=slug))["model"] for slug in ("agent", "plan", "own", "gone")
    }
    assert chosen == {"agent": "small", "plan": "large", "own": "large", "gone": "small"}
    assert (await client.ask("models", mode="plan"))["models"] == [
        {"name": "large", "canPlan": True, "hasMax": True}
    ]


def test_neovim_starts_and_follows_a_run(site, runs):
    runs.use_fake()
    neovim = Neovim(site)
    neovim.press(":ModeRun touch new<CR>")
    shows(lambda: neovim.lua('vim.fn.execute("messages")'), "Run touch-new is finished")
    neovim.press(":lua vim.ui.select = function(items, _, choose) choose(items[1]) end<CR>:ModeRuns<CR>")
    shows(lambda: neovim.lua('table.concat(vim.fn.getline(1, "$"))'), "> touch new")
