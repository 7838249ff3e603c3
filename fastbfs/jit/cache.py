"""Compiled kernels on disk.

An entry is named by a hash of everything that shapes its code, so a stale one is never found. It is
written whole under another name and then renamed, so processes need no lock. It starts with a checksum,
so a damaged one is a miss. A cache that cannot be read or written only costs compile time.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from fastbfs.core.files import replacing

ENTRY, RAISED = "fastbfs_entry", -(2**63)

PACKAGE = Path(__file__).parent.parent
CHECKSUM_BYTES = hashlib.sha256().digest_size
LENGTH_BYTES = 4
KEEP_SECONDS = 30 * 24 * 3600
SETTINGS_THAT_SHAPE_NO_CODE = {"NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS"}


class ObjectFiles(NamedTuple):
    """A kernel, and the C function ENTRY that calls it: from words to its result, or to RAISED."""

    kernel: bytes
    entry: bytes


def load(name: str) -> ObjectFiles | None:
    try:
        with _entry(name).open("rb") as file:
            if not _trusted(os.fstat(file.fileno())):
                return None
            checksum, body = file.read(CHECKSUM_BYTES), file.read()
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    if checksum != hashlib.sha256(body).digest():
        return None
    end = LENGTH_BYTES + int.from_bytes(body[:LENGTH_BYTES])
    return ObjectFiles(body[LENGTH_BYTES:end], body[end:])


def store(name: str, code: ObjectFiles) -> None:
    if _hash_sources() != _SOURCES:
        return  # edited since the import: nobody can tell which version was compiled
    body = len(code.kernel).to_bytes(LENGTH_BYTES) + code.kernel + code.entry
    with contextlib.suppress(OSError, RuntimeError):
        entry = _entry(name)
        entry.parent.mkdir(parents=True, exist_ok=True)
        with replacing(entry, mode=0o644) as file:
            file.write(hashlib.sha256(body).digest() + body)
        for other in entry.parent.glob("*.kernel"):
            status = other.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > KEEP_SECONDS:
                other.unlink()


def _entry(name: str) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    key = hashlib.sha256(_SOURCES + f"{_toolchain()}{name}".encode()).hexdigest()[:32]
    return Path(root, "fastbfs", f"{key}.kernel")


def _trusted(status: os.stat_result) -> bool:
    """Whether nobody else could have written the file. An entry is code that this process will run."""
    return not hasattr(os, "geteuid") or (status.st_uid in (0, os.geteuid()) and not status.st_mode & 0o022)


def _hash_sources() -> bytes:
    """A kernel may use any helper or constant of the package, so all of it counts."""
    sources = sorted(PACKAGE.rglob("[a-z_]*.py"))
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).digest()


@functools.cache
def _toolchain() -> str:
    """The compiler, its settings and the CPU, found without importing numba."""
    import llvmlite
    import llvmlite.binding as llvm

    numba = importlib.util.find_spec("numba")
    numba_version = Path(numba.origin).with_name("_version.py").read_text() if numba and numba.origin else ""
    settings = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name.startswith("NUMBA_") and name not in SETTINGS_THAT_SHAPE_NO_CODE
    )
    cpu = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with contextlib.suppress(RuntimeError):  # LLVM cannot list the features everywhere
        cpu.append(llvm.get_host_cpu_features().flatten())
    return repr((sys.version, numba_version, llvmlite.__version__, settings, cpu))


_SOURCES = _hash_sources()
