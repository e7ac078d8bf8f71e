"""VS Code's chat."""

from lsp_server.agents.record import HOUSEKEEPING, Agent, AgentFolder, ConfigPath, Payload
from lsp_server.agents.replies import ReplyForm


def _is_sender(payload: Payload, hook_name: str) -> bool:
    return hook_name == "claude" and ("timestamp" in payload or "hookEventName" in payload)


AGENT = Agent(
    name="vscode",
    replies=ReplyForm(),
    events={"tool": "PreToolUse", "start": "SessionStart SubagentStart", "turn": "UserPromptSubmit"},
    tools={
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
    own_files=r"~/\.copilot/session-state/.+\.md",
    hooks_file=ConfigPath(
        AgentFolder(".copilot"), "hooks/agent-modes.json", shared=".github/hooks/agent-modes.json"
    ),
    servers_file=None,  # our extension provides the server
    protected_names=".vscode .github/hooks .github/agents",
    path_keys="filePath filePaths dirPath",
    patch_keys="input",
    is_sender=_is_sender,
    asks_reliably=True,
    opaque_shells="run_vscode_command send_to_terminal",
)
