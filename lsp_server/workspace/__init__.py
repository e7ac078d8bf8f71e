"""Modes files, sessions and approvals: what every front end is built on.

Start at `host.Host`, which opens a `workspace.Workspace`. Importing this package loads no parser:
those are needed only when a file has changed.
"""
