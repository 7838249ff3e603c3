"""Writing files so that a failure loses nothing."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


STANDARD_OUTPUT, STANDARD_OUTPUT_NAMES = 1, ("-", "/dev/stdout")
PIPE_BYTES = 2**20
DRAFT_PREFIX, DRAFT_SUFFIX = ".fastbfs-", ".draft"


def is_draft(name: str) -> bool:
    """Whether `name` is what `replacing` leaves behind when its process is killed."""
    return name.startswith(DRAFT_PREFIX) and name.endswith(DRAFT_SUFFIX)


def widen_pipe(file: BinaryIO) -> None:
    """On Linux, let a pipe hold more, so that the processes at its ends wake each other less often."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


@contextlib.contextmanager
def replacing(path: PathLike, *, mode: int | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the name `path` once it is whole, and vanishes if the block fails.

    A `durable` one is on the disk before it is renamed, so that a power cut cannot leave it partly written.
    """
    draft = os.path.join(os.path.dirname(path), f"{DRAFT_PREFIX}{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                os.chmod(draft, mode)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


def would_replace(path: str | None) -> bool:
    """Whether `output(path)` takes the place of a file that exists."""
    return path is not None and path not in STANDARD_OUTPUT_NAMES and os.path.isfile(path)


@contextlib.contextmanager
def output(path: str | None) -> Iterator[BinaryIO]:
    """Standard output for None or `-`, a device or pipe as it is, or a file that is replaced whole."""
    if path is None or path in STANDARD_OUTPUT_NAMES:
        # sys.stdout.buffer is raw under `python -u`, and a raw write may take only part of its bytes.
        with open(STANDARD_OUTPUT, "wb", closefd=False) as file:
            yield file
        return
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    if not os.path.basename(path) or (mode is not None and not stat.S_ISREG(mode)):
        with open(path, "wb") as file:
            yield file
        return
    if mode is not None:
        open(path, "ab").close()  # a rename would get round a file's write protection
    target = os.path.realpath(path) if os.path.islink(path) else path
    with replacing(target, mode=mode and stat.S_IMODE(mode)) as file:
        yield file
