"""Worktrees and nested workspaces follow the workspace that they come from."""

import shutil

import pytest

from tests.support.chats import Chat
from tests.support.site import commit_all, edit, git, mode, modes_text, outcome, worktree

DOCS = mode("docs", "read", edit("^docs/"), "command")

pytestmark = pytest.mark.posix


def status(site, folder, *flags):
    return site.json("status", "--workspace", folder, *flags)


def slug(site, folder):
    return status(site, folder)["mode"]["slug"]


@pytest.fixture
def project(site):
    site.project_modes(DOCS)
    commit_all(site.root)
    return site.root


@pytest.fixture(params=["agent's worktree", "worktree beside", "nested repository", "nested modes file"])
def child(request, site, project):
    if request.param == "agent's worktree":
        return worktree(project, ".gemini/worktrees/x")
    if request.param == "worktree beside":
        return worktree(project, "../beside")
    folder = site.write("part/a", "").parent
    if request.param == "nested repository":
        git(folder, "init")
    else:
        site.write("part/.roomodes", modes_text(mode("own", "read", "edit")))
    return folder


def test_child_follows_until_a_mode_is_picked_there(site, child):
    chat = Chat(site, folder=child)
    assert chat.write("a.py") is None
    site.run("switch", "plan")
    assert [chat.write(path) for path in ("a.py", site.root / "a.py", "a.md")] == ["deny", "deny", None]
    assert status(site, child)["inheritedFrom"] == site.root.as_uri()
    assert status(site, child, "--session", "other")["mode"]["slug"] == "agent"

    site.run("switch", "docs", "--workspace", child)  # the parent's modes show through
    site.run("switch", "chat")
    assert (slug(site, child), status(site, child)["inheritedFrom"]) == ("docs", None)
    assert "codex in docs" in site.run("status", "--short").stdout
    site.run("switch", "plan", "--all")
    site.run("switch", "chat")
    assert slug(site, child) == "chat"


def test_it_follows_the_parents_definition(site, project):
    tree = worktree(project, "../beside")
    site.write(tree / ".roomodes", modes_text(mode("docs", "read", "edit")))
    site.run("switch", "docs")
    chat = Chat(site, folder=tree)
    assert [chat.write(path) for path in ("docs/a.md", "a.py", project / "a.py")] == [None, "deny", "deny"]
    site.project_modes(mode("docs", "read"))
    assert chat.write("docs/a.md") == "deny"
    site.project_modes()
    assert status(site, tree)["fellBackFrom"] == "docs"


def test_nested_project_keeps_its_limit_on_a_built_in(site):
    folder = site.write("part/.roomodes", modes_text(mode("agent", "read"))).parent
    assert Chat(site, folder=folder).write("a.py") == "deny"


def test_conversation_that_moves_into_a_worktree(site, project):
    chat = Chat(site, agent="claude")
    site.run("switch", "docs")
    chat.prompt("Go")
    chat.folder = tree = worktree(project, ".claude/worktrees/x")
    assert [chat.write(tree / path) for path in ("docs/a.md", "a.py")] == [None, "deny"]
    site.run("switch", "agent")
    assert [chat.write(tree / "a.py"), chat.shell(f"cd {tree} && make src/a.o")] == [None, None]
    protected = (
        tree / ".roomodes",
        tree / ".claude/settings.json",
        project / ".claude/worktrees/y/.roomodes",
    )
    assert [chat.write(path) for path in protected] == ["ask"] * 3


def test_repository_inside_the_project_is_not_its_own_root_to_the_parent(site, project):
    git(site.write("vendor/lib/a", "").parent, "init")
    site.run("switch", "docs")
    assert Chat(site).write("vendor/lib/docs/a.md") == "deny"


def test_parents_files_are_protected_from_a_child(site, child):
    chat = Chat(site, folder=child, agent="claude")
    assert [chat.write(site.root / name) for name in (".roomodes", ".claude/settings.json")] == ["ask", "ask"]


def test_trust_reaches_a_worktree_for_what_it_covered(site, project):
    site.run("trust")
    tree, nested = worktree(project, "../beside"), site.write("part/.roomodes", modes_text(DOCS)).parent

    def is_trusted(folder):
        return site.json("list", "--workspace", folder)["modes"][0]["trusted"]

    assert (is_trusted(tree), is_trusted(nested)) == (True, False)
    site.run("trust", "--revoke", "--workspace", tree)
    assert (is_trusted(tree), is_trusted(project)) == (False, True)
    other = worktree(project, "../other")
    site.write(other / ".roomodes", modes_text(mode("docs", "read", "edit", "command")))
    assert not is_trusted(other)


def test_home_folder_is_nobodys_parent(site):
    (site.home / ".git").mkdir()
    inner = site.write(site.home / "work/.roomodes", "").parent
    site.run("switch", "yolo-mode", "--workspace", site.home)
    assert slug(site, inner) == "agent"


async def test_request_from_a_child_reaches_the_parents_editor_once(site, child, connect):
    site.run("switch", "plan")
    client = await connect(folders=[site.root])
    shown = await client.ask("current", document=(child / "new/a.py").as_uri())
    assert (shown["workspace"], shown["mode"]["slug"]) == (child.as_uri(), "plan")
    asker = site.ask("agent", "--workspace", child)
    approval = await client.next("modes/didRequestApproval")
    assert approval["workspace"] == child.as_uri()
    await client.ask("answer", id=approval["id"], approve=True, workspace=site.root.as_uri())
    assert outcome(asker) == "approved" and (slug(site, child), slug(site, site.root)) == ("agent", "plan")
    assert (await client.next("modes/didSwitch"))["workspace"] == child.as_uri()
    assert client.inbox["modes/didRequestApproval"].empty()


async def test_editor_in_a_worktree_hears_the_parents_switch(site, project, connect):
    client = await connect(folders=[worktree(project, "../beside")])
    site.run("switch", "plan")
    switch = await client.next("modes/didSwitch")
    assert (switch["mode"]["slug"], switch["previous"], switch["cause"]) == ("plan", "agent", "inherited")


def test_parents_switch_ends_a_childs_request(site, child):
    site.run("switch", "plan")
    asker = site.ask("agent", "--workspace", child)
    site.run("switch", "chat")
    assert outcome(asker) == "superseded"


def test_worktree_keeps_its_limits_when_its_main_checkout_goes(site, project):
    chat = Chat(site, folder=worktree(project, "../beside"))
    site.run("switch", "plan")
    assert chat.write("a.py") == "deny"
    shutil.rmtree(project)
    assert chat.write("a.py") == "deny" and "plan" in chat.said


def test_conversation_outlives_its_worktree_and_keeps_its_limits(site, project):
    tree = worktree(project, "../beside")
    site.run("switch", "plan", "--workspace", tree)
    chat = Chat(site, folder=tree)
    chat.prompt("Go")
    git(project, "worktree", "remove", tree)
    chat.folder = project
    assert [chat.write("a.py"), chat.write("a.md"), slug(site, project)] == ["deny", None, "agent"]


def test_modes_file_that_comes_or_goes_in_a_subfolder_widens_nothing(site):
    folder = site.write("part/a", "").parent
    site.run("switch", "plan")
    file = site.write("part/.roomodes", modes_text(DOCS))
    assert slug(site, folder) == "plan"
    site.run("switch", "docs", "--workspace", folder)
    site.run("switch", "agent")
    file.unlink()
    assert Chat(site, folder=folder).write("a.py") == "deny"


def test_renamed_project_keeps_its_conversations_and_limits(site, project):
    site.run("switch", "docs")
    site.run("switch", "yolo-mode", "--session", "wide")
    chat = Chat(site)
    chat.prompt("Go")
    chat.folder = site.root = project.rename(site.base / "renamed")
    assert [chat.write("docs/a.md"), chat.write("a.py")] == [None, "deny"]
    assert slug(site, site.root) == "docs" and [each["id"] for each in site.json("agents")["agents"]] == [
        "one"
    ]
    assert status(site, site.root, "--session", "wide")["mode"]["slug"] == "agent"


def test_check_covers_nested_modes_files(site, project):
    site.write("part/deep/.roomodes", modes_text(mode("a", "raed")))
    site.write("node_modules/x/.roomodes", "[")
    site.write(".gitignore", "node_modules\n")
    assert [file["path"] for file in site.json("check")["files"]] == [".roomodes", "part/deep/.roomodes"]
