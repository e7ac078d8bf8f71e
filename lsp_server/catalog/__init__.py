"""The modes and `deny` lists in force: finding a project's files, reading them, and keeping their last good values.

Importing this package loads no parser. Those are needed only when a file has changed.
"""
