"""Our extensions to LSP: each method with its params and result, and the words that clients show.

The command line and the MCP server give the same results. `schemas/protocol.schema.json` is generated
from these types, for other languages.
"""
