"""Asking the user, waiting, and answering: an agent's SWITCH_MODE, a tool call, or one exception."""
