"""Where a command runs, and which files Git's commands reach there."""

import pytest

from lsp_server.enforcement.context import context_of
from lsp_server.policy.commands.script import ShellScript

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
