"""Having the kernel hold a command to its mode: when that is needed, and what the command may then touch."""
