"""VS Code's chat. Its current agent speaks as Copilot CLI does, and its legacy one as this record says."""

from lsp_server.agents import copilot
from lsp_server.agents.record import (
    FOLDERS,
    HOUSEKEEPING,
    RENAMES,
    Agent,
    AgentFolder,
    OffSwitch,
    Payload,
    SearchTool,
    Subagents,
)
from lsp_server.agents.replies import ReplyForm

_HOOKS = AgentFolder(".copilot").file("hooks/agent-modes.json", shared=".github/hooks/agent-modes.json")


def _is_sender(payload: Payload, hook_name: str) -> bool:
    if hook_name == "copilot":  # the legacy agent loads all the files in Copilot's folder
        return _is_legacy(payload) and not copilot.AGENT.catalogue_name(_tool_in(payload))
    return hook_name == "claude" and ("timestamp" in payload or "hookEventName" in payload)


def _is_legacy(payload: Payload) -> bool:
    if "copilot-chat" in str(payload.get("transcript_path")):
        return True
    if tool := _tool_in(payload):
        return tool.startswith("mcp_") or AGENT.catalogue_name(tool) is not None
    return "hookEventName" in payload


def _tool_in(payload: Payload) -> str:
    return str(payload.get("tool_name") or payload.get("toolName") or "")


def _variant(payload: Payload) -> Agent | None:
    return None if _is_legacy(payload) else copilot.AGENT._replace(name=AGENT.name)


AGENT: Agent = Agent(
    name="vscode",
    replies=ReplyForm(),
    events=copilot.AGENT.events,
    tools={
        "read_file": """read_file view_image get_changed_files get_errors read_notebook_cell_output
            copilot_getNotebookSummary test_failure testFailure vscode_listCodeUsages
            get_python_environment_details get_python_executable_details""",
        "search_files": "grep_search test_search search_workspace_symbols get_search_view_results",
        "codebase_search": "semantic_search",
        "list_files": "list_dir file_search read_project_structure",
        "web_search": "github_repo github_text_search get_vscode_api vscode_searchExtensions_internal",
        "web_fetch": "fetch_webpage",
        "write_to_file": "create_file create_new_jupyter_notebook",
        FOLDERS: "create_directory",
        RENAMES: "vscode_renameSymbol create_new_workspace",
        "edit_file": """replace_string_in_file multi_replace_string_in_file insert_edit_into_file
            edit_notebook_file""",
        "apply_patch": "apply_patch",
        "execute_command": """run_in_terminal send_to_terminal run_task create_and_run_task runTests
            run_notebook_cell run_vscode_command install_extension configure_python_environment
            install_python_packages run_playwright_code""",
        "read_command_output": "terminal_last_command terminal_selection",
        "browser_action": """open_simple_browser open_browser_page read_page click_element drag_element
            handle_dialog hover_element navigate_page screenshot_page type_in_page""",
        "new_task": "runSubagent search_subagent explore_subagent execution_subagent",
        HOUSEKEEPING: """ask_questions await_terminal get_task_output get_terminal_output kill_terminal
            manage_todo_list memory switch_agent switch_mode task_complete tool_search vscode_askQuestions
            resolve_memory_file_uri session_store_sql vscode_get_confirmation vscode_reviewPlan""",
    },
    own_files=copilot.AGENT.own_files,
    hooks_file=_HOOKS,
    servers_file=None,  # our extension provides the server
    protected_names=".vscode",
    off_switch=OffSwitch("disableAllHooks", True, (*copilot.SETTINGS, _HOOKS)),
    installed_if=(AgentFolder(".vscode"), AgentFolder(".vscode-server")),
    path_keys="filePath filePaths dirPath",
    search_keys="includePattern",
    patch_keys="input",
    search_tool=SearchTool(
        "grep_search", "includePattern", takes_exclusion=False, no_ignore_key="includeIgnoredFiles"
    ),
    is_sender=_is_sender,
    variant=_variant,
    subagents=Subagents("unnamed", type_keys="agentName", task_key="prompt", is_awaited=lambda input: True),
    asking_tools="ask_questions vscode_askQuestions",
    asks_reliably=True,
    wrapped_shells="run_in_terminal",
    takes_allow=True,
    powershells_on_windows="run_in_terminal",
    opaque_shells="run_vscode_command send_to_terminal",
)
