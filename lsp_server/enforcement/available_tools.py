"""The tools that a session may use, and their limits in words."""

from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.enforcement.context import context_of
from lsp_server.model import tools
from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Verdict
from lsp_server.model.sessions import Session
from lsp_server.policy.decide import decide_ordinary, strictest
from lsp_server.workspace.state import State


class AvailableTool(NamedTuple):
    name: str
    group: str
    decision: Verdict
    restriction: str | None


def available_tools(state: State, session: Session) -> list[AvailableTool]:
    context, found = context_of(state, session), []
    for name, group in tools.GROUP_OF.items():
        decision = strictest([decide_ordinary(mode, name, context) for mode in session.deciders]).decision
        if decision != "deny":
            found.append(AvailableTool(name, group, decision, limits_on(session.deciders, group)))
    return found


def limits_on(deciders: Sequence[Mode], group: str) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, (restriction(mode, group) for mode in deciders)))) or None
