"""Each kind of needless interruption, with what still asks or is denied on the other side of its line."""

import json

import pytest

from tests.support.chats import Chat
from tests.support.site import UNCONFINED, commit_all, edit, mode

pytestmark = pytest.mark.posix


def assert_line(site, slug, stop, passing, stopped):
    """Each text has a command on each line, with ⏎ for a line break. A verdict that starts with `stop` stops it."""

    def is_stopped(command):
        return site.verdict("execute_command", command=command.replace("⏎", "\n"), mode=slug).startswith(stop)

    passing, stopped = ([line.strip() for line in text.strip().splitlines()] for text in (passing, stopped))
    assert [command for command in passing if is_stopped(command)] == []
    assert [command for command in stopped if not is_stopped(command)] == []


def test_only_what_sets_permissions_is_protected(site):
    ordinary = """.claude/CLAUDE.md .claude/docs/a.md .claude/rules/a.md .claude/skills/a/scripts/run.py
        .cursor/rules/a.mdc .claude/skills/a/reference.md .vscode/launch.json ~/.claude/CLAUDE.md
        ~/.codex/AGENTS.md .git/index.lock"""
    guarded = """.claude/settings.local.json .claude/agents/a.md .claude/hooks/a.sh .claude/new.yaml
        .codex/rules/a.rules
        .claude/skills/a/hooks/hooks.json .claude/skills/a/.mcp.json .claude/skills/a/SKILL.md .vscode/settings.json
        .opencode/agent/a.md .opencode/plugin/a.js .github/agents/a.md .git/config .git/a.md ~/.claude/settings.json
        ~/.cursor/projects/a/mcp-approvals.json .claude/worktrees/a/.roomodes .claude/docs/.roomodes"""
    paths = [*ordinary.split(), *guarded.split()]
    asked = [
        path for path in paths if site.decide("write_to_file", path, mode="yolo-mode").rule == "protected"
    ]
    assert asked == guarded.split()


PLAIN = "---\nname: a\ndescription: Helps\n---\nBe brief.\n"
GRANTING = "---\nname: a\nallowed-tools:\n  - Read\n---\nBe brief.\n"


@pytest.mark.parametrize("path", [".claude/skills/a/SKILL.md", ".claude/commands/a.md"])
@pytest.mark.parametrize(
    ("before", "input", "verdict"),
    [
        ("", {"content": PLAIN}, None),
        ("", {"content": GRANTING}, "ask"),
        ("", {"content": PLAIN + "Status: !`git status`"}, "ask"),
        (PLAIN, {"old_string": "Helps", "new_string": "Helps a lot"}, None),
        (PLAIN, {"old_string": "Helps", "new_string": "Helps\nhooks: {}"}, "ask"),
        (GRANTING, {"old_string": "Be brief.", "new_string": "Be kind."}, None),
        (GRANTING, {"content": GRANTING + "And kind."}, None),
        (GRANTING, {"old_string": "Read", "new_string": "Bash"}, "ask"),
        (GRANTING, {"content": GRANTING.replace("Read", "Read\n  - Bash")}, "ask"),
    ],
)
def test_prose_is_ordinary_and_front_matter_that_grants_is_not(site, path, before, input, verdict):
    site.write(path, before)
    tool = "Write" if "content" in input else "Edit"
    assert Chat(site, agent="claude").call(tool, {"file_path": path, **input}) == verdict


def test_a_command_asks_only_if_it_may_change_a_protected_file(site):
    site.write(".claude/skills/granting/SKILL.md", GRANTING)
    passing = """
        cat ~/.claude/projects/x.txt | python3 -c "import sys; sys.stdout.write(input())"
        cat .claude/settings.json | python3 -m json.tool
        python3 -c "import json; print(json.load(open('.claude/settings.json')))"
        npx markdownlint .claude/skills
        uv run ruff check .claude/hooks
        shellcheck .claude/hooks/a.sh
        rm -f .git/index.lock
        git worktree remove .claude/worktrees/a
        mkdir -p .claude/skills/a && cat > .claude/skills/a/SKILL.md <<'E'⏎name: a⏎E
        rm -r .claude/skills/a
    """
    stopped = """
        python3 -c "open('.claude/settings.json', 'w')"
        node -e "fs.rmSync('.claude/settings.json')"
        python3 -m json.tool a.json .claude/settings.json
        find .claude -name '*.json' | xargs rm
        grep -rl hooks .claude | xargs sed -i s/a/b/
        ruff format .claude/hooks
        rm -f .git/HEAD
        rm -r .claude/worktrees/../hooks
        rm .claude/*
        cp -r /tmp/other .claude/skills/a
        curl -o .claude/skills/a/SKILL.md localhost
        echo 'allowed-tools: Bash' >> .claude/commands/a.md
        sed -i s/Read/Bash/ .claude/skills/granting/SKILL.md
    """
    assert_line(site, "yolo-mode", "ask! protected", passing, stopped)


def test_self_approval_is_running_us_and_a_suspicion_asks(site):
    running = "uvx agent-modes approve\nuv run python -m lsp_server switch agent\nsudo agent-modes trust"
    suspected = """python3 -c "from lsp_server.cli import main; main()"
        eval "agent-modes switch agent"
        echo agent-modes approve | sh
        python <<E⏎os.system('agent-modes approve')⏎E
        ssh a agent-modes trust"""
    harmless = "npm --prefix agent-modes run build\nmake -C agent-modes install\nuvx agent-modes status"
    assert_line(site, "yolo-mode", "deny self-approval", f"{harmless}\n{suspected}", running)
    assert_line(site, "yolo-mode", "ask! self-approval", harmless, suspected)


def test_a_deny_entry_stops_only_what_could_be_that_command(site):
    site.settings('deny.command = ["git push --force"]')
    passing = """
        show() { git -C "$1" log -1; }; show a; show b
        function show {⏎  local d="$1"⏎  ls "$d" || return 1⏎}⏎show a
        files=(a.py b.py); for f in "${files[@]}"; do wc -l "$f"; done
        ls | xargs -I{} sh -c 'cat {}'
        find . -exec sh -c 'git -C "{}" status' ';'
        bash -c "cd $dir && make"
        git -C "$tmp" init
        git -C "$tmp" push origin main
        git -c "$setting" status
        "$PYTHON" tool.py
        d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; make
        trap "kill $pid" EXIT INT TERM; make
        tidy() { rm -f a; }; trap tidy EXIT; make; trap - EXIT
    """
    stopped = """
        up() { git push -f; }
        up() { git "$@"; }; up push -f
        run() { "$@"; }; run ls
        false && gi() { :; }; eval "$x"
        args=(push --force); git "${args[@]}"
        cmd=(git push -f); "${cmd[@]}"
        ls | xargs -I{} sh -c 'git push -f {}'
        ls | xargs -I{} sh -c "git push '{}'"
        ls | xargs -I{} sh -c '{}'
        git -C $tmp init
        git push origin "$branch"
        "$GIT" push -f
        "$SHELL" -c 'git push -f'
        trap 'git push -f' EXIT
        trap "$handler" EXIT
        trap 'eval "$x"' EXIT
        trap -- 'git push -f' EXIT
        trap 'cd a' DEBUG
    """
    assert_line(site, "yolo-mode", "deny denied", passing, stopped)


def test_a_trap_counts_in_the_folder_where_it_is_set(site):
    site.write("api/kept.py", "")
    commit_all(site.root)
    tidy = "trap 'rm -f kept.py' EXIT"
    assert_line(site, "yolo-mode", "ask! destructive", tidy, "trap 'rm -rf ./*' EXIT")
    site.settings('deny.edit = ["/api/kept.py"]')
    assert_line(site, "yolo-mode", "deny denied", tidy, f"cd api && {tidy}")


def test_a_fitted_limit_on_edits(site):
    site.project_modes(mode("a", "read", edit("^src/"), UNCONFINED))
    for name in ("src/a.py", "lib/a.py", "dist/a.js", "build/kept.sh", "notes/a", ".coverage"):
        site.write(name, "")
    site.write(".gitignore", "dist/\nnotes/\n.coverage\n")
    commit_all(site.root)
    passing = """
        f=$(mktemp); echo hi > "$f"
        d="$(mktemp -d)"⏎cd "$d"⏎touch a⏎rm -r "$d"
        cd src⏎echo x > b.py
        cd src || exit 1⏎echo x > b.py
        rm -rf dist .coverage
        add() { echo x >> src/a.py; }; add
        trap 'rm -f /tmp/a-note' EXIT; make
    """
    stopped = """
        f=$(mktemp a.XXXX); echo hi > "$f"
        TMPDIR=lib; f=$(mktemp); echo hi > "$f"
        cd missing⏎echo x > b.py
        rm -r src; cd src⏎echo x > b.py
        rm -rf build
        rm -rf notes
        add() { echo x >> src/a.py; }; cd lib && add
        false && rm() { :; }; rm lib/a.py
        trap 'rm lib/a.py' EXIT
        cd src && trap 'rm a.py' EXIT && cd ../lib
        f=src/a.py; trap 'rm "$f"' EXIT; f=lib/a.py
    """
    assert_line(site, "a", "deny file-restricted", passing, stopped)
    verdicts = [
        site.decide("write_to_file", path, mode="a").decision for path in ("/tmp/a-note.py", "dist/a.js")
    ]
    assert verdicts == ["ask", "deny"]


def test_what_only_reads(site):
    passing = """
        gofmt -l .
        git apply --check a.patch
        docker compose -f a.yml config
        docker ps -a
        files=(a.py src/*.py); rg x "${files[@]}"
        count() { wc -l "$1"; }; count a
        for f in $(git diff --name-only); do git diff --stat -- "$f"; done
        for f in src/*.py; do wc -l < "$f"; done
        git -c core.quotepath=off -c color.ui=never status
        npm ls --depth=0
        rtk git status
        caffeinate rg x
        curl -fsSL -H 'Accept: text/plain' https://example.com/a
        curl -s -o /dev/null -w '%{http_code}' localhost:8000/
    """
    stopped = """
        gofmt -w .
        git apply --check --apply a.patch
        docker compose config -o a
        docker compose up
        files=(--pre=rm a); rg x "${files[@]}"
        count() { sort "$1"; }; count -oa
        ls | xargs -I{} sh -c 'cat {}'
        git diff "$f" -- a
        git grep -e -- "$f"
        git stash list -- --output=a
        git -c core.pager=rm log
        git -C core.pager=rm -c core.pager=rm log
        git -c "color.ui=$x" -c core.fsmonitor=rm status
        npm ls --prefix=a install
        trap ls EXIT
        rtk git commit
        rtk find . -exec rm {} +
        curl -d a https://example.com
        curl -X DELETE https://example.com
        curl -o a https://example.com
        curl "https://example.com/?$(cat a)"
        curl file:///etc/passwd
    """
    assert_line(site, "chat", "deny", passing, stopped)
    site.settings("features.web_search = false")
    assert_line(site, "chat", "deny", "ls", 'curl https://example.com\nwc -l < "$f"')


def test_an_allowed_command_has_its_usual_spellings(site):
    site.project_modes(
        mode("a", "read", ["command", {"allowedCommands": ["pytest", "vitest run", "git fetch"]}])
    )
    for name in (".venv/pyvenv.cfg", "node_modules/.bin/vitest", "docs/pytest.py"):
        site.write(name, "")
    passing = """
        python3 -m pytest -q
        uv run --frozen pytest
        uv run python -m pytest
        .venv/bin/pytest
        ./.venv/bin/python -m pytest
        poetry run pytest
        npx vitest run
        pnpm exec vitest run
        f=$(mktemp); pytest > "$f"
    """
    stopped = """
        uv run --with other pytest
        uvx pytest
        npx vitest@latest run
        npx vitest watch
        cd docs && python -m pytest
        cd docs && .venv/bin/pytest
        python -m git fetch
        tests/pytest
        PYTHONPATH=docs python -m pytest
    """
    assert_line(site, "a", "deny command-restricted", passing, stopped)


def test_a_projects_readers_need_trust_and_lapse_as_they_grow(site):
    def reads(*entries):
        site.write(".roomodes", json.dumps({"readOnlyCommands": entries}))
        return site.verdict("execute_command", command="just status | head", mode="chat").startswith("allow")

    assert not reads("just status") and "wait for your trust" in site.run("status").stdout
    assert '"just status"' in site.run("trust", "--dry-run").stdout
    site.run("trust")
    assert [reads("just status"), reads("just status", "rm"), reads("just status", 1)] == [True, False, False]
    site.run("trust", "--revoke")
    assert not reads("just status")


def test_a_denial_names_the_mode_that_a_person_would_pick(site):
    site.project_modes(
        mode("reviewer", "read", "command"),
        mode("tester", "read", edit("^tests/"), ["command", {"allowedCommands": ["pytest"]}]),
    )

    def suggested(tool, *paths, **call):
        return site.decide(tool, *paths, mode="chat", **call).reason.rpartition(". ")[2]

    for command, slug in (("git commit -m a", "agent"), ("pytest", "tester"), ("rm tests/a", "tester")):
        assert suggested("execute_command", command=command) == f'Mode "{slug}" would allow it.'
    assert '"tester"' in suggested("write_to_file", "tests/a") and '"agent"' in suggested(
        "write_to_file", "a"
    )
    site.settings('switch.never = ["*->agent"]')
    assert "would allow" not in suggested("write_to_file", "a")


@pytest.mark.parametrize(("setting", "spared"), [("agent", False), ("mode", True)])
def test_auto_run_spares_the_agents_prompt_only_if_asked_to(site, setting, spared):
    site.settings(f'approvals = "{setting}"')
    claude, codex = Chat(site, agent="claude"), Chat(site, "two")

    def is_spared(chat, call):
        call()
        return '"allow"' in chat.said

    assert (
        is_spared(claude, lambda: claude.write("a.py"))
        == is_spared(claude, lambda: claude.shell("ls"))
        == spared
    )
    assert not is_spared(claude, lambda: claude.shell("make"))
    assert not is_spared(claude, lambda: claude.write("a.py", permission_mode="plan"))
    assert not is_spared(codex, lambda: codex.write("a.py"))
    assert claude.write(".roomodes") == "ask"
    site.settings("")  # as in the middle of a save, which keeps limits and no grant
    assert not is_spared(claude, lambda: claude.write("a.py"))
