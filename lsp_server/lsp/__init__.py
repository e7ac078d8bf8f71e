"""The language server.

These modules follow the editor's documents and publish diagnostics, in plain JSON. They leave pygls to
`features/`, because importing its types takes several times as long as all the rest of a start.
"""
