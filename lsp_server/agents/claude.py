"""Claude Code."""

from lsp_server.agents.record import HOUSEKEEPING, Agent, AgentFolder, ConfigPath
from lsp_server.agents.replies import ReplyForm

_FOLDER = AgentFolder(".claude", "CLAUDE_CONFIG_DIR")

AGENT = Agent(
    name="claude",
    replies=ReplyForm(),
    events={
        "tool": "PreToolUse",
        "start": "SessionStart SubagentStart",
        "turn": "UserPromptSubmit",
        "other": "PostToolUse PostToolUseFailure Stop SubagentStop SessionEnd PreCompact Notification",
    },
    tools={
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
    own_files=r"~/\.claude/(plans|projects/[^/]+/memory)/.+\.md",
    hooks_file=ConfigPath(_FOLDER, "settings.json", shared=".claude/settings.json"),
    servers_file=ConfigPath(AgentFolder("", _FOLDER.variable), ".claude.json", shared=".mcp.json"),
    protected_names=".claude .mcp.json",
    path_keys="file_path notebook_path path",
    asks_reliably=True,
    opaque_shells="PowerShell",
    posix_on_windows="Bash",
)
