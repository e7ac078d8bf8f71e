"""Cline's command line. A denial by one of its hooks ends the task, so a plugin of ours calls the hook instead."""

from collections.abc import Mapping

from lsp_server.agents.record import (
    HOUSEKEEPING,
    USUAL_EVENTS,
    Agent,
    AgentFolder,
    Payload,
    SearchTool,
    SharedServer,
)
from lsp_server.agents.replies import DecisionForm

_FOLDER = AgentFolder(".cline", "CLINE_DIR")
_BACKEND = "CLINE_SESSION_BACKEND_MODE"


def _by_input(tool: str, input: Payload) -> str | None:
    """Each of the user's subagents is a tool."""
    return "new_task" if tool.startswith("subagent_") and "__" not in tool else None


def _is_in_hub(payload: Payload, environment: Mapping[str, str]) -> bool:
    """Its hub is started with this variable, and leaves no surer mark."""
    return "CLINE_NO_INTERACTIVE" in environment and environment.get(_BACKEND) != "local"


AGENT = Agent(
    name="cline",
    replies=DecisionForm(),
    events=USUAL_EVENTS,
    tools={
        "read_file": "read_files",
        "search_files": "search_codebase",
        "web_fetch": "fetch_web_content",
        "write_to_file": "editor",
        "apply_patch": "apply_patch",
        "execute_command": "run_commands",
        "new_task": "spawn_agent team_spawn_teammate ux_verifier",
        HOUSEKEEPING: """ask_question skills submit_and_exit team_attach_outcome_fragment team_await_runs
            team_broadcast team_cancel_run team_cleanup team_create_outcome team_finalize_outcome
            team_list_outcomes team_list_runs team_mission_log team_read_mailbox team_review_outcome_fragment
            team_run_task team_send_message team_shutdown_teammate team_status team_task""",
    },
    own_files=(),
    hooks_file=_FOLDER.file("plugins/agent-modes.js", shared=".cline/plugins/agent-modes.js"),
    servers_file=None,
    protected_names=".cline",
    other_folders=(AgentFolder(".cline/data", "CLINE_DATA_DIR"),),
    path_keys="path paths",
    patch_keys="input",
    search_tool=SearchTool("search_codebase", "", takes_exclusion=False),
    by_input=_by_input,
    asking_tools="ask_question",
    can_wait=False,  # it runs the tool if a plugin takes three seconds
    mcp_prefix="",
    mcp_separator="__",
    wrapped_shells="run_commands",
    wrapping="plain",
    shared_server=SharedServer(
        is_in_use=_is_in_hub,
        stop_command="cline hub stop",
        variables={_BACKEND: "local"},
    ),
)
