"""Cursor."""

from lsp_server.agents.record import (
    HOUSEKEEPING,
    Agent,
    AgentFolder,
    OwnFiles,
    Payload,
    SearchTool,
    Subagents,
)
from lsp_server.agents.replies import Reply, ReplyForm

_FOLDER = AgentFolder(".cursor")


class _CursorForm(ReplyForm):
    def no_opinion(self) -> Reply:
        return {"permission": "allow"}  # Cursor takes silence for a failure

    def denial(self, reason: str) -> Reply:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def rewrite(self, input: Payload, question: str | None) -> Reply:
        return {"permission": "allow", "updated_input": input}

    def context(self, event: str, text: str) -> Reply:
        return {"additional_context": text} if text else {}


def _is_sender(payload: Payload, hook_name: str) -> bool:
    return "cursor_version" in payload or "conversation_id" in payload


AGENT = Agent(
    name="cursor",
    replies=_CursorForm(),
    events={
        "tool": "preToolUse beforeShellExecution beforeMCPExecution beforeReadFile",
        "start": "sessionStart",
        "turn": "beforeSubmitPrompt",
        "after": "postToolUse postToolUseFailure",
        "stop": "stop",
        "subagent-end": "subagentStop",
        "end": "sessionEnd",
        "other": "afterFileEdit subagentStart preCompact",
    },
    tools={
        "read_file": "Read ReadLints",
        "search_files": "Grep",
        "codebase_search": "SemanticSearch",
        "list_files": "Glob LS List",
        "web_search": "WebSearch",
        "web_fetch": "WebFetch Fetch",
        "write_to_file": "Write",
        "edit_file": "StrReplace Edit EditNotebook",
        "apply_patch": "ApplyPatch",
        "delete_file": "Delete",
        "generate_image": "GenerateImage generateImage",
        "execute_command": "Shell WriteShellStdin",
        "browser_action": "RecordScreen",
        "access_mcp_resource": "FetchMcpResource",
        "new_task": "Task",
        # ComputerUse is left out on purpose: it can do anything, so in a restricted mode the user is asked.
        HOUSEKEEPING: """AskQuestion Await CreatePlan ListMcpResources SwitchMode TodoWrite askQuestion createPlan
            updateTodos""",
    },
    own_files=(OwnFiles(_FOLDER, r"plans/.+\.md"), OwnFiles("workspace", r"\.cursor/plans/.+\.md")),
    hooks_file=_FOLDER.file("hooks.json", shared=".cursor/hooks.json"),
    servers_file=_FOLDER.file("mcp.json", shared=".cursor/mcp.json"),
    protected_names=".cursor",
    path_keys="path paths target_file target_notebook source destination",
    search_keys="target_directory",
    folder_keys="working_directory cwd",
    search_tool=SearchTool("Grep", "glob"),
    subagents=Subagents("separate", task_key="prompt"),
    exit_pattern=r'"exitCode": ?(\d+)',
    asking_tools="AskQuestion askQuestion",
    deaf_events="""beforeSubmitPrompt preToolUse beforeShellExecution beforeMCPExecution beforeReadFile
        postToolUseFailure""",
    is_sender=_is_sender,
    mcp_event="beforeMCPExecution",
    wrapped_shells="Shell",
    powershells_on_windows="Shell",
    opaque_shells="WriteShellStdin",
    typing_tools="WriteShellStdin",
    tools_of_events={"beforeShellExecution": "Shell", "beforeReadFile": "Read"},
)
