"""Claude Code."""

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

_FOLDER = AgentFolder(".claude", "CLAUDE_CONFIG_DIR")
_SETTINGS = _FOLDER.file("settings.json", shared=".claude/settings.json")
_LOCAL_SETTINGS = _FOLDER.file("", shared=".claude/settings.local.json")

AGENT = Agent(
    name="claude",
    replies=ReplyForm(),
    events={**USUAL_EVENTS, "other": "PreCompact"},
    tools={
        "read_file": "Read NotebookRead LSP",
        "search_files": "Grep",
        "list_files": "Glob LS",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch",
        "write_to_file": "Write",
        "edit_file": "Edit MultiEdit NotebookEdit",
        "execute_command": "Bash PowerShell Monitor",
        "access_mcp_resource": "ReadMcpResourceTool ReadMcpResourceDirTool",
        "new_task": "Agent Task Workflow",
        # Artifact, RemoteTrigger and SendMessage are left out on purpose. They reach beyond this conversation
        # and its mode, so in a restricted mode the user is asked.
        HOUSEKEEPING: """AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree
            ExitPlanMode KillShell ListAgents ListMcpResourcesTool ListPlugins ListSkills PushNotification
            RefreshMcpTools ReportFindings ScheduleWakeup SearchPlugins SearchSkills SendFeedback SendUserFile
            Skill SlashCommand StructuredOutput SubagentHandback SuggestPluginInstall SuggestSkills TaskCreate
            TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers""",
    },
    own_files=(
        OwnFiles(_FOLDER, r"(plans|projects/[^/]+/memory|agent-memory)/.+\.md"),
        OwnFiles("workspace", r"\.claude/agent-memory(-local)?/.+\.md"),
        OwnFiles("temporary", r"claude[^/]*/[^/]+/[^/]+/scratchpad/.+"),
    ),
    hooks_file=_SETTINGS,
    servers_file=AgentFolder("", _FOLDER.variable).file(".claude.json", shared=".mcp.json"),
    protected_names=".claude .mcp.json",
    off_switch=OffSwitch("disableAllHooks", True, (_SETTINGS, _LOCAL_SETTINGS)),
    off_variables="CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE",
    path_keys="file_path notebook_path path",
    search_keys="glob",
    search_tool=SearchTool("Grep", "glob"),
    sending_tools="SendUserFile",
    exit_pattern=r"\Aerror: Exit code (\d+)",
    asking_tools="AskUserQuestion ExitPlanMode",
    asks_reliably=True,
    wrapped_shells="Bash Monitor",
    wrapping="shown",
    rules_file=_SETTINGS,
    guarded_folders="/.claude/worktrees/",
    takes_allow=True,
    powershells="PowerShell",
    posix_on_windows="Bash",
    harmless_actions={"ExitWorktree": "keep"},
    leaves_plan_by="ExitPlanMode",
)
