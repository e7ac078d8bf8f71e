"""Pi. It runs no hooks, so an extension of ours calls the hook, and registers our MCP server."""

from lsp_server.agents.record import HOUSEKEEPING, USUAL_EVENTS, Agent, AgentFolder, SearchTool
from lsp_server.agents.replies import DecisionForm

_FOLDER = AgentFolder(".pi/agent", "PI_CODING_AGENT_DIR")

AGENT = Agent(
    name="pi",
    replies=DecisionForm(),
    events=USUAL_EVENTS,
    tools={
        "read_file": "read",
        "search_files": "grep",
        "list_files": "find ls",
        "write_to_file": "write",
        "edit_file": "edit",
        "execute_command": "bash powershell",
        "access_mcp_resource": "read_mcp_resource",
        # `codemode` runs a script that calls other tools, and each of those calls is checked.
        HOUSEKEEPING: "codemode list_mcp_resource_templates list_mcp_resources tool_search",
    },
    own_files=(),
    hooks_file=_FOLDER.file("extensions/agent-modes.js", shared=".pi/extensions/agent-modes.js"),
    servers_file=None,
    protected_names=".pi",
    path_keys="path",
    search_keys="glob",
    search_tool=SearchTool("grep", "glob"),
    deaf_events="UserPromptSubmit",
    wrapped_shells="bash",
    wrapping="plain",
    powershells="powershell",
    posix_on_windows="bash",
)
