"""opencode. It runs no hooks, so a plugin of ours calls the hook, and reads the reply."""

from lsp_server.agents.record import HOUSEKEEPING, Agent, AgentFolder, OwnFiles, SearchTool
from lsp_server.agents.replies import DecisionForm

_FOLDER = AgentFolder(".config/opencode", "XDG_CONFIG_HOME", inside="opencode")

AGENT = Agent(
    name="opencode",
    replies=DecisionForm(),
    events={"start": "SessionStart", "turn": "UserPromptSubmit"},
    tools={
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
    wrapped_shells="bash",
    mcp_prefix="",
    acp_titles={
        "todowrite": "update_todo_list",
        "question": "ask_question",
        "skill": "skill",
        "task": "new_task",
    },
)
