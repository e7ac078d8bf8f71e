"""Following an agent's life: its status, the results of its calls, and the ends of its turns and subagents."""

from lsp_server import store
from lsp_server.agents import AGENTS
from lsp_server.conversations.subagents import is_same_type
from lsp_server.model.events import CallResult
from lsp_server.model.sessions import AgentStatus, Conversation
from lsp_server.store.delegations import Delegation
from lsp_server.workspace.workspace import Workspace

_STARTING_SECONDS = 600  # within which a subagent in the background has made its first call


def set_status(workspace: Workspace, conversation: Conversation, status: AgentStatus) -> Conversation:
    if conversation.id and conversation.status != status:
        store.conversations.set_status(workspace.database, conversation.id, status)
    return conversation._replace(status=status)


def note_result(
    workspace: Workspace, conversation: Conversation, call: str, result: CallResult, exit_code: int | None
) -> None:
    """Log a call's result. If the call has waited for a subagent, that has ended."""
    with workspace.database.writing():
        store.events.note_result(workspace.database, call, result, exit_code)
        own = _delegations_of(workspace, conversation)
        has_ended = [each for each in own if each.call == call and (each.is_awaited or result != "ran")]
        _close(workspace, conversation, has_ended[:1])


def note_subagent_end(workspace: Workspace, parent: Conversation, type: str | None) -> None:
    """Note the end of a subagent in the background, of which its agent tells only the type."""
    with workspace.database.writing():
        fitting = [
            each
            for each in _delegations_of(workspace, parent)
            if not each.is_awaited and is_same_type(each.origin.type, type)
        ]
        _close(workspace, parent, fitting[:1])


def note_prompt(workspace: Workspace, conversation: Conversation) -> None:
    store.conversations.count_turn(workspace.database, conversation.id or "")
    note_turn(workspace, conversation)


def note_turn(workspace: Workspace, conversation: Conversation) -> None:
    """Note that a turn begins or ends. No call of an earlier one is still waiting for its subagent."""
    since = workspace.process.clock() - _STARTING_SECONDS
    own = _delegations_of(workspace, conversation)
    _close(workspace, conversation, [each for each in own if each.is_awaited or each.at < since])


def note_unreported(workspace: Workspace, conversation: Conversation) -> None:
    """Log the calls that have had no result by the end of a turn. The agent has refused them itself."""
    store.events.note_not_run(workspace.database, conversation.id or "")


def _close(workspace: Workspace, parent: Conversation, delegations: list[Delegation]) -> None:
    """Close some delegations, and end the subagents that can have come from no other."""
    for delegation in delegations:
        store.delegations.remove(workspace.database, delegation)
    if not delegations or AGENTS[parent.agent].subagents.link == "named":  # those report their own ends
        return
    still_open = {each.origin for each in store.delegations.of_agent(workspace.database, parent.agent)}
    for each in store.conversations.subagents_at_work(workspace.database, parent.agent):
        if still_open.isdisjoint(each.origins):
            set_status(workspace, each, "ended")
            note_unreported(workspace, each)


def _delegations_of(workspace: Workspace, parent: Conversation) -> list[Delegation]:
    found = store.delegations.of_agent(workspace.database, parent.agent)
    return [each for each in found if each.origin.parent == parent.id]
