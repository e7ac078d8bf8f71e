"""The MCP server, through which an agent learns of modes and asks for one."""
