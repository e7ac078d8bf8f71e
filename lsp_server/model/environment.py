"""The environment variables that we read."""

SESSION = "AGENT_MODES_SESSION"
DEFAULT_SESSION = "default"
LOG_LEVEL = "AGENT_MODES_LOG_LEVEL"
LOG_FILE = "AGENT_MODES_LOG_FILE"

LOG_LEVELS = ("debug", "info", "warning", "error")

# Each flag of `hook` and `mcp` stands in for a variable that the agent was started without.
FOLDER_FLAGS = {
    "--home": "AGENT_MODES_HOME",
    "--config-home": "XDG_CONFIG_HOME",
    "--state-home": "XDG_STATE_HOME",
}
