"""Changing, importing and exporting modes files."""
