"""Sessions and approvals against a small model, with two processes' views of one store."""

import itertools
import tempfile
from concurrent.futures import ThreadPoolExecutor

from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lsp_server.approvals import answers, requests, switches
from lsp_server.approvals.requests import Ticket
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import checking
from lsp_server.model.approvals import Answer
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.grants import gained
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.policy.calls import Call
from lsp_server.workspace import trust
from lsp_server.workspace.host import Host
from tests.support.site import Site, edit, mode, modes_text

SLUGS = st.sampled_from(["agent", "plan", "chat"])


class Approvals(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        folder = tempfile.TemporaryDirectory()
        self.site = Site(folder.name)
        self.site.now = 0
        self.site.callback(folder.cleanup)
        self.agents, self.user = self.site.open(), self.site.open()
        self.mode, self.tickets, self.pending, self.ended = "agent", [], {}, {}

    def teardown(self):
        self.site.close()

    def end(self, outcome, where):
        for ticket in [ticket for ticket, request in self.pending.items() if where(ticket, *request)]:
            self.ended[ticket] = outcome
            del self.pending[ticket]

    def move(self, slug):
        if slug != self.mode:
            self.mode = slug
            self.end("superseded", lambda *_: True)

    @rule(slug=SLUGS, asker=st.sampled_from("ab"), seconds=st.sampled_from([1, 3]))
    def ask(self, slug, asker, seconds):
        result = switches.open_switch(Asker(self.agents, "default", asker, None, seconds), slug, None)
        self.end("superseded", lambda ticket, target, who, deadline: who == asker)
        assert isinstance(result, Ticket) == (slug != self.mode)
        if isinstance(result, Ticket):
            self.tickets.append(result)
            self.pending[result] = slug, asker, self.site.now + seconds

    @rule()
    def wait(self):
        self.site.now += 1
        self.end("timeout", lambda ticket, target, who, deadline: self.site.now >= deadline)

    @rule(slug=SLUGS)
    def switch(self, slug):
        self.user.switch("default", slug)
        self.move(slug)

    @precondition(lambda self: self.tickets)
    @rule(back=st.integers(1, 3), action=st.sampled_from(["approved", "rejected", "cancelled"]))
    def settle(self, back, action):
        ticket = self.tickets[-back:][0]
        request = self.pending.get(ticket)
        self.end(action, lambda each, *_: each == ticket)
        if action == "cancelled":
            requests.withdraw(self.agents, ticket)
        else:
            assert (
                answers.answer(self.user, ticket.approval, Answer(action == "approved")) == self.ended[ticket]
            )
        if request and action == "approved":
            self.move(request[0])

    @invariant()
    def agrees(self):
        # Looking also catches up with deadlines. Half the time nobody looks, so that an answer meets one first.
        if self.site.now % 2 < 1:
            assert self.agents.session("default").mode.slug == self.mode
            assert [requests.outcome_of(self.agents, each) for each in self.tickets] == list(
                map(self.ended.get, self.tickets)
            )
            logged = [each.details["id"] for each in self.user.events_after(0) if each.kind == "outcome"]
            assert sorted(logged) == sorted(ticket.approval for ticket in self.ended)


TestApprovals = Approvals.TestCase
TestApprovals.settings = settings(max_examples=settings().max_examples // 3, stateful_step_count=30)


def test_racing_endings_give_one_outcome(site):
    def racer(act):
        with Host(site.workspace.process.folders) as host:  # on the real clock, so the deadline races too
            return act(host.workspace(str(site.root)))

    with ThreadPoolExecutor(4) as pool, Host(site.workspace.process.folders) as host:
        workspace = host.workspace(str(site.root))
        for number in range(40):
            workspace.switch("default", "plan")
            ticket = switches.open_switch(
                Asker(workspace, "default", timeout_seconds=number / 1000), "agent", None
            )
            acts = [
                lambda each, id=ticket.approval: answers.answer(each, id, Answer(True)),
                lambda each, id=ticket.approval: answers.answer(each, id, Answer(False)),
                lambda each, ticket=ticket: requests.withdraw(each, ticket),
            ]
            told = set(pool.map(racer, acts[number % 3 :] + acts[: number % 3])) - {None}
            assert told == {requests.outcome_of(workspace, ticket)}
            assert (workspace.session("default").mode.slug == "agent") == (told == {"approved"})


CALLS = [
    *(
        Call(tool, (path,))
        for tool in ("read_file", "apply_diff", "teleport")
        for path in ("a.md", "a.py", ".roomodes")
    ),
    *(Call("execute_command", command=text) for text in ("ls", "make", "git push", "echo > a.py", "$X")),
    *(Call("use_mcp_tool", server=server) for server in ("db", "web")),
    Call("browser_action"),
    Call("new_task", target_mode="agent"),
]
RESTRICTIONS = [
    {"edit": edit(r"\.md$")},
    {"denied": {"deniedCommands": ["git push", "ls"]}},
    {"allowed": {"allowedCommands": ["make"]}},
    {"keys": {"enabledTools": ["read_file", "execute_command"]}},
    {"servers": {"allowedMcpServers": ["db"]}},
]
ERRORS = [
    ('"name"', '"nmae"'),
    ('"slug"', '"slag"'),
    ("]", ""),
    ("fileRegex", "fileregex"),
    ("Commands", "Command"),
    ('"groups": [', '"groups": [7,'),
]


def definition(slug, groups, auto_run, restrictions):
    parts = {key: value for each in restrictions for key, value in each.items()}
    options = parts.get("denied", {}) | parts.get("allowed", {})
    written = {"edit": parts.get("edit", "edit"), "command": ["command", options]}
    return mode(
        slug,
        *(written.get(name, name) for name in groups),
        fullAutoRun=auto_run,
        **parts.get("keys", {}),
        **parts.get("servers", {}),
    )


@given(
    st.sampled_from(["mine", "code", "plan", "agent"]),
    st.lists(st.sampled_from(["read", "edit", "command", "mcp", "browser"]), unique=True),
    st.booleans(),
    st.lists(st.sampled_from(RESTRICTIONS)),
    st.sampled_from([*RESTRICTIONS, *ERRORS, None]),
    st.booleans(),
)
@example("plan", ["read", "edit", "command", "mcp"], False, [RESTRICTIONS[1]], None, False)
def test_no_restriction_error_or_removal_lifts_a_denial(
    slug, groups, auto_run, restrictions, change, is_trusted
):
    def denied():
        return {
            call for call in CALLS if checking.check(site.workspace, site.session, call).decision == "deny"
        }

    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        text = site.project_modes(definition(slug, groups, auto_run, restrictions)).read_text()
        trust.set_trust(site.workspace, trusted=is_trusted)
        site.switch(slug)
        before = denied()
        if isinstance(change, dict):
            text = modes_text(definition(slug, groups, auto_run, [*restrictions, change]))
        site.write(
            ".roomodes", text.replace(*change) if isinstance(change, tuple) else text if change else ""
        )
        assert before <= denied()


def test_whatever_lifts_a_denial_is_reported_as_a_gain(site, chance):
    """Trust, fallbacks and prompts all rest on `gained`, which must agree with the decisions."""
    sessions = []
    for _ in range(200):
        groups = [name for name in ("read", "edit", "command", "mcp", "browser") if chance.random() < 0.5]
        restrictions = [each for each in RESTRICTIONS if chance.random() < 0.4]
        ceiling = chance.choice([(), (), (BUILTINS["plan"],), (BUILTINS["chat"],)])
        sessions.append(
            Session("", (Mode.from_definition(definition("a", groups, False, restrictions)), *ceiling))
        )
    denied = {
        each.deciders: {
            call for call in CALLS if checking.check(site.workspace, each, call).decision == "deny"
        }
        for each in sessions
    }
    for before, after in itertools.permutations(denied, 2):
        assert denied[before] <= denied[after] or gained(before, after)
