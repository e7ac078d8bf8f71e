"""The system calls by which Linux confines a process: Landlock, seccomp notification and a network namespace.

They are made through ctypes. The Landlock package has no rules for sockets or signals, and libseccomp is not
installed everywhere. Each function may raise OSError.
"""

import ctypes
import os
import stat
import struct
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lsp_server.system import seccomp

# Landlock's calls, rights and scopes.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _OUTSIDE_SOCKETS = 1 << 2, 1 << 16
_WRITE_FILE = 1 << 1 | 1 << 14  # and truncate it
_MAKE_DEVICES = 1 << 6 | 1 << 11
_WRITE_FOLDER = _WRITE_FILE | 0b11_1111_1111_0000 & ~_MAKE_DEVICES  # make, remove and move entries
_SIGNALS_AND_ABSTRACT_SOCKETS = 0b11
_ABI_TRUNCATE, _ABI_SCOPES, _ABI_SOCKETS = 3, 6, 9

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 1, 8, 32
_RECEIVE, _SEND, _ID_VALID, _ADD_FD, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103, 0x40082104
_NEW_USER_AND_NETWORK, _SET_INTERFACE_FLAGS = 0x10000000 | 0x40000000, 0x8914
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK, _SOCK_DGRAM = 1, 2, 10, 16, 2


class Floor(NamedTuple):
    """What the kernel lets a command do by itself."""

    writable: Sequence[str] = ()  # files, and folders with all that is below them
    readable: Sequence[str] | None = None  # None for everything
    is_offline: bool = False


class StoppedCall(NamedTuple):
    id: int
    thread: int
    name: str
    arguments: list[int]


def confine(floor: Floor) -> int:
    """Confine this thread and all that it starts, for good. Return the descriptor of its `Listener`."""
    families = _go_offline() if floor.is_offline else None
    _call(_libc().prctl, _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _apply_landlock(floor)
    code = seccomp.program(_architecture(), stops_reads=floor.readable is not None, families=families)
    buffer = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    return _system_call(
        _architecture().numbers["seccomp"], _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE_RECV, header
    )


@cache
def can_confine() -> bool:
    """Find out by trying, in a thread that then ends."""
    refusals: list[PermissionError] = []

    def attempt() -> None:
        with suppress(OSError, KeyError):
            _call(_libc().prctl, _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            _apply_landlock(Floor())
            try:
                os.close(os.open(os.devnull, os.O_WRONLY))
            except PermissionError as refusal:
                os.close(confine(Floor()))
                refusals.append(refusal)

    if sys.platform == "linux" and _landlock_abi() >= _ABI_TRUNCATE and _can_read_children():
        thread = threading.Thread(target=attempt)
        thread.start()
        thread.join()
    return bool(refusals)


def can_isolate() -> bool:
    """Whether a command can also be kept from the network, from outside sockets and from signalling others."""
    return can_confine() and _landlock_abi() >= _ABI_SCOPES


def adopt_orphans() -> None:
    """Stay an ancestor of all that we start. Some systems let only an ancestor read a process's memory."""
    _call(_libc().prctl, _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _call(_libc().prctl, _SET_PDEATHSIG, 9, 0, 0, 0)


def rename(old_folder: int, old: str, new_folder: int, new: str, flags: int) -> None:
    names = old_folder, os.fsencode(old), new_folder, os.fsencode(new)
    _system_call(_architecture().numbers["renameat2"], *names, flags)


class Listener:
    """Receives the calls that the filter stops, and answers them. Each waits until it is answered."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._names = {number: name for name, number in _architecture().numbers.items()}
        with suppress(OSError):  # from Linux 6.6, the caller hands its processor straight to us
            _call(_libc().ioctl, descriptor, _SET_FLAGS, 1)

    def receive(self) -> StoppedCall:
        notification = ctypes.create_string_buffer(80)
        _call(_libc().ioctl, self.descriptor, _RECEIVE, notification)
        id, thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", notification.raw)
        return StoppedCall(id, thread, *seccomp.general_form(self._names[number], arguments))

    def require_waiting(self, call: StoppedCall) -> None:
        """Fail if a caller has died. Its id may then be another process's, and what was read be of that."""
        _call(_libc().ioctl, self.descriptor, _ID_VALID, struct.pack("Q", call.id))

    def hand_over(self, call: StoppedCall, descriptor: int, flags: int) -> int:
        """Give the caller a copy of a descriptor, and return its number there."""
        request = struct.pack("QIIII", call.id, 0, descriptor, 0, flags & os.O_CLOEXEC)
        return _call(_libc().ioctl, self.descriptor, _ADD_FD, request)

    def answer(self, call: StoppedCall, result: int | None) -> None:
        """End a call with a value, or a negative error number. With None, it goes on to the kernel."""
        value = result or 0
        response = struct.pack("QqiI", call.id, max(value, 0), min(value, 0), result is None)
        with suppress(FileNotFoundError):  # the caller has died
            _call(_libc().ioctl, self.descriptor, _SEND, response)


def _apply_landlock(floor: Floor) -> None:
    handled = _WRITE_FOLDER | _MAKE_DEVICES | (0 if floor.readable is None else _READ_FILE)
    attributes = struct.pack("Q", handled)
    if floor.is_offline:
        sockets = _OUTSIDE_SOCKETS if _landlock_abi() >= _ABI_SOCKETS else 0
        attributes = struct.pack("QQQ", handled | sockets, 0, _SIGNALS_AND_ABSTRACT_SOCKETS)
    rules = _system_call(_CREATE_RULESET, attributes, len(attributes), 0)
    try:
        _grant(rules, floor.writable, _WRITE_FILE, _WRITE_FOLDER)
        _grant(rules, floor.readable or (), _READ_FILE, _READ_FILE)
        _system_call(_RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)


def _grant(rules: int, paths: Iterable[str], of_file: int, of_folder: int) -> None:
    for path in paths:
        with suppress(OSError):  # what cannot be granted stays refused
            descriptor = os.open(path, os.O_PATH)
            try:
                rights = of_folder if stat.S_ISDIR(os.fstat(descriptor).st_mode) else of_file
                _system_call(_ADD_RULE, rules, 1, struct.pack("=Qi", rights, descriptor), 0)
            finally:
                os.close(descriptor)


def _go_offline() -> list[int]:
    """Get a loopback of our own, where the system gives one. Return the families of sockets that are then safe."""
    families = [_AF_NETLINK, _AF_UNIX] if _landlock_abi() >= _ABI_SOCKETS else [_AF_NETLINK]
    if (trial := os.fork()) == 0:  # a failure halfway would leave a process without its user
        try:
            _enter_own_network()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(trial, 0)[1] == 0:
        _enter_own_network()
        families += [_AF_INET, _AF_INET6]
    return families


def _enter_own_network() -> None:
    user, group = os.geteuid(), os.getegid()
    _call(_libc().unshare, _NEW_USER_AND_NETWORK)
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    socket = _call(_libc().socket, _AF_INET, _SOCK_DGRAM, 0)
    _call(_libc().ioctl, socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", 1))
    os.close(socket)


def _can_read_children() -> bool:
    with suppress(OSError), open("/proc/sys/kernel/yama/ptrace_scope") as scope:
        if int(scope.read()) > 1:
            return False
    return os.path.realpath("/proc/self") == f"/proc/{os.getpid()}"


@cache
def _landlock_abi() -> int:
    with suppress(OSError):
        return _system_call(_CREATE_RULESET, 0, 0, 1)
    return 0


def _architecture() -> seccomp.Architecture:
    return seccomp.ARCHITECTURES[os.uname().machine]


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _system_call(number: int, *arguments: object) -> int:
    return _call(_libc().syscall, number, *arguments)


def _call(function: "ctypes._NamedFuncPointer", *arguments: object) -> int:
    result: int = function(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
