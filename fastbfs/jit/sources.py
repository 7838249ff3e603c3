"""The source files that can shape a kernel: its module, and all of the package that it imports, at any depth.

Imports are found by pattern, because parsing would take longer than most jobs. A test compares the two.
"""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable

PACKAGE = __name__.partition(".")[0]
ROOT = sys.modules[PACKAGE]
IMPORT = re.compile(rf"import ({PACKAGE}[\w.]*)|from ({PACKAGE}[\w.]*) import (\([^)]*|.*)".encode())
COMPILER = f"{PACKAGE}.jit.compiling.compiler"

Read = Callable[[str], bytes | None]


class Sources:
    """They are read when the kernel's module is imported, so that they match the code that is running."""

    def __init__(self, module: str) -> None:
        self._module = module
        self.digest = _remembered_digest(module)  # None where there is no source to be had

    def are_unchanged(self) -> bool:
        return _digest(self._module, _read) == self.digest


def modules_behind(module: str, read: Read) -> set[str]:
    found = set()
    pending = [module, COMPILER]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _imports_in(read(name) or b"", read)
    return found


@functools.cache
def _imports_in(source: bytes, read: Read) -> list[str]:
    imported = []
    for whole, parent, names in IMPORT.findall(source):
        children = [f"{parent.decode()}.{name.decode()}" for name in re.findall(rb"\w+", names)]
        if whole or not _is_package(parent.decode()):
            imported.append((whole or parent).decode())
        else:
            imported += [child if read(child) is not None else parent.decode() for child in children]
    return imported


def _digest(module: str, read: Read) -> bytes | None:
    sources = [read(name) for name in sorted(modules_behind(module, read))]
    return None if None in sources else hashlib.sha256(b"\0".join(filter(None, sources))).digest()


def _read(module: str) -> bytes | None:
    """By the package's own loader, which also reads inside a zip."""
    if module.partition(".")[0] != PACKAGE:
        spec = getattr(sys.modules.get(module), "__spec__", None)
        return _data(spec.loader, spec.origin) if spec and str(spec.origin).endswith(".py") else None
    source = _data(ROOT.__loader__, _path(module) + ".py")
    return _package_source(module) if source is None else source


@functools.cache
def _is_package(module: str) -> bool:
    return _package_source(module) is not None


def _package_source(module: str) -> bytes | None:
    return _data(ROOT.__loader__, os.path.join(_path(module), "__init__.py"))


def _path(module: str) -> str:
    return os.path.join(ROOT.__path__[0], *module.split(".")[1:])


def _data(loader: object, path: str) -> bytes | None:
    try:
        return loader.get_data(path)  # type: ignore[attr-defined]
    except (OSError, AttributeError):
        return None


read_once = functools.cache(_read)
_remembered_digest = functools.cache(lambda module: _digest(module, read_once))
