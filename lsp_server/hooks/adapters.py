"""Each agent's tools in our terms, and the form of its replies."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

HOUSEKEEPING = "housekeeping"  # works in every mode

Form = Literal["claude", "gemini", "cursor"]


class Adapter(NamedTuple):
    name: str
    form: Form
    tools: Mapping[str, str]  # a catalogue name, and the agent's names for it
    own_files: str  # a pattern for its plans and memories, from `~` or the workspace's `.`
    asks_reliably: bool = False  # a reply of "ask" always reaches the user

    def catalogue_name(self, tool: str) -> str | None:
        return next((ours for ours, theirs in self.tools.items() if tool in theirs.split()), None)


_CLAUDE = Adapter(
    "claude",
    "claude",
    {
        "read_file": "Read NotebookRead LSP",
        "search_files": "Grep",
        "list_files": "Glob LS",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch",
        "write_to_file": "Write",
        "edit_file": "Edit MultiEdit NotebookEdit",
        "execute_command": "Bash PowerShell Monitor",
        "access_mcp_resource": "ReadMcpResourceTool",
        "new_task": "Agent Task",
        HOUSEKEEPING: """AskUserQuestion BashOutput EnterPlanMode ExitPlanMode KillShell ListMcpResourcesTool
            SendMessage Skill SlashCommand StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop
            TaskUpdate TodoWrite ToolSearch WaitForMcpServers""",
    },
    r"~/\.claude/(plans|projects/[^/]+/memory)/.+\.md",
    asks_reliably=True,
)

_CODEX = Adapter(
    "codex",
    "claude",
    {
        "read_file": "view_image",
        "web_search": "web_search",
        "apply_patch": "apply_patch",
        "execute_command": "Bash exec_command shell shell_command write_stdin",
        "access_mcp_resource": "read_mcp_resource",
        "new_task": "spawn_agent",
        HOUSEKEEPING: """close_agent create_goal followup_task get_goal interrupt_agent list_agent_models
            list_agents list_mcp_resource_templates list_mcp_resources request_user_input resume_agent
            message_user send_input send_message tool_search update_goal update_plan wait wait_agent""",
    },
    r"~/\.codex/memories/.+\.md",
)

_GEMINI = Adapter(
    "gemini",
    "gemini",
    {
        "read_file": "read_file read_many_files",
        "search_files": "grep_search search_file_content",
        "list_files": "glob list_directory",
        "web_search": "google_web_search",
        "web_fetch": "web_fetch",
        "write_to_file": "write_file",
        "edit_file": "replace",
        "execute_command": "run_shell_command",
        "browser_action": "take_snapshot",
        "access_mcp_resource": "read_mcp_resource",
        "new_task": "invoke_agent",
        HOUSEKEEPING: """activate_skill ask_user complete_task enter_plan_mode exit_plan_mode
            get_internal_docs list_background_processes list_mcp_resources read_background_output save_memory
            tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task
            tracker_visualize update_topic write_todos""",
    },
    r"~/\.gemini/tmp/[^/]+/([^/]+/)?(plans|memory)/.+\.md",
)

_OPENCODE = Adapter(
    "opencode",
    "gemini",  # our own plugin reads the reply
    {
        "read_file": "read lsp",
        "search_files": "grep",
        "list_files": "glob list",
        "web_search": "websearch codesearch",
        "web_fetch": "webfetch",
        "write_to_file": "write",
        "edit_file": "edit multiedit",
        "apply_patch": "apply_patch patch",
        "execute_command": "bash",
        "new_task": "task",
        "access_mcp_resource": "read_mcp_resource",
        HOUSEKEEPING: """invalid list_mcp_resource_templates list_mcp_resources plan_enter plan_exit question
            skill todoread todowrite""",
    },
    r"(\./\.opencode|~/\.local/share/opencode)/plans/.+\.md",
)

_CURSOR = Adapter(
    "cursor",
    "cursor",
    {
        "read_file": "Read ReadLints",
        "search_files": "Grep",
        "codebase_search": "SemanticSearch",
        "list_files": "Glob LS",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch",
        "write_to_file": "Write",
        "edit_file": "StrReplace Edit EditNotebook",
        "apply_patch": "ApplyPatch",
        "delete_file": "Delete",
        "execute_command": "Shell",
        "access_mcp_resource": "FetchMcpResource",
        "new_task": "Task",
        HOUSEKEEPING: "AskQuestion Await CreatePlan ListMcpResources SwitchMode TodoWrite",
    },
    r"[~.]/\.cursor/plans/.+\.md",
)

_VSCODE = Adapter(
    "vscode",
    "claude",
    {
        "read_file": """read_file view_image get_changed_files get_errors read_notebook_cell_output
            copilot_getNotebookSummary test_failure vscode_listCodeUsages""",
        "search_files": "grep_search search_workspace_symbols get_search_view_results",
        "codebase_search": "semantic_search",
        "list_files": "list_dir file_search read_project_structure",
        "web_search": "github_repo get_vscode_api",
        "web_fetch": "fetch_webpage",
        "write_to_file": "create_file create_directory",
        "edit_file": """replace_string_in_file multi_replace_string_in_file insert_edit_into_file
            edit_notebook_file""",
        "apply_patch": "apply_patch",
        "execute_command": """run_in_terminal send_to_terminal run_task create_and_run_task runTests
            run_notebook_cell run_vscode_command install_extension""",
        "read_command_output": "terminal_last_command terminal_selection",
        "browser_action": "open_simple_browser open_browser_page",
        "new_task": "runSubagent search_subagent",
        HOUSEKEEPING: """ask_questions await_terminal get_task_output get_terminal_output kill_terminal
            manage_todo_list memory switch_agent switch_mode task_complete tool_search vscode_askQuestions""",
    },
    r"~/\.copilot/session-state/.+\.md",
    asks_reliably=True,
)

ADAPTERS = {each.name: each for each in (_CLAUDE, _CODEX, _CURSOR, _GEMINI, _OPENCODE, _VSCODE)}


def sender(name: str, payload: Mapping[str, Any]) -> Adapter:
    """Cursor and VS Code also run Claude Code's hooks, so the payload has the last word."""
    if "cursor_version" in payload or "conversation_id" in payload:
        return _CURSOR
    if payload.get("hook_event_name") in ("BeforeTool", "BeforeAgent"):
        return _GEMINI
    if name == "claude" and "turn_id" in payload:
        return _CODEX
    if name == "claude" and ("timestamp" in payload or "hookEventName" in payload):
        return _VSCODE
    return ADAPTERS[name]
