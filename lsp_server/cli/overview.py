"""The list of commands in `agent-modes --help`."""

from collections.abc import Mapping

GROUPS = {
    "every day": "status list switch exec watch agents approve reject allow changes undo",
    "setting up": "install init check doctor trust import export completion uninstall",
    "now and then": "log approvals keep rejoin sessions accept auto-run keybinding delete run",
    "trying a mode": "can tools instructions confine verify",
    "for agents and editors": "request-switch hook mcp serve",
}


def overview(helps: Mapping[str, str]) -> str:
    """Lay out each command with its help, by group."""
    width = max(map(len, helps))
    sections = (
        "\n".join([f"{title}:", *(f"  {name:<{width}}  {helps[name]}" for name in names.split())])
        for title, names in GROUPS.items()
    )
    return "\n\n".join(sections)
