"""A mode's limits let ordinary commands through, and see what a command writes."""

import json
import os
from collections import Counter

import pytest

from lsp_server.policy import shell
from tests.support.shared import CORPUS, NO_CORPUS
from tests.support.site import UNCONFINED, edit, mode

RUNNERS = [
    "pytest",
    "uv run pytest",
    "npm test",
    "npm run test",
    "pnpm test",
    "bun test",
    "go test",
    "cargo test",
]


def commands(allowed=None, denied=(), **more):
    return [
        "command",
        {"deniedCommands": list(denied), **({"allowedCommands": allowed} if allowed else {}), **more},
    ]


def decided(site, command, slug="a"):
    return site.decide("execute_command", command=command, mode=slug)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cd api && pytest -q 2>&1 | tail -20", "ask"),
        ("RUST_LOG=debug SLOW_TESTS=1 pytest; echo ${PIPESTATUS[0]}", "ask"),
        ("d=tests; pytest $d > /tmp/out.txt; grep FAIL /tmp/out.txt", "ask"),
        ("{ pytest; } 2>&1 | tee /tmp/out.txt", "ask"),
        ("[[ -f setup.py ]] && pytest", "ask"),
        ("git commit -m \"$(cat <<'E'\nIt's done; rm x\nE\n)\"", "ask"),
        ("pytest | tee out.txt", "deny"),
        ("pytest; echo x > a.py", "deny"),
        ("pytest; (echo x) > a.py", "deny"),
        ("pytest; echo x > /tmp/../etc/a", "deny"),
        ("pytest | sh", "deny"),
        ("pytest && rm a.py", "deny"),
        ("PYTHONPATH=/tmp pytest", "deny"),
        ("PATH=.; pytest", "deny"),
        ('git commit -m "$(cat <<E\n$(rm x)\nE\n)"', "deny"),
    ],
)
def test_what_may_accompany_an_allowed_command(site, command, decision):
    site.project_modes(mode("a", "read", "edit", commands(["pytest", "git commit"])))
    assert decided(site, command).decision == decision


def test_reader_accompanies_only_where_the_mode_may_read(site):
    site.project_modes(mode("a", commands(["pytest"])))
    assert decided(site, "pytest; cat a").rule == "command-restricted"


def test_denial_names_the_step_the_cause_and_the_description(site):
    site.project_modes(mode("a", "read", commands(["pytest"], description="Tests only")))
    reason = decided(site, "cd a && pytest | tail && make all").reason
    assert '"make all": it is not listed' in reason and 'described as "Tests only"' in reason
    assert "such a variable" in decided(site, "PYTHONPATH=. pytest").reason
    assert '"make" is not' in decided(site, "ls | head; make", "chat").reason


@pytest.mark.parametrize(
    ("entry", "denied", "passed"),
    [
        ("rm -rf", ["rm -Rf a", "rm --recursive --force a", "rm a --rec -f"], ["rm -r a", "rm -f src/*.o"]),
        ("rm --recursive", ["rm -r a"], ["rm a"]),
        (
            "git push --force",
            [
                "git push -f",
                "git push origin +main",
                "git push -uf origin a",
                "x=-f; git push $x",
                "git push $x",
            ],
            ["git push origin main", "git push --force-with-lease", "git add -f a"],
        ),
        ("git commit --no-verify", ["git commit -n", "git commit -anm x"], ["git commit -am x"]),
        (
            "--no-verify",
            ["git commit -n", "git push --no-verify", "git commit $FLAGS"],
            ["git push -n", "head -n 1", "echo $PATH", "wc -l *", "git diff $(cat base)"],
        ),
        (
            "git push",
            [
                "c=git; $c push",
                "$HOME/bin/git push",
                "$d/tool",
                "a=x; e=read; $e a; git $a",
                'git -C "$d" push',
                "case x in x) git push;; esac",
                "sh -c '((git push))'",
            ],
            [
                "[[ -f package.json ]] && npm test",
                'git -C "$d" add .',
                "$HOME/.local/bin/uv run pytest",
                '"$PWD/.venv/bin/pytest"',
                "PY=.venv/bin/python; $PY -m pytest",
                "for ((i=0; i<2; i++)); do make $((i*n)); done",
            ],
        ),
    ],
)
def test_denied_command_in_any_spelling(site, entry, denied, passed):
    site.project_modes(mode("a", "edit", commands(denied=[entry])))
    assert [each for each in [*denied, *passed] if decided(site, each).decision == "deny"] == denied


def test_denial_says_when_an_unknown_word_is_its_cause(site):
    site.project_modes(mode("a", "edit", commands(denied=["git push --force"])))
    assert "could give anything" in decided(site, "git push $FLAGS").reason
    assert "could give anything" not in decided(site, "git push -f $REMOTE").reason


WRITES_TO_SOURCE = [
    "git diff --output=src/a.py",
    "echo x > src/a.py",
    "sed -i s/a/b/ src/a.py",
    "rm -r src",
    "rm src/*.py",
    "rm -r docs/mixed",
    "mv docs/a.md src",
    "cp -r src docs",
    "mkdir src/new",
    "chmod +x src/a.py",
    "chmod -x src/a.py",
    "git diff > README.txt",
    "git checkout -- src/a.py",
    "git checkout src",
    "git checkout HEAD~1 src/gone.py",
    "git -C src restore a.py",
    "git reset --hard",
    "git clean -fd",
    "git stash",
    "git stash pop",
    "git apply a.patch",
    "patch -p1 < a.patch",
    "uv run ruff format src",
    "ruff check --fix .",
    "npx prettier --write 'src/**/*.json'",
    "python -m black src/a.py",
]
LEAVE_SOURCE_ALONE = [
    "make > /tmp/out.txt",
    "git checkout main",
    "git checkout -b src",
    "git restore --staged src/a.py",
    "git apply --check a.patch",
    "git clean -n",
    "ruff format --check src",
    "ruff check src",
    "npx prettier src",
]


@pytest.fixture
def project(site):
    for name in (
        "src/a.py",
        "src/b.json",
        "docs/a.md",
        "docs/old/b.md",
        "docs/mixed/c.md",
        "docs/mixed/d.py",
    ):
        site.write(name, "")
    return site


@pytest.mark.posix
@pytest.mark.parametrize("groups", [[], [edit(r"^docs/.*\.md$")]], ids=["no edit group", "pattern"])
def test_evident_writes(project, groups):
    project.project_modes(mode("a", "read", *groups, UNCONFINED))
    rules = {command: decided(project, command).rule for command in WRITES_TO_SOURCE + LEAVE_SOURCE_ALONE}
    assert [command for command, rule in rules.items() if rule == "file-restricted"] == WRITES_TO_SOURCE


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("mkdir -p docs/new/deep && mv docs/a.md docs/new/deep && ls docs", "ask needs-approval"),
        ("git mv docs/old docs/older", "ask needs-approval"),
        ("rm -r docs/old docs/*.md", "ask needs-approval"),
        ("mkdir /tmp/scratch", "ask needs-approval"),
        ("mv docs/a.md docs/a.py", "deny file-restricted"),
        ("mv docs/old src", "deny file-restricted"),
        ("rm -r docs", "deny file-restricted"),
        ("rm -r ../home", "deny file-restricted"),
        ("rm -r /tmp", "deny"),
        ("mkdir /tmp/d && mv docs/a.md /tmp/d/a.py && mv /tmp/d docs/d.md", "deny file-restricted"),
        ("rm $f", "deny not-in-mode"),
        ("rm --no-such-option docs/a.md", "deny not-in-mode"),
        ("rm docs/a.md; make", "deny not-in-mode"),
        ("rm -r docs/old docs/agent", "ask! protected"),
    ],
)
def test_arranging_files_within_the_limit_is_an_edit(project, command, verdict):
    project.write("docs/agent/.claude/agents/a.md", "")
    project.project_modes(mode("a", "read", edit(r"^docs/.*\.md$")))
    assert project.verdict("execute_command", command=command, mode="a").startswith(verdict)


@pytest.mark.posix
def test_auto_run_covers_only_what_is_arranged_inside_the_workspace(project):
    project.global_modes(mode("a", "read", edit("^docs/"), autoRun=True))
    assert [decided(project, each).decision for each in ("rm -r docs/old", "rm -r /tmp/other")] == [
        "allow",
        "ask",
    ]


@pytest.mark.posix
def test_link_in_the_temporary_folder_is_judged_by_where_it_leads(project):
    scratch = project.base / "scratch"
    scratch.mkdir()
    os.symlink(project.root / "src", scratch / "link")
    project.project_modes(mode("a", "read", "command"))
    for name, code in (("out", 3), ("link/a.py", 1)):
        arguments = "can", "execute_command", "--mode", "a", "--command", f"make > {scratch / name}"
        assert project.run(*arguments, env=project.environment | {"TMPDIR": str(scratch)}).returncode == code


@pytest.mark.posix
def test_empty_git_folder_does_not_make_the_temporary_folder_a_workspace(site):
    folder = site.write(site.base / "scratch/notes/a.md", "").parent
    (folder.parent / ".git").mkdir()
    status = site.run("status", "--json", cwd=folder, env=site.environment | {"TMPDIR": str(folder.parent)})
    assert json.loads(status.stdout)["workspace"] == folder.as_uri()


@pytest.mark.posix
@pytest.mark.skipif(CORPUS is None, reason=NO_CORPUS)
def test_real_agents_commands(site):
    """The commands are only decided, and never run."""
    site.project_modes(mode("a", "read", commands(RUNNERS)))
    rows = [json.loads(line) for line in (CORPUS.parent / "commands/commands.jsonl").read_text().splitlines()]
    total = Counter(row["label"] for row in rows)
    read = Counter(
        row["label"] for row in rows if decided(site, row["command"], "plan").rule == "read-only-command"
    )
    assert set(read) == {"read", "remote-read"}
    assert 1 - read["read"] / total["read"] <= 0.025 and read["remote-read"] >= 36

    def is_runner(step):
        return any(
            f" {runner} " in f" {' '.join(word.text for word in step.command.words)} " for runner in RUNNERS
        )

    joined = []
    for row in rows:
        steps = shell.analyse(row["command"]).steps
        others = [step for step in steps if not is_runner(step)]
        if len(others) < len(steps) and all(
            shell.Readers().include(step) and not shell.redirected(step) for step in others
        ):
            joined.append(row["command"])
    assert (
        len(joined) > 50
        and [command for command in joined if decided(site, command).decision == "deny"] == []
    )
