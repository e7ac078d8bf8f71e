"""Answering the calls that a confined command is stopped in.

The supervisor itself makes each call that is allowed. It never lets one go on in order to grant it, since the kernel
would read the path again. A call that goes on meets Landlock, which grants only the temporary folder and devices.

Nor does a call go on to its ordinary error. Another thread may have made the missing folder by then, and Landlock would
give an error that no program expects.
"""

import errno
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lsp_server.confine.guard import Guard, Write
from lsp_server.confine.places import Caller, NoFolder, Place
from lsp_server.system import kernel, walking
from lsp_server.system.kernel import Listener, StoppedCall
from lsp_server.system.seccomp import AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, WRITING

_RENAME_NOREPLACE, _RENAME_EXCHANGE, _RENAME_WHITEOUT = 1, 2, 4


class _GoOn(Exception):
    """The call is left to the kernel."""


class Supervisor:
    def __init__(self, listener: Listener, guard: Guard) -> None:
        self._listener, self._guard = listener, guard

    def answer_next(self) -> None:
        try:
            call = self._listener.receive()
        except OSError:  # a signal has taken the call back
            return
        with Caller(call.thread) as caller:
            answering = _Answering(self._listener, self._guard, call, caller)
            try:
                result = getattr(answering, call.name)(*call.arguments) or 0
            except _GoOn:
                result = None
            except OSError as error:
                result = -(error.errno or errno.EIO)
            except Exception:  # `Refused`, a pattern that takes too long, or a fault of ours
                result = -errno.EACCES
        if not answering.is_answered_later:
            self._listener.answer(call, result)


class _Answering:
    """One call. Each public method takes the arguments of the system call of its name, and returns its result."""

    def __init__(self, listener: Listener, guard: Guard, call: StoppedCall, caller: Caller) -> None:
        self._listener, self._guard, self._call, self._caller = listener, guard, call, caller
        self.is_answered_later = False

    def open(self, start: int, address: int, flags: int, mode: int) -> int:
        flags &= 0xFFFFFFFF
        is_exclusive = flags & os.O_CREAT and flags & os.O_EXCL
        place = self._place(
            start, address, follows=not (flags & os.O_NOFOLLOW or is_exclusive), may_be_folder=False
        )
        if not flags & os.O_CREAT:
            self._existing(place)
        if not flags & WRITING:
            return self._open_to_read(place, flags)
        if flags & os.O_TMPFILE == os.O_TMPFILE and not self._guard.is_on_floor(place.real):
            raise OSError(errno.EOPNOTSUPP, "")  # so the program makes a file with a name
        if is_exclusive and place.mode:
            raise self._failure(errno.EEXIST, place)
        if flags & os.O_PATH or (place.mode and not (stat.S_ISREG(place.mode) or stat.S_ISFIFO(place.mode))):
            raise _GoOn
        if (stand_in := self._guard.stand_in_for_rewrite(place.real, flags, self._caller.thread)) is not None:
            return self._listener.hand_over(self._call, stand_in, flags)
        with self._performing(Write(place.path, is_new=place.mode is None, through=place.links)):
            if place.mode and stat.S_ISFIFO(place.mode):
                return self._open_later(place, flags)
            try:
                return self._hand_over(place, flags if place.mode else flags | os.O_EXCL, mode)
            except FileExistsError:
                if is_exclusive:
                    raise
        return self.open(start, address, flags, mode)  # another process has just made it

    def truncate(self, address: int, length: int) -> None:
        place = self._existing(self._place(AT_FDCWD, address, follows=True))
        with self._performing(Write(place.path, is_new=False, through=place.links)):
            descriptor = os.open(place.name, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place.folder)
            self._caller.callback(os.close, descriptor)
            os.ftruncate(descriptor, length)

    def mkdir(self, start: int, address: int, mode: int) -> None:
        place = self._new(start, address)
        with self._performing(Write(f"{place.real}/", is_new=True)):
            os.mkdir(place.name, mode & 0o7777, dir_fd=place.folder)

    def mknod(self, start: int, address: int, mode: int) -> None:
        place = self._new(start, address)
        if stat.S_ISCHR(mode & 0xFFFF) or stat.S_ISBLK(mode & 0xFFFF):
            raise _GoOn
        with self._performing(Write(place.path, is_new=True)):
            os.mknod(place.name, mode & 0xFFFF, dir_fd=place.folder)

    def symlink(self, target: int, start: int, address: int) -> None:
        place = self._new(start, address)
        with self._performing(Write(place.path, is_new=True)):
            os.symlink(self._caller.text_at(target), place.name, dir_fd=place.folder)

    def unlink(self, start: int, address: int, flags: int) -> None:
        is_rmdir = bool(flags & AT_REMOVEDIR)
        place = self._existing(self._place(start, address, may_be_folder=is_rmdir))
        if place.is_folder != is_rmdir:
            raise OSError(errno.ENOTDIR if is_rmdir else errno.EISDIR, "")
        with self._performing(Write(place.path, is_new=False, removes=True)):
            (os.rmdir if is_rmdir else os.unlink)(place.name, dir_fd=place.folder)

    def link(self, old_start: int, old_address: int, start: int, address: int, flags: int) -> None:
        old = self._existing(self._place(old_start, old_address, follows=bool(flags & AT_SYMLINK_FOLLOW)))
        new = self._new(start, address)
        if not self._guard.may_write(old.path, self._caller.thread):  # or else the new name would open it
            raise OSError(errno.EXDEV, "")  # so the program copies it
        with self._performing(
            Write(new.path, is_new=True), is_floor_enough=self._guard.is_on_floor(old.real)
        ):
            os.link(old.name, new.name, src_dir_fd=old.folder, dst_dir_fd=new.folder, follow_symlinks=False)

    def rename(self, old_start: int, old_address: int, start: int, address: int, flags: int) -> None:
        old, new = self._existing(self._place(old_start, old_address)), self._place(start, address)
        if flags & _RENAME_WHITEOUT or all(map(self._guard.is_on_floor, (old.real, new.real))):
            raise _GoOn
        if new.mode is not None and flags & _RENAME_NOREPLACE:
            raise OSError(errno.EEXIST, "")
        if new.mode is not None and new.is_folder != old.is_folder and not flags & _RENAME_EXCHANGE:
            raise OSError(errno.ENOTDIR if old.is_folder else errno.EISDIR, "")
        self._guard.require_keeping(old.path, new.real, self._caller.thread)
        writes = list(_moving(old, new))
        if flags & _RENAME_EXCHANGE:
            writes = [each._replace(removes=False) for each in (*writes, *_moving(self._existing(new), old))]
        with self._performing(*writes):
            kernel.rename(old.folder, old.name, new.folder, new.name, flags & 0xFFFFFFFF)
            self._guard.note_rename(old.path, new.real)

    def chmod(self, start: int, address: int) -> None:
        """Refuse what the mode forbids. Landlock has no rule for this call, so one that goes on is made."""
        place = self._existing(self._place(start, address, follows=True))
        if not (self._guard.is_on_floor(place.real) or place.real.startswith("/proc/")):
            self._guard.note(self._guard.require([Write(place.path, is_new=False)], self._caller.thread))
        raise _GoOn

    def _place(self, start: int, address: int, *, follows: bool = False, may_be_folder: bool = True) -> Place:
        try:
            return self._caller.place(start, address, follows=follows, may_be_folder=may_be_folder)
        except NoFolder:
            raise OSError(errno.ENOENT, "") from None
        except (OSError, OverflowError):
            raise _GoOn from None

    def _existing(self, place: Place) -> Place:
        if place.mode is None:
            raise self._failure(errno.ENOENT, place)
        return place

    def _failure(self, number: int, place: Place) -> Exception:
        """A link in `/proc` can lead to a file that has no name, and only the kernel can follow that."""
        return _GoOn() if place.links or self._guard.is_on_floor(place.real) else OSError(number, "")

    def _new(self, start: int, address: int) -> Place:
        if (place := self._place(start, address)).mode is not None:
            raise self._failure(errno.EEXIST, place)
        return place

    @contextmanager
    def _performing(self, *writes: Write, is_floor_enough: bool = True) -> Iterator[None]:
        """Decide on some writes, and note them once the block has made them."""
        if is_floor_enough and all(self._guard.is_on_floor(each.path) for each in writes):
            raise _GoOn
        permitted = self._guard.require(writes, self._caller.thread)
        own = os.umask(self._caller.umask()) if any(each.is_new for each in writes) else None
        try:
            self._listener.require_waiting(self._call)
            yield
        finally:
            if own is not None:
                os.umask(own)
        self._guard.note(permitted)

    def _open_to_read(self, place: Place, flags: int) -> int:
        """Open a file that is newer than Landlock's rules, or that Git needs."""
        if not (place.mode and stat.S_ISREG(place.mode)) or self._guard.reading.is_granted(place.real):
            raise _GoOn
        stand_in = self._guard.require_reading(place.real, self._caller.thread)
        self._listener.require_waiting(self._call)
        if stand_in is None:
            return self._hand_over(place, flags, 0)
        self._caller.callback(os.close, stand_in)
        return self._listener.hand_over(self._call, stand_in, flags)

    def _hand_over(self, place: Place, flags: int, mode: int) -> int:
        """Open a file for the caller. Our copy is closed before it goes on, or else it could not run the file."""
        safe = flags | os.O_NOFOLLOW | os.O_NOCTTY | os.O_NONBLOCK  # it may have become a FIFO
        descriptor = os.open(place.name, safe, mode & 0o7777, dir_fd=place.folder)
        try:
            os.set_blocking(descriptor, not flags & os.O_NONBLOCK)
            return self._listener.hand_over(self._call, descriptor, flags)
        finally:
            os.close(descriptor)

    def _open_later(self, place: Place, flags: int) -> int:
        """Open a FIFO in a thread, since that waits for its reader."""
        handle = os.open(place.name, os.O_PATH | os.O_NOFOLLOW, dir_fd=place.folder)

        def wait_for_reader() -> None:
            try:
                descriptor = os.open(f"/proc/self/fd/{handle}", flags & ~(os.O_NOFOLLOW | os.O_CREAT))
                with open(descriptor, "rb", buffering=0):
                    result = self._listener.hand_over(self._call, descriptor, flags)
            except OSError as error:
                result = -(error.errno or errno.EIO)
            os.close(handle)
            self._listener.answer(self._call, result)

        threading.Thread(target=wait_for_reader, daemon=True).start()
        self.is_answered_later = True
        return 0


def _moving(old: Place, new: Place) -> Iterator[Write]:
    """Yield the writes of a rename. A folder takes all that it holds along."""
    yield Write(old.path, is_new=False, removes=True)
    yield Write(f"{new.real}/" if old.is_folder else new.real, is_new=new.mode is None)
    if old.is_folder:
        for inner in walking.all_entries(old.real):
            yield Write(f"{old.real}/{inner}", is_new=False, removes=True)
            yield Write(f"{new.real}/{inner}", is_new=True)
