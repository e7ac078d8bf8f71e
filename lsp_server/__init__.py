"""A language server for AI coding agents' modes.

Everything in this package is internal. The public interfaces are the protocol, the command line
and the file formats that `docs/` describes.
"""

__version__ = "0.1.0"
