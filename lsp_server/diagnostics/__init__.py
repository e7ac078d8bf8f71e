"""From a file's text to its modes and its problems."""
