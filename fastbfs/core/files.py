"""Writing files so that a failure loses nothing."""

import contextlib
import errno
import io
import itertools
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, TypeAlias

from fastbfs.core.errors import InputError
from fastbfs.core.lazy import load

PathLike: TypeAlias = str | os.PathLike[str]


STREAM_NAMES, MOST_LINKS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}, 8
PIPE_BYTES = 2**20
DRAFT_PREFIX, DRAFT_SUFFIX = ".fastbfs-", ".draft"

_open_drafts: dict[str, int] = {}  # with the process that writes each


def local_path(path: PathLike) -> str:
    """`path`, unless it is a URL. `s3:/x` counts as a URL, because pathlib turns `//` into `/`."""
    if not (name := os.fsdecode(path)):
        raise InputError("a file's or folder's name is empty: is a variable not set?")
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]", name):
        cause = "this is a URL, and only paths work here (for a local name, put ./ first)"
        raise InputError(cause, file=name)
    return name


def check_distinct(files: Mapping[str, str | None]) -> None:
    """Refuse two flags that name one file, since one would take the place of the other."""
    named = [
        (flag, path) for flag, path in files.items() if path is not None and _descriptor_of(path) is None
    ]
    for (flag, path), (other_flag, other) in itertools.combinations(named, 2):
        is_same = os.path.normcase(os.path.realpath(path)) == os.path.normcase(os.path.realpath(other))
        if os.path.exists(path) and os.path.exists(other):
            is_same = os.path.isfile(path) and os.path.samefile(path, other)
        if is_same:
            raise InputError(f"{flag} and {other_flag} must be different files", file=path)


def is_draft(name: str) -> bool:
    """Whether `name` is what `replacing` leaves behind when its process is killed."""
    return name.startswith(DRAFT_PREFIX) and name.endswith(DRAFT_SUFFIX)


def widen_pipe(file: BinaryIO) -> None:
    """On Linux, let a pipe hold more, so that the processes at its ends wake each other less often."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        fcntl = load("fcntl")
        fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


@contextlib.contextmanager
def replacing(path: PathLike, *, mode: int | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the name `path` once it is whole, and vanishes if the block fails.

    A `durable` one is on the disk before it is renamed, so that a power cut cannot leave it partly written.
    """
    draft = os.path.join(os.path.dirname(path), f"{DRAFT_PREFIX}{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    _open_drafts[draft] = os.getpid()
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                os.chmod(draft, mode)
            yield file
            if durable:
                _flush_to_disk(file)
        os.replace(draft, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        del _open_drafts[draft]


def abandon_drafts() -> None:
    """Remove what any thread is still writing. For a process that is about to end."""
    for draft in [draft for draft, process in list(_open_drafts.items()) if process == os.getpid()]:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    with contextlib.suppress(ImportError, AttributeError, OSError):
        fcntl = load("fcntl")
        fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        return  # on macOS, `fsync` stops short at the drive's cache
    os.fsync(file.fileno())


class _Stream(io.FileIO):
    """A pipe or a device. A write waits while it is full, and raises BrokenPipeError if nobody reads."""

    def write(self, data: Any) -> int:
        try:
            while (written := super().write(data)) is None:  # non-blocking, and full for now
                import select

                select.select([], [self], [])
        except OSError as error:
            if os.name == "nt" and error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
            raise
        return written


def _descriptor_of(path: str) -> int | None:
    """The descriptor behind a name such as /dev/stdout. Opening that name again could erase a log."""
    for _ in range(MOST_LINKS):
        if found := re.fullmatch(rf"(?:/dev|/proc/self|/proc/{os.getpid()})/fd/([0-9]{{1,9}})", path):
            return int(found[1])
        if path in STREAM_NAMES or not os.path.islink(path):
            break
        path = os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path)))
    return STREAM_NAMES.get(path)


def is_standard_output(path: str) -> bool:
    return _descriptor_of(path) == STREAM_NAMES["-"]


def would_replace(path: str | None) -> bool:
    """Whether `output(path)` takes the place of a file that exists."""
    return path is not None and _descriptor_of(path) is None and os.path.isfile(path)


@contextlib.contextmanager
def output(path: str | None) -> Iterator[BinaryIO]:
    """Standard output for None or `-`. A stream, device or pipe is written to, and a file replaced whole."""
    path = "-" if path is None else path
    if is_standard_output(path) and sys.stdout is None:  # its descriptor may be another file's by now
        raise OSError(errno.EBADF, "standard output is closed")
    if (descriptor := _descriptor_of(path)) is not None:
        with io.BufferedWriter(_Stream(descriptor, "wb", closefd=False)) as file:
            yield file
        return
    path = local_path(path)
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    is_special = mode is not None and not stat.S_ISREG(mode)
    if is_special or not os.path.basename(path):
        with io.BufferedWriter(_Stream(path, "wb")) as file:
            yield file
        return
    if mode is not None:
        open(path, "ab").close()  # a rename would get round a file's write protection
    target = os.path.realpath(path) if os.path.islink(path) else path
    permissions = None if mode is None else stat.S_IMODE(mode)
    with replacing(target, mode=permissions) as file:
        yield file


def chunks_of(file: BinaryIO, first_size: int, later_size: int) -> Iterator[bytes]:
    size = first_size
    while (chunk := file.read(size)) != b"":
        if chunk is None:  # a non-blocking pipe that is empty for now
            import select

            select.select([file], [], [])
            continue
        yield chunk
        size = later_size


def version_of(file: BinaryIO) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        status = os.fstat(file.fileno())
        return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
    return None
