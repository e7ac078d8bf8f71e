"""Codex."""

from lsp_server.agents.record import HOUSEKEEPING, Agent, AgentFolder, ConfigPath, Payload, SharedServer
from lsp_server.agents.replies import ReplyForm

_FOLDER = AgentFolder(".codex", "CODEX_HOME")


def _is_sender(payload: Payload, hook_name: str) -> bool:
    return hook_name == "claude" and "turn_id" in payload


AGENT = Agent(
    name="codex",
    replies=ReplyForm(),
    events={"tool": "PreToolUse", "start": "SessionStart SubagentStart", "turn": "UserPromptSubmit"},
    tools={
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
    own_files=r"~/\.codex/memories/.+\.md",
    hooks_file=ConfigPath(_FOLDER, "hooks.json", shared=".codex/hooks.json"),
    servers_file=ConfigPath(_FOLDER, "config.toml", shared=".codex/config.toml"),
    protected_names=".codex",
    path_keys="move_path",
    patch_keys="command input patch",
    folder_keys="workdir",
    is_sender=_is_sender,
    opaque_shells="write_stdin",
    shared_server=SharedServer("app-server-daemon", "--no-daemon", "codex app-server daemon stop"),
    polling_tools="write_stdin",
)
