"""Making a fork wait for work that a child must not find half done: an import, or a call into LLVM.

The child would inherit that work's locks, held for ever by a thread that it does not have.
"""

import contextlib
import os
import threading
from collections.abc import Iterator

_holders: list[int] = []  # a thread is listed once for each `no_fork` that it is in
_changed = threading.Condition()


@contextlib.contextmanager
def no_fork() -> Iterator[None]:
    """Any number of threads may be in such a block at once."""
    with _changed:
        _holders.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _holders.remove(threading.get_ident())
            _changed.notify_all()


def _wait_for_holders() -> None:
    _changed.acquire()
    _changed.wait_for(lambda: set(_holders) <= {threading.get_ident()})


def make_forks_wait() -> None:
    """Call this after `logging` has been imported.

    The last hook to be registered runs first. That of `logging` takes a lock, which an import may need.
    """
    os.register_at_fork(
        before=_wait_for_holders, after_in_parent=_changed.release, after_in_child=_changed.release
    )
