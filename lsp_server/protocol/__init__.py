"""Our extensions to LSP: each method with its params and result, and the words that clients show.

The command line and the MCP server give the same results. `schemas/protocol.schema.json` states them
for other languages, and a test holds the two together.
"""
