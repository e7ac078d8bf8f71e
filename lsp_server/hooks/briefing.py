"""What a hook tells the model of its mode, and when."""

from lsp_server.confine import wrapping
from lsp_server.conversations import news, registration, subagents
from lsp_server.hooks.payloads import HookEvent
from lsp_server.model.sessions import Conversation, Session
from lsp_server.model.tools import SERVER_NAME
from lsp_server.model.words import quoted
from lsp_server.workspace.workspace import Workspace

ON_OUR_SERVER = f"of the MCP server {SERVER_NAME}"

_BYTES = 8_000  # agents take about 10,000


def text_for(event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    from lsp_server.enforcement import instructions  # most tool calls have no use for it

    session = subagents.session_of(workspace, conversation)
    text = instructions.briefing(workspace, session, _BYTES, is_planning=event.is_in_own_plan_mode)
    if event.agent.wrapped_shells:
        return text
    return f"{text}\n\n{wrapping.how_to_wrap(workspace, session)}".rstrip()


def if_changed(event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    """Return the briefing at a start, and again whenever it has changed. Note that it has been given."""
    return _given(event, workspace, conversation) if event.is_heard else ""


def with_denial(reason: str, event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    """Add all that a model has yet to be told. Every one hears why a call is denied."""
    owed = _given(event, workspace, conversation) if _is_owed(conversation) else ""
    return "\n\n".join(filter(None, [reason, news.take(workspace, conversation), owed]))


def after_tool(event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    """Return what follows a tool's result. Some models cannot be told at a prompt, or at their start."""
    if reminder := on_leaving_plan(event, subagents.session_of(workspace, conversation)):
        return reminder
    is_deaf_at_prompts = event.agent.events["turn"] in event.agent.deaf_events.split()
    return if_changed(event, workspace, conversation) if is_deaf_at_prompts or _is_owed(conversation) else ""


def with_news(text: str, event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    """Add what has happened to an agent's files since it was last told."""
    if not event.is_heard:
        return text
    return "\n\n".join(filter(None, [news.take(workspace, conversation), text]))


def _is_owed(conversation: Conversation) -> bool:
    """Whether this is a subagent that its agent gave us no way to brief at its start."""
    return conversation.origin is not None and conversation.briefed is None


def on_leaving_plan(event: HookEvent, session: Session) -> str:
    """Return what to tell an agent that leaves its own plan mode, if ours will still deny its edits."""
    if event.tool != event.agent.leaves_plan_by or all(mode.edits_freely for mode in session.deciders):
        return ""
    return (
        f"The user's mode {quoted(session.chosen)} still limits edits once your own plan mode has ended. "
        f"Before you carry the plan out, ask for another mode with the switch_mode tool {ON_OUR_SERVER}."
    )


def _given(event: HookEvent, workspace: Workspace, conversation: Conversation) -> str:
    text = text_for(event, workspace, conversation)
    is_new = registration.note_briefing(workspace, conversation, text)
    return text if is_new or event.moment == "start" else ""
