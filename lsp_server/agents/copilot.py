"""GitHub Copilot CLI. For an event that is spelled `PreToolUse`, it gives its tools Claude Code's names."""

from lsp_server.agents.record import HOUSEKEEPING, Agent, AgentFolder, OffSwitch, OwnFiles, SearchTool
from lsp_server.agents.replies import Reply, ReplyForm

FOLDER = AgentFolder(".copilot", "COPILOT_HOME")

_HOOKS = FOLDER.file("hooks/agent-modes-copilot.json", shared=".github/hooks/agent-modes-copilot.json")
SETTINGS = (
    FOLDER.file("settings.json", shared=".github/copilot/settings.json"),
    FOLDER.file("", shared=".github/copilot/settings.local.json"),
)


class _CopilotForm(ReplyForm):
    """Its docs have the keys at the top, and users report that it reads them nested. So give both."""

    def denial(self, reason: str) -> Reply:
        nested = super().denial(reason) or {}
        return {**nested, "permissionDecision": "deny", "permissionDecisionReason": reason}

    def context(self, event: str, text: str) -> Reply:
        nested = super().context(event, text)
        return {**nested, "additionalContext": text} if nested else None


AGENT = Agent(
    name="copilot",
    replies=_CopilotForm(),
    events={
        "tool": "PreToolUse",
        "start": "SessionStart SubagentStart",
        "turn": "UserPromptSubmit PostToolUse",
    },
    tools={
        "read_file": "Read view lsp",
        "search_files": "Grep grep rg",
        "list_files": "Glob glob",
        "web_search": "WebSearch web_search",
        "web_fetch": "WebFetch web_fetch",
        "write_to_file": "Write create",
        "edit_file": "Edit edit str_replace_editor apply_patch",
        "execute_command": "Bash bash powershell write_bash write_powershell",
        "new_task": "Agent Task task",
        HOUSEKEEPING: """AskUserQuestion TodoWrite ask_user exit_plan_mode fetch_copilot_cli_documentation
            list_agents list_bash list_powershell read_agent read_bash read_powershell report_intent skill
            stop_bash stop_powershell store_memory task_complete update_todo write_agent""",
    },
    own_files=(OwnFiles(FOLDER, r"session-state/.+\.md"),),
    hooks_file=_HOOKS,
    servers_file=FOLDER.file("mcp-config.json", shared=".github/mcp.json"),
    protected_names=".copilot .github/hooks .github/agents .github/copilot .github/mcp.json",
    off_switch=OffSwitch("disableAllHooks", True, (*SETTINGS, _HOOKS)),
    path_keys="path file_path",
    patch_keys="input patch",
    search_tool=SearchTool("Grep grep rg", "glob"),
    mcp_prefix="",
    mcp_separator="-",
    opaque_shells="powershell write_bash write_powershell",
    typing_tools="write_bash write_powershell",
    deaf_events="UserPromptSubmit",
)
