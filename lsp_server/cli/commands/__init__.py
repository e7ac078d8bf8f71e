"""The subcommands. `arguments.py` names the function that runs each."""
