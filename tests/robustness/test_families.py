"""Inheritance, agents' own modes and exceptions, against a small model."""

import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lsp_server.approvals import exceptions
from lsp_server.conversations import own_modes, registration
from lsp_server.conversations.asker import Asker
from lsp_server.conversations.registration import Visit
from lsp_server.enforcement.authorize import authorize
from lsp_server.model.refusal import Refusal
from lsp_server.policy.calls import Call
from tests.support.site import Site

PLACES = ["", "part", "part/inner"]  # each is the parent of the next
AGENTS = {"a": 0, "b": 0, "c": 1, "d": 2}  # where each works
ALLOWED = {"agent": ("a.py", "a.md"), "plan": ("a.md",), "chat": ()}
SLUGS, NAMES = st.sampled_from(list(ALLOWED)), st.sampled_from(list(AGENTS))


class Family(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        folder = tempfile.TemporaryDirectory()
        self.site = site = Site(folder.name)
        site.callback(folder.cleanup)
        self.roots = [
            str(site.write(f"{place or '.'}/.roomodes", "customModes: []").parent) for place in PLACES
        ]
        self.hooks, self.user = site.open().process, site.open().process
        self.picked, self.own = {0: "agent"}, {}
        self.denials = []  # each with its id and its call: the agent, the session, the mode and the path
        self.granted = {}  # the deadline for each such id
        for name in AGENTS:
            self.visit(name)

    def teardown(self):
        self.site.close()

    def visit(self, name):
        root = self.roots[AGENTS[name]]
        workspace, seen = registration.register(self.hooks, Visit(name, "codex", "default", root, root, None))
        return workspace, workspace.session(seen.session_in_force)

    def mode_of(self, name):
        return self.own.get(name) or self.picked[max(at for at in self.picked if at <= AGENTS[name])]

    def end_exceptions(self):
        for id, (name, _, slug, _) in self.denials:
            if self.mode_of(name) != slug:
                self.granted.pop(id, None)

    @rule(at=st.integers(0, 2), slug=SLUGS)
    def switch(self, at, slug):
        self.user.workspace(self.roots[at]).switch("default", slug)
        self.picked[at] = slug
        self.end_exceptions()

    @rule(name=NAMES, slug=SLUGS)
    def switch_one(self, name, slug):
        own_modes.switch_agent(self.user.workspace(self.roots[0]), name, slug)
        self.own[name] = slug
        self.end_exceptions()

    @rule(at=st.integers(0, 1), slug=SLUGS)
    def switch_all(self, at, slug):
        own_modes.switch_all(self.user.workspace(self.roots[at]), "default", slug)
        self.picked = {place: each for place, each in self.picked.items() if place < at} | {at: slug}
        self.own = {name: each for name, each in self.own.items() if AGENTS[name] < at}
        self.end_exceptions()

    @rule()
    def wait(self):
        self.site.now += 350

    @rule(name=NAMES, path=st.sampled_from(["a.py", "a.md"]))
    def write(self, name, path):
        workspace, session = self.visit(name)
        call = name, session.name, self.mode_of(name), path
        asker = Asker(workspace, session.name, conversation=name, own_asks="all")
        ruling = authorize(Call("write_to_file", (path,)), asker).wait()
        live = [
            id for id, denied in self.denials if denied == call and self.granted.get(id, 0) > self.site.now
        ]
        assert (ruling.decision.decision != "deny") == (path in ALLOWED[self.mode_of(name)] or bool(live))
        if live:
            del self.granted[live[0]]
        elif ruling.denial:
            self.denials.append((ruling.denial, call))

    @precondition(lambda self: self.denials)
    @rule(back=st.integers(1, 2), retries=st.integers(0, 2))
    def allow(self, back, retries):
        id, (name, session, slug, path) = self.denials[-back:][0]
        is_current = (self.visit(name)[1].name, self.mode_of(name)) == (session, slug)
        try:
            exceptions.allow(top := self.user.workspace(self.roots[0]), exceptions.find(top, str(id)))
        except Refusal:
            assert not is_current
        else:
            assert is_current
            self.granted[id] = self.site.now + 600
        for _ in range(retries):
            self.write(name, path)

    @invariant()
    def agrees(self):
        assert {name: self.visit(name)[1].mode.slug for name in AGENTS} == {
            name: self.mode_of(name) for name in AGENTS
        }


TestFamily = Family.TestCase
TestFamily.settings = settings(max_examples=settings().max_examples // 5, stateful_step_count=25)
