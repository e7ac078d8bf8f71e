"""A language server for AI coding agents' modes.

Everything in this package is internal. The public interfaces are the protocol, the command line
and the file formats that `docs/` describes.
"""


def __getattr__(name: str) -> str:
    """Give `__version__`. Looking it up is slow, so that waits until someone asks."""
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib.metadata import version

    return version("agent-modes")
