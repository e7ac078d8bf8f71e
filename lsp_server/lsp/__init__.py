"""The language server.

These modules follow the editor's documents and publish diagnostics, in plain JSON. They leave lsprotocol
to `features/`, because importing it takes longer than all the rest of a start.
"""
