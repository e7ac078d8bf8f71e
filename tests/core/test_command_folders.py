"""Where a command runs, and which files Git's commands reach there."""

import pytest

from lsp_server.enforcement.context import context_of
from lsp_server.policy.commands.script import ShellScript
from tests.support.site import commit_all

pytestmark = pytest.mark.posix


def working_folders(site, command):
    return set(ShellScript(command, context_of(site.workspace.state(), site.session)).working_folders())


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        ("(cd ../main && git log -1) && pytest", {"."}),
        ("(cd a && make) && (cd b && make)", {"a", "b"}),
        ("(cd a && (cd b && ls) && make)", {".", "a"}),
        ("x=$(cd a && ls); pytest", {"."}),
        ("echo `cd a && ls`; pytest", {"."}),
        ("(env bash -c 'cd a && ls'; pytest)", {"."}),
        ("{ cd a; }; pytest", {".", "a"}),
    ],
)
def test_cd_ends_with_its_subshell(site, command, folders):
    assert working_folders(site, command) == folders


@pytest.mark.parametrize(
    "command",
    [
        "make -C ../main test",
        "make -j4 -C .. -C main",
        "npm --prefix ../main test",
        "npm test --prefix=../main",
        "pnpm -C ../main test",
        "pnpm --dir ../main test",
        "yarn --cwd ../main test",
        "cargo test --manifest-path ../main/Cargo.toml",
        "uv --directory ../main run pytest",
        "uv run --project ../main pytest",
        "uv run make -C ../main",
        "go -C ../main test ./...",
    ],
)
def test_option_sends_a_program_to_another_folder(site, command):
    assert working_folders(site, command) == {".", "../main"}


def test_folder_option_does_not_hide_a_denied_command(site):
    site.write("x/.roomodes", "deny: {command: [npm publish]}")
    assert site.decide("execute_command", command="npm --prefix x publish").rule == "denied"
    assert site.decide("execute_command", command="npm publish").rule != "denied"


def test_git_reaches_only_tracked_or_only_untracked_files(site):
    def denied(*commands):
        return [each for each in commands if site.decide("execute_command", command=each).rule == "denied"]

    site.write(".roomodes", "deny: {read: [.env, secrets/]}")
    site.write(".gitignore", ".env\nsecrets/\n")
    for name in (".env", "src/.env", "secrets/key", "src/a.py"):
        site.write(name, "")
    commit_all(site.root)
    restoring = ["git restore .", "git checkout -- .", "git checkout .", "git checkout HEAD -- src"]
    cleaning = ["git clean -fd", "git clean -f src"]
    reaching = [
        "git clean -fdx",
        "git clean -fX src",
        "git clean -ffd",
        "git restore .env",
        "git restore --source=HEAD~ .",
        "git checkout other -- .",
        "git add -A && git restore .",
    ]
    assert denied(*restoring, *cleaning, "git checkout -- . && git clean -fd", *reaching) == reaching

    site.write(".gitignore", "")
    assert denied(*restoring, *cleaning) == cleaning

    commit_all(site.root)
    assert denied(*restoring, *cleaning, "git clean -fdx") == restoring
