"""Having the kernel enforce a mode on a command: when that is needed, and what the command may then touch."""
