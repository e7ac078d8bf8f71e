"""The SQLite database that all processes share. A module keeps one table, or two that belong together."""
