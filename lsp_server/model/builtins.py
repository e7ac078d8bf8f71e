"""The modes that exist without any file."""

from lsp_server.model.modes import Group, Mode
from lsp_server.model.settings import Settings

_READ, _EDIT, _COMMAND, _MCP = Group("read"), Group("edit"), Group("command"), Group("mcp")
_ALL = (_READ, _EDIT, _COMMAND, Group("browser"), _MCP)
_PLANNING = (_READ, Group("edit", file_regex=r"\.md$", description="Markdown files only"), _MCP)

_PROTECTED = (
    Mode(
        "agent",
        "Agent",
        "You are a software engineer. Read the code, change it, and check the result.",
        _ALL,
        description="Reads, edits and runs commands",
        when_to_use="For any task that changes code.",
        icon="infinity",
        auto_run=True,
        auto_fix=True,
        auto_apply=True,
    ),
    Mode(
        "chat",
        "Ask",
        "You answer questions about this project. Cite the code that you rely on, and change nothing.",
        (_READ, _MCP),
        description="Answers questions, and changes nothing",
        when_to_use="For explanations and advice.",
        icon="chat",
        auto_fix=True,
    ),
    Mode(
        "plan",
        "Plan",
        "You plan work before it is done. Study the code, ask about what is unclear, and write the steps "
        "and their risks in a Markdown file. Leave the code as it is.",
        _PLANNING,
        description="Studies the code, and writes only Markdown",
        when_to_use="Before a change that is large or not yet understood.",
        icon="todos",
    ),
    Mode(
        "spec",
        "Spec",
        "You write specifications in Markdown: what must hold, what is out of scope, and how to test it.",
        _PLANNING,
        description="Writes a specification in Markdown",
        when_to_use="To agree on behaviour before it is built.",
        icon="checklist",
    ),
    Mode(
        "debug",
        "Debug",
        "You find the cause of a fault. Reproduce it, test each guess against runtime evidence, fix the "
        "cause, and then remove the tracing that you added.",
        _ALL,
        description="Finds a fault's cause from runtime traces",
        when_to_use="When something fails and the cause is unknown.",
        icon="bug",
        auto_apply=True,
    ),
    Mode(
        "triage",
        "Triage",
        "You coordinate. Split the work into independent tasks, hand each to another agent, and apply "
        "the results that hold up.",
        (_EDIT,),
        description="Hands tasks to other agents, and applies their results",
        when_to_use="For several independent tasks at once.",
        icon="rocket",
        auto_run=True,
        enabled_tools=("task_v2", "apply_agent_diff"),
    ),
    Mode(
        "background",
        "Background",
        "You work unattended on your own copy of the repository. Finish the task, test it, and report "
        "what you changed and what you assumed.",
        _ALL,
        description="Works unattended on a copy of the repository",
        when_to_use="For a well-defined task that needs no conversation.",
        icon="cloudTwo",
    ),
    Mode(
        "review-edits",
        "Review edits",
        "You are a software engineer whose every change is reviewed first. Keep each edit small, and "
        "say why it is needed.",
        _ALL,
        description="Asks before every edit and command",
        when_to_use="When the user wants to see each change before it is made.",
        icon="diff",
    ),
    Mode(
        "yolo-mode",
        "YOLO",
        "You are a software engineer who works without asking. Nobody reviews your steps, so take care "
        "with any that cannot be undone.",
        _ALL,
        description="Edits and runs commands without asking",
        when_to_use="In a disposable environment.",
        icon="zap",
        auto_run=True,
        full_auto_run=True,
        auto_fix=True,
        auto_apply=True,
    ),
    Mode(
        "edit",
        "Manual",
        "You have no tools. Propose changes in your reply, for the user to make.",
        description="Uses no tools",
        icon="edit",
        listed=False,
    ),
)

# Roo Code's other built-ins. They exist because real files name them.
_FROM_ROO = (
    Mode(
        "code",
        "Code",
        "You write and change code, following the project's conventions.",
        (_READ, _EDIT, _COMMAND, _MCP),
        description="Writes and changes code",
    ),
    Mode(
        "ask",
        "Ask",
        "You answer technical questions, and change nothing.",
        (_READ, _MCP),
        description="Answers questions",
    ),
    Mode(
        "architect",
        "Architect",
        "You design a change before it is made, and write the design in Markdown.",
        _PLANNING,
        description="Designs, and writes only Markdown",
    ),
    Mode(
        "orchestrator",
        "Orchestrator",
        "You split a task into parts, hand each to the mode that suits it, and gather the results.",
        description="Hands work to other modes",
    ),
)

PROTECTED = {mode.slug: mode for mode in _PROTECTED}
BUILTINS = PROTECTED | {mode.slug: mode._replace(listed=False) for mode in _FROM_ROO}

ALWAYS_ASKS = "review-edits"
_GATES = {"spec": "spec_mode", "triage": "async_task_tool"}


def gate(slug: str, settings: Settings) -> str | None:
    """Return why a built-in is switched off, if it is."""
    if (feature := _GATES.get(slug)) and feature not in settings.features:
        return f"it needs the setting features.{feature}"
    if slug == "background" and not settings.stores_text:
        return 'it stores work, which privacy_mode = "no_storage" forbids'
    if slug == "background" and not settings.agents:
        return "it needs an entry under [agents] in the settings"
    return None


def tries_commands(mode: Mode) -> bool:
    """Whether a mode has no shell, and yet runs commands where they can be confined and kept offline."""
    return mode.source == "builtin" and mode.slug in ("plan", "spec") and mode.group("command") is None


def with_ceiling(mode: Mode) -> tuple[Mode, ...]:
    """Return the modes that decide for `mode`: itself, and the built-in that it overrides until it is trusted."""
    if mode.trusted or mode.slug not in PROTECTED:
        return (mode,)
    # An untrusted file cannot turn auto-run on, so what is on here was the user's own choice.
    return mode, PROTECTED[mode.slug].with_auto_run(mode.auto_run, mode.full_auto_run)
