"""An agent's SWITCH_MODE request."""

from typing import NamedTuple

from lsp_server import store
from lsp_server.approvals import requests, waiting
from lsp_server.approvals.requests import TOLD_TO_THE_ASKER, Question, Ticket
from lsp_server.conversations import own_modes, roster
from lsp_server.conversations.asker import Asker
from lsp_server.conversations.subagents import SUBAGENT_ADVICE
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.events import SwitchCause
from lsp_server.model.grants import gained, is_wider
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.workspace import digests, sessions, timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace


class SwitchResult(NamedTuple):
    outcome: Outcome
    mode: str
    message: str


async def request_switch(
    asker: Asker, slug: str, reason: str | None, on_asked: waiting.OnAsked = None
) -> SwitchResult:
    """Ask the user for a mode, and wait for the outcome."""
    opened = open_switch(asker, slug, reason)
    if isinstance(opened, SwitchResult):
        return opened
    return _result(asker, await waiting.wait_async(asker.workspace, opened, on_asked))


def open_switch(asker: Asker, slug: str, reason: str | None) -> SwitchResult | Ticket:
    """Return a ticket to wait with, or the result if nobody needs asking."""
    workspace = asker.workspace
    workspace.session(asker.session)
    with workspace.changing() as state:
        session, key = workspace.session(asker.session), requests.key_of(asker, slug, reason)
        if ticket := requests.join(state, key):
            return ticket
        if asker.current_session().subagent:
            return SwitchResult("refused", asker.current_session().mode.slug, SUBAGENT_ADVICE)
        _end_earlier_requests(state, asker)
        if slug == session.mode.slug and not (session.fell_back_from or session.retained):
            return _result(asker, "unchanged")
        if obstacle := _obstacle(state, session, slug):
            message = f"Cannot switch to {quoted(slug)}: {obstacle}. {state.catalog.offer(session.chosen)}"
            return SwitchResult("refused", session.mode.slug, message)
        target = state.catalog.require(slug)
        others = roster.others_at_work(workspace, session.name, but=asker.conversation)
        conversation = store.conversations.get(state.database, asker.conversation or "")
        is_narrower = state.settings.approve_narrower and not is_wider(with_ceiling(target), session.deciders)
        is_listed = target.trusted and state.settings.approves_switch(session.chosen, slug)
        if is_listed or (is_narrower and not others):
            sessions.enter(state, session, target, "agent", asker.shown, asker.conversation)
        elif is_narrower and conversation:
            own_modes.enter_alone(workspace, conversation, target, "agent")  # nobody asked to stop the others
        else:
            question = Question(
                kind="switch",
                title=f"Switch to {target.title}?",
                reason=one_line(reason or "", limits.SHOWN_CHARACTERS),
                grants=tuple(gained(session.deciders, with_ceiling(target))),
                subject=target.slug,
                mode_digest=digests.of_target(target),
                others=tuple(each.label for each in others),
            )
            return requests.ask(state, asker, question, key)
        return SwitchResult("approved", slug, f"The user's settings allow it. The mode is {quoted(slug)}.")


def others_reached(workspace: Workspace, approval: Approval) -> list[str]:
    """Return the other agents that a switch of the asker's session would reach: now, or when it asked."""
    now = roster.others_at_work(workspace, approval.session, but=approval.conversation)
    return [each.label for each in now] or list(approval.others)


def grant(workspace: Workspace, approval: Approval, *, only: bool | None, cause: SwitchCause) -> None:
    """Make a switch that was asked for: of its session, or of `only` the asker."""
    state, session = workspace.state(), workspace.session(approval.session)
    target = state.catalog.require(approval.subject)
    if only is None:
        only = bool(approval.conversation and others_reached(workspace, approval))
    if not only:
        sessions.enter(state, session, target, cause, approval.asker, approval.conversation)
    elif conversation := store.conversations.get(state.database, approval.conversation or ""):
        own_modes.enter_alone(workspace, conversation, target, cause)
    else:
        why = "That request did not come from an agent's conversation, so it cannot be granted to one alone."
        raise Refusal("unknown-agent", why)


def _result(asker: Asker, outcome: Outcome) -> SwitchResult:
    slug = asker.current_session().mode.slug
    return SwitchResult(outcome, slug, f"{TOLD_TO_THE_ASKER[outcome]} The mode is {quoted(slug)}.")


def _end_earlier_requests(state: State, asker: Asker) -> None:
    for earlier in state.pending:
        is_theirs = (earlier.asker, earlier.conversation) == (asker.shown, asker.conversation)
        if earlier.kind == "switch" and earlier.session == asker.session and is_theirs:
            timeouts.end(state, earlier, "superseded")


def _obstacle(state: State, session: Session, slug: str) -> str | None:
    """Say why an agent cannot even ask for a mode."""
    target = state.catalog.get(slug)
    if target is None:
        return "there is no such mode"
    if target.unavailable:
        return target.unavailable.rstrip(".")
    if state.settings.forbids_switch(session.chosen, slug):
        return "the setting switch.never forbids it"
    return None
