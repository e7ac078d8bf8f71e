"""opencode 1 and 2. It runs no hooks, so a plugin of ours calls the hook, and reads the reply."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    USUAL_EVENTS,
    Agent,
    AgentFolder,
    OwnFiles,
    Payload,
    SearchTool,
    SharedServer,
    Subagents,
)
from lsp_server.agents.replies import DecisionForm

_FOLDER = AgentFolder(".config/opencode", "XDG_CONFIG_HOME", inside="opencode")


def _by_input(tool: str, input: Payload) -> str | None:
    """A script's `fetch` is no tool, so nothing else would check it."""
    return "web_fetch" if tool == "execute" and "fetch" in str(input.get("code")) else None


AGENT = Agent(
    name="opencode",
    replies=DecisionForm(),
    events=USUAL_EVENTS,
    tools={
        "read_file": "read lsp",
        "search_files": "grep",
        "list_files": "glob list",
        "web_search": "websearch codesearch",
        "web_fetch": "webfetch",
        "write_to_file": "write",
        "edit_file": "edit multiedit",
        "apply_patch": "apply_patch patch",
        "execute_command": "bash shell",
        "new_task": "task subagent",
        "access_mcp_resource": "read_mcp_resource",
        # `execute` runs a script that calls other tools, and each of those calls is checked.
        HOUSEKEEPING: """execute invalid list_mcp_resource_templates list_mcp_resources models plan_enter
            plan_exit question session_rename skill todoread todowrite worktree_list""",
    },
    own_files=(
        OwnFiles("workspace", r"\.opencode/plans/.+\.md"),
        OwnFiles(AgentFolder(".local/share/opencode", "XDG_DATA_HOME", inside="opencode"), r"plans/.+\.md"),
    ),
    hooks_file=_FOLDER.file("plugins/agent-modes.js", shared=".opencode/plugins/agent-modes.js"),
    servers_file=_FOLDER.file("opencode.json", shared="opencode.json"),
    protected_names=".opencode opencode.json*",
    other_folders=(
        AgentFolder(".opencode", "OPENCODE_CONFIG_DIR"),
        AgentFolder(".opencode", "OPENCODE_CONFIG"),
    ),
    off_variables="OPENCODE_PURE",
    path_keys="filePath filepath movePath",
    search_keys="include",
    patch_keys="patchText",
    folder_keys="workdir",
    search_tool=SearchTool("grep", "include"),
    by_input=_by_input,
    subagents=Subagents(type_keys="subagent_type agent"),
    asking_tools="question",
    deaf_events="UserPromptSubmit",
    wrapped_shells="bash shell",
    wrapping="in-shell",
    shared_server=SharedServer(
        is_in_use=lambda payload, environment: payload.get("is_shared_service") is True,
        stop_command="opencode service stop",
        flag="--standalone",
        since=(2,),
    ),
    namespaces="opencode_",
    mcp_prefix="",
    acp_titles={
        "todowrite": "update_todo_list",
        "question": "ask_question",
        "skill": "skill",
        "task": "new_task",
    },
)
