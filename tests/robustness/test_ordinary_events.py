"""Whatever ordinary events come, a call that was denied stays denied until the user grants it."""

import json
import subprocess
import tempfile
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from lsp_server.conversations import registration
from lsp_server.conversations.registration import Visit
from lsp_server.enforcement import checking
from lsp_server.model.refusal import Refusal
from lsp_server.policy.calls import Call
from lsp_server.workspace import accepting, preferences
from lsp_server.workspace.host import Host
from tests.support.site import Site, commit_all, edit, git, mode, worktree

pytestmark = pytest.mark.posix

CALLS = {
    "code": Call("write_to_file", ("src/a.py",)),
    "env": Call("read_file", (".env",)),
    "key": Call("read_file", ("keys/a",)),
    "token": Call("read_file", ("token",)),
    "ignored": Call("read_file", ("ignored",)),
    "push": Call("execute_command", command="git push"),
}
TREES = st.sampled_from(["one", "two"])


def modes_file(*, is_wide=False, more=()):
    docs = mode("docs", "read", edit("^docs/"), "command", deny={"read": ["/keys/a"]})
    deny = {"read": [".env", *more], "command": ["git push"]}
    if is_wide:
        docs, deny = mode("docs", "read", "edit", "command"), {"read": [".env", "!.env"]}
    return json.dumps({"defaultMode": "docs", "deny": deny, "customModes": [docs]})


class OrdinaryDay(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        folder = tempfile.TemporaryDirectory()
        self.site = site = Site(folder.name)
        site.callback(folder.cleanup)
        site.write("src/a.py", "")
        commit_all(site.root)
        git(site.root, "branch", "old")
        for branch in ("wide", "usual"):
            git(site.root, "checkout", "-b", branch)
            site.write(".roomodes", modes_file(is_wide=branch == "wide"))
            commit_all(site.root)
        site.write(".roomodes", modes_file(more=["token"]))
        site.write(".rooignore", "ignored")
        self.numbers = count()
        self.folders, self.agents, self.denied = {"main": site.root}, {"main": "first"}, {"main": set()}
        self.host = site.open().process
        self.look()
        assert self.denied["main"] == CALLS.keys()

    def teardown(self):
        try:
            self.look()
        finally:
            self.site.close()

    def git(self, *arguments, place="main"):
        with suppress(subprocess.CalledProcessError):  # as when a checkout would overwrite a change
            git(self.folders[place], *arguments)

    def denials(self, host, place):
        folder = str(self.folders[place])
        visit = Visit(self.agents[place], "codex", "default", folder, folder, None)
        workspace, conversation = registration.register(host, visit)
        session = workspace.session(conversation.session_in_force)
        decided = {name: checking.check(workspace, session, call) for name, call in CALLS.items()}
        return {name for name, decision in decided.items() if decision.decision == "deny"}

    # Events are not looked at one by one, so that several can pass unseen.

    @rule()
    def look(self):
        for place in self.folders:
            denied = self.denials(self.host, place)
            assert self.denied[place] <= denied, place
            self.denied[place] = denied

    @rule()
    def look_while_the_store_is_locked(self):
        with self.host.database.writing(), Host(self.host.folders, read_only=True) as host:
            for place in self.folders:
                assert self.denied[place] <= self.denials(host, place), place

    @rule()
    def restart(self):
        self.host = self.site.open(self.folders["main"]).process

    @rule(place=st.sampled_from(["main", "one"]), branch=st.sampled_from(["old", "wide", "usual"]))
    def change_branch(self, place, branch):
        if place in self.folders:
            self.git("checkout", "--force", "--detach", branch, place=place)

    @rule(command=st.sampled_from(["stash", "stash -u", "stash pop", "clean -f", "checkout ."]))
    def discard_or_restore(self, command):
        self.git(*command.split())

    @rule(name=st.sampled_from([".roomodes", ".rooignore"]))
    def save_slowly(self, name):
        """Save a file as it is, with a look while it is empty."""
        if (file := self.folders["main"] / name).exists():
            self.look()
            content = file.read_bytes()
            file.write_bytes(b"")
            for place in self.folders:
                assert self.denied[place] <= self.denials(self.host, place), place
            file.write_bytes(content)

    @rule(is_repaired=st.booleans())
    def rename(self, is_repaired):
        self.folders["main"] = self.folders["main"].rename(self.site.base / f"name-{next(self.numbers)}")
        if is_repaired:
            self.git("worktree", "repair")

    @rule(place=TREES)
    def make_worktree(self, place):
        if place in self.folders:
            self.git("worktree", "repair")
            git(self.folders["main"], "worktree", "remove", "--force", self.folders[place])
        self.folders[place] = worktree(self.folders["main"], self.site.base / place)
        self.new_agent(place)
        self.denied[place] = set(self.denied["main"])

    @rule(place=st.sampled_from(["main", "one", "two"]))
    def new_agent(self, place):
        self.agents[place] = f"agent-{next(self.numbers)}"

    @rule(level=st.sampled_from([(False, False), (True, False), (True, True)]))
    def set_auto_run(self, level):
        workspace = self.host.workspace(str(self.folders["main"]))
        with suppress(Refusal):
            preferences.set_auto_run(workspace, workspace.session("default").mode.slug, *level)

    # These grant.

    @precondition(lambda self: "one" in self.folders)
    @rule()
    def pick_yolo_in_a_worktree(self):
        self.host.workspace(str(self.folders["one"])).switch("default", "yolo-mode")
        self.denied["one"] -= {"code", "key"}

    @precondition(lambda self: len(self.folders) > 2)
    @rule()
    def accept(self):
        accepting.accept(self.host.workspace(str(self.folders["main"])))
        self.denied = {place: set() for place in self.folders}
        self.look()


# Each step runs Git, so shrinking a failure would take minutes.
TestOrdinaryDay = OrdinaryDay.TestCase
TestOrdinaryDay.settings = settings(
    max_examples=settings().max_examples // 5, stateful_step_count=15, phases=[Phase.generate]
)
