"""Limits belong to the files, wherever an agent started."""

import os

import pytest

from lsp_server.approvals import answers
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import checking
from lsp_server.enforcement.authorize import authorize
from lsp_server.enforcement.request import Request
from lsp_server.model.approvals import Answer
from lsp_server.policy.calls import Call, ToolSearch
from tests.support.chats import Chat
from tests.support.confining import confined
from tests.support.site import commit_all, git, mode, modes_text, worktree

pytestmark = pytest.mark.posix


def verdict(workspace, call, conversation=None):
    decision = checking.evaluate(Request(call, Asker(workspace, "default", conversation=conversation)))
    return f"{decision.decision}{'!' * decision.mandatory} {decision.rule}"


def command(text):
    return Call("execute_command", command=text, can_be_wrapped=False)


@pytest.fixture
def project(site):
    site.write(".roomodes", "deny: {read: [.env], command: [git push]}")
    site.write(".env", "KEY=1")
    site.write("src/a.py", "")
    site.write(".gitignore", ".env")
    commit_all(site.root)
    site.switch("plan")
    return site.root


@pytest.fixture
def sibling(site, project):
    git(site.write("../sibling/.env", "KEY=2").parent, "init")
    return site.open(site.base / "sibling")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (Call("read_file", ("../project/.env",)), "deny denied"),
        (command("cd ../project && cat .env"), "deny denied"),
        (command("cat ../pro*/.env"), "deny denied"),
        (command("grep -rn KEY .."), "deny denied"),
        (
            Call("search_files", search=ToolSearch(("..",), ("--hidden", "--no-ignore"), (), "")),
            "deny denied",
        ),
        (command("git -C ../project push"), "deny denied"),
        (Call("write_to_file", ("../project/src/a.py",)), "ask! other-workspace"),
        (command("sed -i s/a/b/ ../project/src/a.py"), "ask! other-workspace"),
        (command("rm -r ../project/src"), "ask! other-workspace"),
        (command("find ../project/src -name '*.py' -exec sed -i s/a/b/ {} +"), "ask! other-workspace"),
        (command("cd ../project && make"), "ask! other-workspace"),
        (command("apply_patch <<'E'\n*** Add File: ../project/b.py\nE"), "ask! other-workspace"),
        # What the project allows, and the agent's own files, are as before.
        (Call("write_to_file", ("../project/notes.md",)), "ask needs-approval"),
        (command("cp ../project/src/a.py . && git push"), "ask needs-approval"),
        (command("cd ../project && git log"), "allow read-only-command"),
        (command("cat .env ../project/src/a.py"), "allow read-only-command"),
    ],
)
def test_agent_that_started_beside_the_project(sibling, call, expected):
    assert verdict(sibling, call) == expected


def test_agent_that_started_above_it_is_logged_in_the_project(site, project):
    chat = Chat(site, folder=site.base, agent="claude")
    assert [chat.write(project / "src/a.py"), chat.shell("cat project/.env")] == ["ask", "deny"]
    assert [event["rule"] for event in site.json("log")["events"]][-2:] == ["other-workspace", "denied"]


def test_project_shows_the_request_and_can_answer_it(site, project, sibling):
    call = Call("write_to_file", (str(project / "src/a.py"),))
    authorization = authorize(call, Asker(sibling, "default"))
    [approval] = site.workspace.pending()
    assert answers.answer(site.workspace, approval.id, Answer(True)) == "approved"
    assert authorization.wait().decision.decision == "allow"


def test_plain_folder_with_a_mode_holds_an_agent_that_started_inside(site):
    inner = site.write("../plain/src/a.py", "").parent.resolve()
    site.open(inner.parent).switch("default", "plan")
    assert verdict(site.open(inner), Call("write_to_file", ("a.py",))) == "ask! other-workspace"


@pytest.mark.parametrize("call", [Call("read_file", ("part/key",)), command("grep -r x .")])
def test_nested_projects_list_holds_from_the_top(site, call):
    site.write("part/.roomodes", "deny: {read: [key]}")
    site.write("part/key", "x")
    assert verdict(site.workspace, call) == "deny denied"
    assert site.decide("read_file", "key").decision == "allow"


def test_nested_projects_list_holds_on_a_branch_that_lacks_it(site):
    site.write("part/key", "x")
    commit_all(site.root)
    site.write("part/.roomodes", "deny: {read: [key]}")
    assert site.decide("read_file", "part/key").decision == "deny"
    git(site.root, "stash", "-u")
    assert [site.decide("read_file", "part/key").decision for _ in "12"] == ["deny", "deny"]


def test_nested_list_that_no_call_has_reached_holds_on_an_older_branch_and_in_its_worktree(site):
    site.write("pkg/api/key", "x")
    commit_all(site.root)
    git(site.root, "branch", "old")
    site.write("pkg/api/.roomodes", "deny: {read: [key]}")
    commit_all(site.root)
    Chat(site).prompt("Go")
    git(site.root, "checkout", "old")
    tree = site.open(worktree(site.root, "../tree"))
    assert [verdict(each, Call("read_file", ("pkg/api/key",))) for each in (site.workspace, tree)] == [
        "deny denied"
    ] * 2
    assert "[deny entries retained]" in site.run("status", "--short").stdout


def test_nested_list_with_an_error_closes_only_its_own_folder(site):
    site.write("tests/bad/.roomodes", "deny: {reed: [x]}")
    lines = ("git add .", "pytest tests", "cat tests/bad/a.py")
    assert [verdict(site.workspace, command(line)).split()[0] for line in lines] == ["ask", "ask", "deny"]


def test_review_edits_asks_about_an_agent_from_elsewhere(site, sibling):
    site.switch("review-edits")
    assert verdict(sibling, Call("write_to_file", ("../project/a.md",))) == "ask! other-workspace"


def test_scratch_clone_is_not_in_the_users_default_mode(site, project):
    site.settings('default_mode = "plan"')
    site.switch("agent")
    git(site.base, "clone", project, "scratch")
    assert site.verdict("write_to_file", "../scratch/a.py") == "ask needs-approval"


def test_child_that_follows_adds_only_its_own_limits(site):
    site.write("free/.roomodes", "customModes: []")
    site.write("strict/.roomodes", modes_text(mode("agent", "read")))
    site.write("picked/.roomodes", "customModes: []")
    site.open(site.root / "picked").switch("default", "plan")
    verdicts = [site.verdict("write_to_file", f"{name}/a.py") for name in ("free", "strict", "picked")]
    assert verdicts == ["allow granted", "ask! other-workspace", "ask! other-workspace"]


def test_agent_in_a_worktree_is_asked_once_about_the_main_checkout(site, project):
    site.switch("agent")
    tree = site.open(worktree(project, "../tree"))
    call, asker = Call("write_to_file", (str(project / "src/a.py"),)), "one"
    assert verdict(tree, command(f"git -C {project} merge x"), asker) == "ask! other-checkout"
    assert (
        verdict(tree, command(f"cat {project}/src/a.py > b.py && git commit -a"), asker)
        == "ask needs-approval"
    )
    authorization = authorize(call, Asker(tree, "default", conversation=asker))
    answers.answer(site.workspace, authorization.ticket.approval, Answer(True))
    assert authorization.wait().decision.decision == "allow"
    other_file = call._replace(paths=(str(project / "b.py"),))
    assert verdict(tree, other_file, asker) == "allow granted"
    assert verdict(tree, other_file, "two") == "ask! other-checkout"


def test_subagent_that_began_in_a_worktree(site, project):
    site.switch("agent")
    chat, tree = Chat(site, agent="claude"), worktree(project, ".claude/worktrees/x")
    assert chat.write(project / "a.py") is None
    assert chat.write(tree / "a.py", agent_id="sub", cwd=str(tree)) is None
    assert [chat.write(project / "a.py", agent_id="sub"), chat.write(project / "a.py")] == ["ask", None]


def test_worktree_in_the_temporary_folder_is_not_temporary(site, project):
    temporary = site.write("../tmp/scratch/a.py", "").parents[1].resolve()
    tree = worktree(project, temporary / "tree")

    def exit_code(folder):
        line = ("can", "execute_command", "--command", f"rm -rf {folder}")
        return site.run(*line, env=site.environment | {"TMPDIR": str(temporary)}).returncode

    assert [exit_code(tree / "src"), exit_code(temporary / "scratch")] == [1, 3]


@pytest.mark.parametrize("place", ["../tree", "../sibling", "part"])
def test_confined_search_leaves_other_checkouts_denied_files_alone(site, project, place):
    folder = worktree(project, place) if place == "../tree" else project / place
    if place != "../tree":
        site.write(folder / ".roomodes", "deny: {read: [token]}")
    site.write(folder / (".env" if place == "../tree" else "token"), "KEY=secret")
    site.write(folder / "open", "KEY=open")
    found = confined(site, f"grep -rh KEY {os.path.relpath(folder, project)}").stdout
    assert found == "KEY=open\n"
