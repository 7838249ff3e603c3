"""A lock that keeps a second job out. The system drops it when its owner is killed."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator

from fastbfs.core.lazy import load

# The locks that this process holds. A file lock does not keep the process's own threads out.
_held: dict[str, object] = {}


@contextlib.contextmanager
def holding(path: str, busy: Exception) -> Iterator[None]:
    """Raises `busy` at once if another job holds it. `path` is a real path, and is removed at the end."""
    claim = object()
    if _held.setdefault(path, claim) is not claim:
        raise busy
    with contextlib.ExitStack() as stack:
        stack.callback(_held.pop, path)
        is_ours = not os.access(os.path.dirname(path), os.W_OK)  # a read-only folder needs no lock
        while not is_ours:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            if not _try_lock(descriptor):
                os.close(descriptor)
                raise busy
            # The last owner may have removed the file since it was opened.
            with contextlib.suppress(FileNotFoundError):
                is_ours = os.path.samestat(os.fstat(descriptor), os.stat(path))
            if is_ours:
                stack.callback(_release, descriptor, path)
            else:
                os.close(descriptor)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl = load("fcntl")
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, not passed on by a fork
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)  # anything else: this storage has no locks
    return True


def _release(descriptor: int, path: str) -> None:
    if sys.platform == "win32":  # Windows cannot remove an open file, so close it first
        os.close(descriptor)
    with contextlib.suppress(OSError):
        os.unlink(path)
    if sys.platform != "win32":
        os.close(descriptor)
