"""Git and half a save take no limit away. A save by the user does, at once."""

import json
import sys

import pytest

from lsp_server.workspace import accepting, preferences
from tests.support.chats import Chat
from tests.support.site import commit_all, edit, eventually, git, mode, modes_text, worktree

pytestmark = pytest.mark.posix

DENY = "deny: {read: ['.env*', '!.env.example', key], command: [git push]}\n"


def reads(site, path=".env"):
    return site.decide("read_file", path).decision != "deny"


def pushes(site):
    return site.decide("execute_command", command="git push").decision != "deny"


def loosenings(site):
    return [event.details for event in site.workspace.events_after(0) if event.kind == "loosened"]


@pytest.fixture
def project(site):
    """A repository whose branch `old` is older than its modes file."""
    site.write("a.py", "")
    commit_all(site.root)
    git(site.root, "branch", "old")
    site.write(".roomodes", DENY)
    commit_all(site.root)
    assert not reads(site)
    return site.root


def test_older_branch_keeps_the_lists_until_they_return(site, project):
    git(project, "checkout", "old")
    assert [reads(site), pushes(site), reads(site, ".env.example")] == [False, False, True]
    assert "[deny entries retained]" in site.run("status", "--short").stdout
    assert '"git push"' in site.run("log").stdout
    git(project, "checkout", "-")
    assert not reads(site) and "retained" not in site.run("status", "--short").stdout


def test_one_action_lets_them_go(site, project):
    git(project, "checkout", "old")
    assert 'no longer denies read ".env*"' in site.run("accept").stdout
    assert reads(site) and pushes(site)
    assert [each["is_expected"] for each in loosenings(site)] == [False, True]
    assert site.decide("execute_command", command="agent-modes accept").rule == "self-approval"


@pytest.mark.parametrize(
    "command", ["stash", "checkout .", "restore .roomodes", "reset --hard", "checkout HEAD -- .roomodes"]
)
def test_discarded_entry_holds(site, project, command):
    site.write(".roomodes", DENY.replace("key", "key, token"))
    assert not reads(site, "token")
    git(project, *command.split())
    assert not reads(site, "token")


@pytest.mark.parametrize("command", ["stash -u", "clean -f"])
def test_untracked_ignore_file_holds(site, project, command):
    site.write(".rooignore", "token\n")
    assert not reads(site, "token")
    git(project, *command.split())
    assert not reads(site, "token")


def test_exception_that_git_brings_reopens_nothing(site, project):
    git(project, "checkout", "-b", "open")
    site.write(".roomodes", DENY.replace("key", "key, '!.env'"))
    commit_all(project)
    git(project, "checkout", "-")
    assert not reads(site)
    git(project, "merge", "open")
    assert not reads(site)


def test_save_after_a_checkout_that_nobody_saw_lifts_nothing(site, project):
    git(project, "checkout", "old")
    site.write(".roomodes", "deny: {read: [token]}")
    assert [reads(site), reads(site, "token")] == [False, False]


@pytest.mark.parametrize(
    "commands",
    [
        "merge --squash loose; commit -m Squash",
        "cherry-pick --no-commit loose; commit -m Pick",
        "restore --source=loose .",
        "checkout loose -- .",
    ],
)
@pytest.mark.parametrize("text", ["deny: {read: [key]}", None], ids=["edit", "removal"])
def test_entry_holds_however_git_brings_another_version(site, project, commands, text):
    git(project, "checkout", "-b", "loose")
    site.write(".roomodes", text) if text else site.modes_file.unlink()
    commit_all(project)
    git(project, "checkout", "-")
    assert not reads(site)
    for command in commands.split(";"):
        if command.startswith("restore"):  # this leaves no trace, but an agent's call is logged
            assert Chat(site).shell(f"git {command}") is None
        git(project, *command.split())
    assert not reads(site)


def test_stashed_entry_holds_after_another_save(site, project):
    site.write(".roomodes", DENY.replace("key", "key, token"))
    assert not reads(site, "token")
    git(project, "stash")
    site.write(".roomodes", f"{DENY}# A note")
    assert "agent-modes accept" in site.decide("read_file", "token").reason


@pytest.mark.parametrize("change", ["tightened", "moved"])
def test_entry_that_still_holds_in_another_form_is_not_flagged(site, project, change):
    git(project, "checkout", "-b", "other")
    if change == "moved":
        git(project, "mv", ".roomodes", ".kilocodemodes")
    else:
        site.write(".roomodes", DENY.replace("key", "'k*'"))
    commit_all(project)
    git(project, "checkout", "-")
    git(project, "merge", "other")
    assert not reads(site, "key") and accepting.retained(site.workspace.state()) == []


def test_mode_is_as_before_after_a_visit_to_another_branch(site):
    for branch, pattern in (("other", "^guide/"), ("usual", "^docs/")):
        site.project_modes(mode("docs", "read", edit(pattern)))
        commit_all(site.root)
        git(site.root, "branch", branch)
    site.switch("docs")
    git(site.root, "checkout", "other")
    assert site.decide("write_to_file", "guide/a.md").decision == "deny"
    git(site.root, "checkout", "usual")
    assert site.decide("write_to_file", "docs/a.md").decision != "deny"
    assert (site.session.retained, site.session.widened) == ((), ())


@pytest.mark.parametrize(
    ("text", "is_committed"), [("deny: {read: [key]}", False), ("deny: {read: [key]}", True), (None, False)]
)
def test_users_own_change_counts_at_once_and_is_told(site, project, text, is_committed):
    note = site.home / "note"
    script = "import sys; open(sys.argv[1], 'w').write(sys.argv[2])"
    site.settings(f"notify_command = {json.dumps([sys.executable, '-c', script, str(note)])}")
    site.write(".roomodes", text) if text else site.modes_file.unlink()
    if is_committed:
        commit_all(project)
    assert reads(site) and pushes(site)
    assert 'no longer denies read ".env*"' in site.run("status").stdout
    assert [each["is_retained"] for each in loosenings(site)] == [False]
    eventually(lambda: note.exists() and "no longer denies" in note.read_text())


def test_user_who_takes_an_entry_out_again_by_hand(site, project):
    site.write(".roomodes", DENY.replace("key", "key, token"))
    assert not reads(site, "token")
    site.write(".roomodes", DENY)
    assert reads(site, "token")


@pytest.mark.parametrize("lift", ["save", "accept"])
def test_ignore_file_that_is_empty_in_the_middle_of_a_save(site, project, lift):
    file = site.write(".rooignore", "token\n")
    assert not reads(site, "token")
    site.write(file, "")
    assert not reads(site, "token") and "is empty" in site.workspace.problems()[0]
    assert [each["is_retained"] for each in loosenings(site)] == [True]
    if lift == "save":
        site.write(file, "other")
    else:
        site.run("accept")
    assert reads(site, "token") and not site.workspace.problems()


def test_lists_follow_a_project_that_is_renamed_on_an_older_branch(site, project):
    git(project, "checkout", "old")
    site.root = project.rename(site.base / "renamed")
    del site.workspace
    assert not reads(site)


def test_worktree_on_an_older_branch_has_the_lists(site, project):
    site.root = worktree(project, "../tree")
    git(site.root, "checkout", "old")
    git(project, "checkout", "--detach", "old")
    del site.workspace
    assert not reads(site)


def test_mode_that_git_widens_keeps_its_limits_until_that_is_accepted(site):
    site.project_modes(mode("docs", "read", "edit"))
    commit_all(site.root)
    site.project_modes(mode("docs", "read", edit("^docs/"), deny={"read": [".env"]}))
    site.switch("docs")
    git(site.root, "stash")
    assert [site.decide("write_to_file", "a.py").decision, reads(site)] == ["deny", False]
    assert "[limits retained]" in site.run("status", "--short").stdout
    git(site.root, "stash", "pop")
    assert site.session.retained == ()
    git(site.root, "stash")
    assert not reads(site) and accepting.accept(site.workspace) and reads(site)


def test_mode_that_git_has_widened_unseen_keeps_its_limits_through_a_rename(site):
    site.project_modes(mode("docs", "read", "edit"))
    commit_all(site.root)
    site.project_modes(mode("docs", "read", edit("^docs/")))
    site.settings('default_mode = "docs"')
    assert site.decide("write_to_file", "a.py").decision == "deny"
    git(site.root, "stash")
    site.root = site.root.rename(site.base / "renamed")
    del site.workspace
    assert site.decide("write_to_file", "a.py").decision == "deny"


def test_mode_that_the_user_widens_does_so_at_once(site):
    site.project_modes(mode("docs", "read", edit("^docs/")))
    commit_all(site.root)
    site.switch("docs")
    site.project_modes(mode("docs", "read", "edit"))
    assert site.decide("write_to_file", "a.py").decision != "deny"


@pytest.mark.parametrize("level", [(True, False), (True, True)])
def test_auto_run_takes_no_session_out_of_the_projects_default(site, level):
    site.write(".roomodes", "defaultMode: plan")
    assert site.session.mode.slug == "plan"
    preferences.set_auto_run(site.workspace, "plan", *level)
    for session in (site.session, site.workspace.session("new")):
        assert (session.mode.slug, session.mode.auto_run, session.mode.full_auto_run) == ("plan", *level)


def test_default_that_is_wider_in_one_respect_keeps_its_limits(site):
    site.settings('default_mode = "plan"\nfeatures.plan_commands = false')
    tester = json.loads(modes_text(mode("tester", "read", edit("^tests/"), "command")))
    site.write(".roomodes", json.dumps({"defaultMode": "tester", **tester}))

    def allowed():
        paths = ("a.md", "tests/a.py", "tests/a.md")
        return [path for path in paths if site.decide("write_to_file", path).decision != "deny"]

    assert allowed() == ["tests/a.md"] and site.decide("execute_command", command="make").decision == "deny"
    assert 'keeps the limits of "tester"' in site.run("status").stdout
    site.switch("plan")
    assert allowed() == ["a.md", "tests/a.md"]


async def test_editor_is_told_and_can_accept(site, project, client):
    git(project, "checkout", "old")
    await client.next("window/showMessage", lambda shown: "still hold" in shown["message"])
    assert "deny entries retained" in [each["flag"] for each in (await client.ask("current"))["notices"]]
    assert len((await client.ask("accept"))["lifted"]) == 1 and reads(site)
