"""The seccomp filter of a confined command, and the calls that it stops. This only builds and reads bytes."""

import errno
import os
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

AT_FDCWD, AT_SYMLINK_FOLLOW, AT_REMOVEDIR = -100, 0x400, 0x200
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Architecture(NamedTuple):
    audit_id: int
    numbers: dict[str, int]


_SHARED = {"io_uring_setup": 425, "openat2": 437, "fchmodat2": 452}
ARCHITECTURES = {
    "x86_64": Architecture(
        0xC000003E,
        _SHARED
        | {"open": 2, "socket": 41, "socketpair": 53, "truncate": 76, "rename": 82, "mkdir": 83, "rmdir": 84}
        | {"creat": 85, "link": 86, "unlink": 87, "symlink": 88, "chmod": 90, "fchmod": 91, "mknod": 133}
        | {"openat": 257, "mkdirat": 258, "mknodat": 259, "unlinkat": 263, "renameat": 264, "linkat": 265}
        | {"symlinkat": 266, "fchmodat": 268, "renameat2": 316, "seccomp": 317},
    ),
    "aarch64": Architecture(
        0xC00000B7,
        _SHARED
        | {"mknodat": 33, "mkdirat": 34, "unlinkat": 35, "symlinkat": 36, "linkat": 37, "renameat": 38}
        | {"truncate": 45, "fchmod": 52, "fchmodat": 53, "openat": 56, "socket": 198, "socketpair": 199}
        | {"renameat2": 276, "seccomp": 277},
    ),
}

# Each stopped call as its most general relative: a letter for each argument that it has, or the value that it implies.
_FORMS: dict[str, tuple[str, tuple[str | int, ...]]] = {
    "open": ("open", (AT_FDCWD, "a", "b", "c")),
    "creat": ("open", (AT_FDCWD, "a", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, "b")),
    "openat": ("open", ("a", "b", "c", "d")),
    "truncate": ("truncate", ("a", "b")),
    "mkdir": ("mkdir", (AT_FDCWD, "a", "b")),
    "mkdirat": ("mkdir", ("a", "b", "c")),
    "mknod": ("mknod", (AT_FDCWD, "a", "b")),
    "mknodat": ("mknod", ("a", "b", "c")),
    "symlink": ("symlink", ("a", AT_FDCWD, "b")),
    "symlinkat": ("symlink", ("a", "b", "c")),
    "unlink": ("unlink", (AT_FDCWD, "a", 0)),
    "rmdir": ("unlink", (AT_FDCWD, "a", AT_REMOVEDIR)),
    "unlinkat": ("unlink", ("a", "b", "c")),
    "link": ("link", (AT_FDCWD, "a", AT_FDCWD, "b", 0)),
    "linkat": ("link", ("a", "b", "c", "d", "e")),
    "rename": ("rename", (AT_FDCWD, "a", AT_FDCWD, "b", 0)),
    "renameat": ("rename", ("a", "b", "c", "d", 0)),
    "renameat2": ("rename", ("a", "b", "c", "d", "e")),
    "chmod": ("chmod", (AT_FDCWD, "a")),
    "fchmod": ("chmod", ("a", 0)),
    "fchmodat": ("chmod", ("a", "b")),
    "fchmodat2": ("chmod", ("a", "b")),
}

_LOAD, _AND, _IF_EQUAL, _IF_ANY, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in `seccomp_data`
_X32 = 0x40000000
_AF_UNIX, _SOCK_DGRAM = 1, 2

_Instruction = tuple[int, int, int, int]  # its code, how many to skip if true and if false, and its operand


def general_form(name: str, arguments: Sequence[int]) -> tuple[str, list[int]]:
    general, form = _FORMS[name]
    return general, [arguments["abcde".index(each)] if isinstance(each, str) else each for each in form]


def program(architecture: Architecture, *, stops_reads: bool, families: Sequence[int] | None) -> bytes:
    """Return the filter. With `families`, a socket can be only of one of those."""
    # A call of another architecture is never stopped, so Landlock alone decides it. That does not cover sockets.
    foreign = _ALLOW if families is None else _FAIL | errno.ENOSYS
    code = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture.audit_id), _return(foreign)]
    code += [(_LOAD, 0, 0, _NUMBER), (_IF_ANY, 0, 1, _X32), _return(foreign)]
    for name, body in _rules(stops_reads, families):
        if name in architecture.numbers:
            code += [(_IF_EQUAL, 0, len(body), architecture.numbers[name]), *body]
    return b"".join(struct.pack("HBBI", *each) for each in (*code, _return(_ALLOW)))


def _rules(stops_reads: bool, families: Sequence[int] | None) -> Iterator[tuple[str, list[_Instruction]]]:
    for name, flags in (("open", 1), ("openat", 2)):
        if stops_reads:
            yield (
                name,
                [
                    _argument(flags),
                    (_IF_ANY, 1, 0, os.O_DIRECTORY | os.O_PATH),
                    _return(_NOTIFY),
                    _return(_ALLOW),
                ],
            )
        else:
            yield name, [_argument(flags), (_IF_ANY, 0, 1, WRITING), _return(_NOTIFY), _return(_ALLOW)]
    yield from ((name, [_return(_NOTIFY)]) for name in _FORMS if not name.startswith("open"))
    # A filter cannot see what these two will do. Programs then use the ordinary calls.
    yield from ((name, [_return(_FAIL | errno.ENOSYS)]) for name in ("openat2", "io_uring_setup"))
    if families is not None:
        refusal = _return(_FAIL | errno.EACCES)
        tests = [(_IF_EQUAL, len(families) - at, 0, family) for at, family in enumerate(families)]
        yield "socket", [_argument(0), *tests, refusal, _return(_ALLOW)]
        if _AF_UNIX not in families:  # one of a pair of datagram sockets can still send to any address
            yield (
                "socketpair",
                [_argument(1), (_AND, 0, 0, 0xE), (_IF_EQUAL, 0, 1, _SOCK_DGRAM), refusal, _return(_ALLOW)],
            )


def _argument(position: int) -> _Instruction:
    return _LOAD, 0, 0, _ARGUMENTS + 8 * position


def _return(action: int) -> _Instruction:
    return _RETURN, 0, 0, action
