"""A project is not its path: its worktrees and its new name have its limits, and its successor has no grant of it."""

import shutil

import pytest

from lsp_server.enforcement import checking
from lsp_server.policy.calls import Call
from lsp_server.workspace import preferences, trust
from tests.support.chats import Chat
from tests.support.site import commit_all, edit, git, mode, modes_text, worktree

pytestmark = pytest.mark.posix


def session(site, folder):
    return site.open(folder).session("default")


def writes(site, folder, path="a.py"):
    workspace = site.open(folder)
    call = Call("write_to_file", (path,))
    return checking.check(workspace, workspace.session("default"), call).decision != "deny"


@pytest.fixture
def project(site):
    site.write("a.py", "")
    commit_all(site.root)
    return site.root


def bare(site, project, name="bare.git"):
    git(site.base, "clone", "--bare", project, name)
    return worktree(site.base / name, site.base / "first")


def separate(site, project):
    git(site.base, "clone", "--separate-git-dir", site.base / "elsewhere", project, "first")
    return site.base / "first"


@pytest.mark.parametrize(
    "make",
    [bare, lambda *both: bare(*both, name="holder/.git"), separate],
    ids=["bare", "bare .git", "separate"],
)
def test_worktree_of_a_repository_that_names_no_main_checkout(site, project, make):
    first = make(site, project)
    site.write(first / ".rooignore", "/key")
    site.open(first).switch("default", "plan")
    second = worktree(first, site.base / "second")
    assert [writes(site, second, path) for path in ("a.py", "a.md", "key/a.md")] == [False, True, False]
    site.open(first).switch("default", "agent")
    assert writes(site, second)


def test_worktree_follows_a_mode_picked_in_the_bare_folder(site, project):
    first = bare(site, project)
    site.open(site.base / "bare.git").switch("default", "plan")
    assert not writes(site, first)


def test_removing_a_bare_repositorys_first_worktree_widens_no_other(site, project):
    first = bare(site, project)
    site.open(first).switch("default", "plan")
    wide, follower = worktree(first, "../wide"), worktree(first, "../follower")
    site.open(wide).switch("default", "yolo-mode")
    assert not writes(site, follower)
    git(wide, "worktree", "remove", first)
    assert not writes(site, follower)


def test_worktree_of_a_submodule(site, project):
    git(site.base, "clone", project, "library")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", site.base / "library", "lib")
    site.project_modes(mode("docs", "read", edit("^lib/docs/")))
    site.switch("docs")
    tree = worktree(project / "lib", site.base / "tree")
    assert [writes(site, tree, path) for path in ("a.py", "docs/a.md")] == [False, True]


@pytest.mark.parametrize("is_opened", [False, True])
def test_worktree_of_a_renamed_checkout(site, project, is_opened):
    tree = worktree(project, "../tree")
    site.write(".rooignore", "/key.md")
    site.switch("plan")
    renamed = project.rename(site.base / "renamed")
    if is_opened:
        session(site, renamed)
    assert [writes(site, tree, path) for path in ("a.py", "a.md", "key.md")] == [False, True, False]
    site.open(renamed).switch("default", "agent")
    assert writes(site, tree)


def test_worktree_that_names_a_place_where_its_checkout_was_never_opened(site, project):
    site.write(".rooignore", "/key.md")
    site.switch("plan")
    between = project.rename(site.base / "between")
    tree = worktree(between, "../tree")
    session(site, between.rename(site.base / "last"))
    assert [writes(site, tree, path) for path in ("a.py", "a.md", "key.md")] == [False, True, False]


def test_renamed_project_loses_auto_run_and_stays_in_its_mode(site, project):
    site.switch("plan")
    preferences.set_auto_run(site.workspace, "plan", True, True)
    kept = session(site, project.rename(site.base / "renamed")).mode
    assert (kept.slug, kept.auto_run) == ("plan", False)


def test_renamed_project_keeps_the_limits_of_a_mode_that_is_wider_in_one_respect(site, project):
    site.settings('default_mode = "plan"')
    site.project_modes(mode("tester", "read", edit("^tests/"), "command", deny={"edit": ["/tests/key.md"]}))
    site.switch("tester")
    renamed = project.rename(site.base / "renamed")
    paths = ("a.md", "tests/a.py", "tests/key.md", "tests/a.md")
    assert [path for path in paths if writes(site, renamed, path)] == ["tests/a.md"]


def test_project_that_is_moved_into_a_wider_one_keeps_its_limits(site, project):
    site.switch("yolo-mode")
    other = site.write(site.base / "other/.roomodes", "defaultMode: plan").parent
    assert not writes(site, other)
    assert not writes(site, other.rename(project / "other"))


def test_new_worktree_at_a_removed_ones_path(site, project):
    site.switch("plan")
    tree = worktree(project, "../tree")
    site.open(tree).switch("default", "yolo-mode")
    git(project, "worktree", "remove", tree)
    found = session(site, worktree(project, "../tree"))
    assert (found.mode.slug, found.inherited_from) == ("plan", str(project))


def test_new_repository_at_a_deleted_ones_path(site, project):
    modes = modes_text(mode("fast", "read", "edit", fullAutoRun=True))
    site.write(".roomodes", modes)
    trust.set_trust(site.workspace, trusted=True)
    preferences.set_auto_run(site.workspace, "debug", True, True)
    site.switch("yolo-mode")
    shutil.rmtree(project)
    site.write(".roomodes", modes)
    commit_all(project)
    # `site` has been running all along, as an editor's server would.
    assert site.session.mode.slug == "agent"
    assert [site.mode(slug).auto_run for slug in ("fast", "debug")] == [False, False]


def test_project_stays_the_same_through_git_init_and_gc(site):
    folder = site.write(site.base / "plain/a", "").parent
    site.open(folder).switch("default", "yolo-mode")
    commit_all(folder)
    assert session(site, folder).mode.slug == "yolo-mode"
    git(folder, "gc")
    git(folder, "init")
    assert session(site, folder).mode.slug == "yolo-mode"


def test_renamed_project_keeps_its_mode_when_its_old_path_is_used_again(site, project):
    site.switch("plan")
    renamed = project.rename(site.base / "renamed")
    git(site.base, "clone", renamed, project)
    site.open(project).switch("default", "agent")
    assert not writes(site, renamed)


def test_new_project_has_no_list_of_a_deleted_one(site, project):
    site.write(".rooignore", "a.py")
    assert not writes(site, project)
    shutil.rmtree(project)
    commit_all(site.write("a.py", "").parent)
    assert writes(site, project)


def test_agent_whose_worktree_is_removed_brings_no_grant_to_the_main_checkout(site, project):
    site.project_modes(mode("docs", "read", edit("^docs/")))
    site.switch("plan")
    chat = Chat(site, folder=worktree(project, "../tree"))
    site.open(chat.folder).switch("default", "docs")
    assert chat.write("docs/a.py") is None
    git(project, "worktree", "remove", chat.folder)
    chat.folder = project
    assert [chat.write(path) for path in ("docs/a.py", "a.md", "docs/a.md")] == ["deny", "deny", None]
