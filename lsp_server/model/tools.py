"""The catalogue of tools, by group."""

GROUPS: dict[str, tuple[str, ...]] = {
    "read": (
        "read_file",
        "search_files",
        "list_files",
        "codebase_search",
        "knowledge_base",
        "web_search",
        "web_fetch",
    ),
    "edit": (
        "write_to_file",
        "apply_diff",
        "apply_patch",
        "edit_file",
        "delete_file",
        "generate_image",
        "apply_agent_diff",
    ),
    "command": ("execute_command", "read_command_output"),
    "browser": ("browser_action",),
    "mcp": ("use_mcp_tool", "access_mcp_resource"),
    "modes": (
        "switch_mode",
        "new_task",
        "task_v2",
        "ask_question",
        "attempt_completion",
        "update_todo_list",
        "skill",
        "run_slash_command",
    ),
}

GROUP_OF = {tool: group for group, members in GROUPS.items() for tool in members}

ALIASES = {
    "ask_followup_question": "ask_question",
    "edit": "edit_file",
    "fetch_instructions": "skill",
    "insert_content": "edit_file",
    "list_code_definition_names": "search_files",
    "search_and_replace": "edit_file",
    "search_replace": "edit_file",
    "task": "new_task",
    "write_file": "write_to_file",
}

_VERBS = {
    "delete_file": "delete",
    "list_files": "list",
    "search_files": "search",
    "codebase_search": "search",
}

# Without these an agent could neither finish nor ask for more, so `enabledTools` cannot remove them.
ESSENTIAL = frozenset({"switch_mode", "attempt_completion"})

RETIRED = frozenset({"await_task", "mcp"})

FEATURE_OF = {
    "web_search": "web_search",
    "web_fetch": "web_search",
    "knowledge_base": "memories",
    "new_task": "task_tool",
    "task_v2": "async_task_tool",
    "ask_question": "ask_question_all_modes",
}

# Our own MCP server, and its tools.
SERVER_NAME = "agent-modes"
SERVER_TOOLS = (
    "switch_mode",
    "current_mode",
    "list_modes",
    "check_tool",
    "request_exception",
    "task_v2",
    "apply_agent_diff",
)


def canonical(name: str) -> str:
    """Return the catalogue's spelling of a tool's name."""
    name = name.lower()
    return ALIASES.get(name, name)


def verb_of(name: str) -> str | None:
    """Return what a tool does to a file, in the user's words."""
    tool = canonical(name)
    return _VERBS.get(tool) or {"read": "read", "edit": "edit"}.get(GROUP_OF.get(tool, ""))
