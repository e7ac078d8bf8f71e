"""Kilo, which is built on opencode."""

from lsp_server.agents import opencode
from lsp_server.agents.record import HOUSEKEEPING, AgentFolder, OwnFiles

_FOLDER = AgentFolder(".config/kilo", "XDG_CONFIG_HOME", inside="kilo")
_TOOLS = opencode.AGENT.tools

AGENT = opencode.AGENT._replace(
    name="kilo",
    tools={
        **_TOOLS,
        "codebase_search": "codebase_search semantic_search",
        "execute_command": "bash background_process",
        HOUSEKEEPING: f"""{_TOOLS[HOUSEKEEPING]} board_post board_read cancel_wakeup kilo_local_recall
            schedule_wakeup suggest""",
    },
    own_files=(
        OwnFiles("workspace", r"\.kilo/plans/.+\.md"),
        OwnFiles(AgentFolder(".local/share/kilo", "XDG_DATA_HOME", inside="kilo"), r"plans/.+\.md"),
    ),
    hooks_file=_FOLDER.file("plugin/agent-modes.js", shared=".kilo/plugin/agent-modes.js"),
    servers_file=_FOLDER.file("kilo.json", shared="kilo.json"),
    protected_names=".kilo .kilocode kilo.json*",
    other_folders=(AgentFolder(".kilo", "KILO_CONFIG_DIR"), AgentFolder(".kilo", "KILO_CONFIG")),
    shared_server=None,
    off_variables="KILO_PURE",
    harmless_actions={"background_process": "list status logs stop"},
)
