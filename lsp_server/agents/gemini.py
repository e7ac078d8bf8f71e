"""Gemini CLI."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    Agent,
    AgentFolder,
    OffSwitch,
    OwnFiles,
    Payload,
    SearchTool,
    Subagents,
)
from lsp_server.agents.replies import DecisionForm

_FOLDER = AgentFolder(".gemini", "GEMINI_CLI_HOME", inside=".gemini")
_SETTINGS = _FOLDER.file("settings.json", shared=".gemini/settings.json")


def _is_sender(payload: Payload, hook_name: str) -> bool:
    return payload.get("hook_event_name") in ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")


AGENT = Agent(
    name="gemini",
    replies=DecisionForm(),
    events={
        "tool": "BeforeTool",
        "start": "SessionStart",
        "turn": "BeforeAgent",
        "waiting": "Notification",
        "after": "AfterTool",
        "stop": "AfterAgent",
        "end": "SessionEnd",
    },
    tools={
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
    own_files=(OwnFiles(_FOLDER, r"tmp/[^/]+/([^/]+/)?(plans|memory)/.+\.md"),),
    hooks_file=_SETTINGS,
    servers_file=_SETTINGS,
    protected_names=".gemini",
    off_switch=OffSwitch("hooksConfig.enabled", False, (_SETTINGS,)),
    path_keys="file_path",
    search_keys="absolute_path dir_path include include_pattern",
    folder_keys="dir_path",
    search_tool=SearchTool(
        "grep_search search_file_content", "include_pattern include", no_ignore_key="no_ignore"
    ),
    powershells_on_windows="run_shell_command",
    wrapped_shells="run_shell_command",
    wrapping="shown",
    rules_file=_FOLDER.file("policies/agent-modes.toml", shared=""),
    subagents=Subagents("unnamed", type_keys="agent_name", task_key="prompt", is_awaited=lambda input: True),
    # It gives the code only if that is not 0.
    exit_pattern=r"(?m)^(?:Exit Code: (\d+)|(?!Signal: |Background ).*)\n(?:Background .*\n)?Process Group PGID",
    asking_tools="ask_user exit_plan_mode",
    deaf_events="BeforeTool",
    is_sender=_is_sender,
    leaves_plan_by="exit_plan_mode",
)
