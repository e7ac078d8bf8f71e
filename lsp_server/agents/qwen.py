"""Qwen Code."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    USUAL_EVENTS,
    Agent,
    AgentFolder,
    OffSwitch,
    OwnFiles,
    SearchTool,
)
from lsp_server.agents.replies import ReplyForm

_FOLDER = AgentFolder(".qwen", "QWEN_HOME")
_SETTINGS = _FOLDER.file("settings.json", shared=".qwen/settings.json")

AGENT = Agent(
    name="qwen",
    replies=ReplyForm(),
    events=USUAL_EVENTS,
    tools={
        "read_file": "read_file read_many_files lsp zoom_image display_image",
        "search_files": "grep_search",
        "list_files": "glob list_directory",
        "web_search": "web_search",
        "web_fetch": "web_fetch",
        "write_to_file": "write_file",
        "edit_file": "edit notebook_edit",
        "generate_image": "image_gen",
        "execute_command": "run_shell_command monitor",
        "access_mcp_resource": "read_mcp_resource",
        "new_task": "agent task workflow",
        # `tool_call` and `exec` only call other tools, and each of those calls is checked.
        HOUSEKEEPING: """ask_user_question cron_create cron_delete cron_list enter_plan_mode enter_worktree exec
            exit_plan_mode get_goal list_agents loop_wakeup propose_goal report_findings save_memory skill
            structured_output task_create task_list task_stop task_update todo_write tool_call tool_search
            update_goal""",
    },
    own_files=(OwnFiles(_FOLDER, r"(plans|memories|projects/[^/]+/memory)/.+\.md"),),
    hooks_file=_SETTINGS,
    servers_file=_SETTINGS,
    protected_names=".qwen",
    off_switch=OffSwitch("disableAllHooks", True, (_SETTINGS,)),
    off_variables="QWEN_CODE_SAFE_MODE QWEN_CODE_SIMPLE",
    path_keys="file_path notebook_path",
    search_keys="glob",
    folder_keys="directory",
    search_tool=SearchTool("grep_search", "glob"),
    # It has no `wrapped_shells`: its docs promise `updatedInput`, but 0.24 runs the command as it was.
    exit_pattern=r"(?m)^Exit Code: (\d+)\nSignal: ",
    asking_tools="ask_user_question exit_plan_mode",
    deaf_events="SubagentStart PreToolUse",
    asks_reliably=True,
    harmless_actions={"exit_worktree": "keep"},
    leaves_plan_by="exit_plan_mode",
)
