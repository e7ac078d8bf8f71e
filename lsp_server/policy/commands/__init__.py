"""Applying a mode to a shell command. Only a call that is a command loads this package."""
