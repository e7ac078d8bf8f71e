"""Codex."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    USUAL_EVENTS,
    Agent,
    AgentFolder,
    OffSwitch,
    OwnFiles,
    Payload,
    SharedServer,
    Subagents,
)
from lsp_server.agents.replies import Reply, ReplyForm, before_tool

_FOLDER = AgentFolder(".codex", "CODEX_HOME")
_CONFIG = _FOLDER.file("config.toml", shared=".codex/config.toml")


class _CodexForm(ReplyForm):
    def rewrite(self, input: Payload, question: str | None) -> Reply:
        # Codex takes a new input only with "allow", which skips neither its prompts nor its sandbox.
        return before_tool(permissionDecision="allow", updatedInput=input)


def _is_sender(payload: Payload, hook_name: str) -> bool:
    return hook_name == "claude" and "turn_id" in payload


AGENT = Agent(
    name="codex",
    replies=_CodexForm(),
    events={**USUAL_EVENTS, "waiting": "PermissionRequest", "after": "PostToolUse"},
    tools={
        "read_file": "view_image",
        "web_search": "web_search",
        "apply_patch": "apply_patch",
        "execute_command": "Bash exec_command shell shell_command write_stdin",
        "access_mcp_resource": "read_mcp_resource",
        "new_task": "spawn_agent",
        # `exec` runs a script that can do nothing but call other tools, and each of those calls is checked.
        HOUSEKEEPING: """close_agent create_goal curr_time exec followup_task get_goal interrupt_agent
            list_agent_models list_agents list_mcp_resource_templates list_mcp_resources
            load_workspace_dependencies message_user request_permissions request_user_input
            request_user_input_async resume_agent send_input send_message send_message_to_user_async sleep
            tool_search tool_suggest update_goal update_plan wait wait_agent""",
    },
    own_files=(OwnFiles(_FOLDER, r"memories/.+\.md"),),
    hooks_file=_FOLDER.file("hooks.json", shared=".codex/hooks.json"),
    servers_file=_CONFIG,
    protected_names=".codex",
    off_switch=OffSwitch("features.hooks", False, (_CONFIG,)),
    path_keys="move_path",
    patch_keys="command input patch",
    folder_keys="workdir",
    is_sender=_is_sender,
    wrapped_shells="Bash",
    wrapping="shown",
    rules_file=_FOLDER.file("rules/agent-modes.rules", shared=""),
    powershells_on_windows="Bash exec_command shell_command",
    opaque_shells="write_stdin",
    shared_server=SharedServer(
        is_in_use=lambda payload, environment: "app-server-daemon" in environment.get("PATH", ""),
        stop_command="codex app-server daemon stop",
        flag="--no-daemon",
    ),
    subagents=Subagents(type_keys="agent_type"),
    asking_tools="request_user_input",
    typing_tools="write_stdin",
    namespaces="clock collaboration goals message_user multi_agent_v1",
)
