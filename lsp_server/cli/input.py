"""Reading the file that a command names."""

import sys

from lsp_server.model import limits
from lsp_server.system import disk

STDIN = "-"


def read_input(path: str) -> bytes:
    """Read a file, or stdin, to one byte past the limit on modes files. Raises OSError."""
    if path == STDIN:
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    return disk.read(path, limits.FILE_BYTES)


def confirms(question: str) -> bool:
    print(f"{question} [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
