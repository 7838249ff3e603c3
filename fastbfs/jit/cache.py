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
from fastbfs.jit.sources import Sources

ENTRY, RAISED = "fastbfs_entry", -(2**63)

CHECKSUM_BYTES = hashlib.sha256().digest_size
LENGTH_BYTES = 4
KEEP_SECONDS = 30 * 24 * 3600
SETTINGS_FILE = ".numba_config.yaml"
SETTINGS_THAT_SHAPE_NO_CODE = {"NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS"}


class ObjectFiles(NamedTuple):
    """A kernel, and the C function ENTRY that calls it: from words to its result, or to RAISED."""

    kernel: bytes
    entry: bytes


def slot_symbol(name: str) -> str:
    return "slot_of_" + name.replace(":", ".")


def load(name: str, sources: Sources) -> ObjectFiles | None:
    if sources.digest is None:
        return None
    try:
        with _entry(name, sources.digest).open("rb") as file:
            if not _trusted(os.fstat(file.fileno())):
                return None
            checksum = file.read(CHECKSUM_BYTES)
            body = file.read()
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        return None
    if checksum != hashlib.sha256(body).digest():
        return None
    end = LENGTH_BYTES + int.from_bytes(body[:LENGTH_BYTES])
    return ObjectFiles(body[LENGTH_BYTES:end], body[end:])


def store(name: str, sources: Sources, code: ObjectFiles, is_optimised: bool) -> None:
    if sources.digest is None or not sources.are_unchanged() or _settings() != _FIRST_SETTINGS:
        return  # changed since the import: nobody can tell which version was compiled
    if not is_optimised and not {"NUMBA_OPT", SETTINGS_FILE} & _FIRST_SETTINGS.keys():
        return  # the program has set numba up in a way that the entry's name would not show
    body = len(code.kernel).to_bytes(LENGTH_BYTES) + code.kernel + code.entry
    with contextlib.suppress(OSError, RuntimeError):
        entry = _entry(name, sources.digest)
        entry.parent.mkdir(parents=True, exist_ok=True)
        with replacing(entry, mode=0o644) as file:
            file.write(hashlib.sha256(body).digest() + body)
        for other in entry.parent.glob("*.kernel"):
            status = other.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > KEEP_SECONDS:
                other.unlink()


def folder() -> Path:
    """platformdirs takes 26 ms to import, which is a tenth of a short command."""
    base = os.environ.get("XDG_CACHE_HOME", "")  # the XDG standard says to ignore a relative path
    root = os.environ.get("NUMBA_CACHE_DIR") or (base if os.path.isabs(base) else Path.home() / ".cache")
    return Path(root, "fastbfs")


def is_writable() -> bool:
    with contextlib.suppress(OSError, RuntimeError):
        folder().mkdir(parents=True, exist_ok=True)
        return os.access(folder(), os.W_OK)
    return False


def _entry(name: str, digest: bytes) -> Path:
    key = hashlib.sha256(digest + ascii((name, _toolchain(), _settings())).encode()).hexdigest()[:32]
    return folder() / f"{key}.kernel"


def _trusted(status: os.stat_result) -> bool:
    """Whether no other user could have written the file. An entry is code that this process will run."""
    return not hasattr(os, "geteuid") or (status.st_uid in (0, os.geteuid()) and not status.st_mode & 0o022)


def _settings() -> dict[str, str]:
    """What numba would read now, from the environment and from its file in the working folder."""
    settings = {
        name: os.environ[name]
        for name in sorted(os.environ)
        if name.startswith("NUMBA_") and name not in SETTINGS_THAT_SHAPE_NO_CODE
    }
    with contextlib.suppress(OSError):
        settings[SETTINGS_FILE] = Path(SETTINGS_FILE).read_text("latin-1")
        settings["yaml"] = str(importlib.util.find_spec("yaml") is None)  # without it, numba skips the file
    return settings


@functools.cache
def _toolchain() -> tuple[object, ...]:
    """The compiler and the CPU, found without importing numba."""
    import llvmlite
    import llvmlite.binding as llvm

    numba = importlib.util.find_spec("numba")
    numba_version = Path(numba.origin).with_name("_version.py").read_text() if numba and numba.origin else ""
    cpu = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with contextlib.suppress(RuntimeError):  # LLVM cannot list the features everywhere
        cpu.append(llvm.get_host_cpu_features().flatten())
    return sys.version, numba_version, llvmlite.__version__, cpu


_FIRST_SETTINGS = _settings()
