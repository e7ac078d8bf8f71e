"""The subcommands. `arguments.py` names the function that runs each, which returns an exit code or None for 0."""
