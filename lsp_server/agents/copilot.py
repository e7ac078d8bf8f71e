"""GitHub Copilot CLI. For an event that is spelled `PreToolUse`, it gives its tools Claude Code's names."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    RENAMES,
    USUAL_EVENTS,
    Agent,
    AgentFolder,
    OffSwitch,
    OwnFiles,
    Payload,
    SearchTool,
    Subagents,
)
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

    def rewrite(self, input: Payload, question: str | None) -> Reply:
        nested = super().rewrite(input, question) or {}
        return {**nested, "modifiedArgs": input}

    def allowing(self, reply: Reply) -> Reply:
        return {**(super().allowing(reply) or {}), "permissionDecision": "allow"}

    def context(self, event: str, text: str) -> Reply:
        nested = super().context(event, text)
        return {**nested, "additionalContext": text} if nested else None


def _by_input(tool: str, input: Payload) -> str | None:
    return RENAMES if tool == "lsp" and input.get("operation") == "rename" else None


AGENT = Agent(
    name="copilot",
    replies=_CopilotForm(),
    events={**USUAL_EVENTS, "start": "SessionStart", "other": "SubagentStart"},
    tools={
        "read_file": "Read view lsp show_file",
        "search_files": "Grep grep rg",
        "list_files": "Glob glob",
        "web_search": "WebSearch web_search",
        "web_fetch": "WebFetch web_fetch",
        "write_to_file": "Write create",
        "edit_file": "Edit edit str_replace_editor apply_patch",
        "execute_command": "Bash bash powershell write_bash write_powershell",
        "new_task": "Agent Task task search_code_subagent run_dynamic_workflow",
        # `sql` keeps its todo list.
        HOUSEKEEPING: """AskUserQuestion TodoWrite ask_user dynamic_workflows_manage exit_plan_mode
            fetch_copilot_cli_documentation list_agents list_bash list_powershell read_agent read_bash
            read_powershell report_intent session_store_sql skill sql stop_bash stop_powershell store_memory
            task_complete update_todo vote_memory write_agent""",
    },
    own_files=(OwnFiles(FOLDER, r"session-state/.+\.md"),),
    hooks_file=_HOOKS,
    servers_file=FOLDER.file("mcp-config.json", shared=".github/mcp.json"),
    protected_names=".copilot .github/hooks .github/agents .github/copilot .github/mcp.json",
    off_switch=OffSwitch("disableAllHooks", True, (*SETTINGS, _HOOKS)),
    path_keys="path file_path",
    search_keys="file",
    patch_keys="input patch",
    search_tool=SearchTool("Grep grep rg", "glob"),
    by_input=_by_input,
    subagents=Subagents(
        "separate",
        type_keys="agent_type subagent_type",
        task_key="prompt",
        is_awaited=lambda input: input.get("mode") != "background",
    ),
    exit_pattern=r"exit code (\d+)>",
    asking_tools="AskUserQuestion ask_user",
    own_servers="github-mcp-server",
    wrapped_shells="Bash bash",
    mcp_prefix="",
    mcp_separator="-",
    takes_allow=True,
    powershells="powershell",
    opaque_shells="write_bash write_powershell",
    typing_tools="write_bash write_powershell",
    deaf_events="UserPromptSubmit PreToolUse",
)
