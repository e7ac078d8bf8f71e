"""The environment variables that move our folders."""

# Each flag of `hook` and `mcp` stands in for a variable that the agent was started without.
FOLDER_FLAGS = {
    "--home": "AGENT_MODES_HOME",
    "--config-home": "XDG_CONFIG_HOME",
    "--state-home": "XDG_STATE_HOME",
}
