"""Importing on use, so that `--help` and one small board do not wait for numpy."""

import sys
from collections.abc import Callable
from types import ModuleType

from fastbfs.core.errors import MissingExtraError
from fastbfs.core.forks import no_fork


def load(module: str) -> ModuleType:
    with no_fork():
        __import__(module)
    return sys.modules[module]


def lazy_exports(
    module: str, homes: dict[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]], list[str]]:
    """A `__getattr__`, a `__dir__` and an `__all__` for `module`.

    `homes` maps each module of fastbfs to the names that are found in it, with blanks between them.
    A module that lists its own name is exported whole.
    """
    namespace = vars(sys.modules[module])
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def get(name: str) -> object:
        if name not in home_of:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home = load(f"fastbfs.{home_of[name]}")
        is_whole = home.__name__ == f"{module}.{name}"
        namespace[name] = home if is_whole else getattr(home, name)
        return namespace[name]

    return get, lambda: sorted(home_of), sorted(home_of)


def require(module: str, extra: str) -> ModuleType:
    """Import a module that only the named extra installs."""
    try:
        return load(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs the extra '{extra}' ({error}): run `pip install '.[{extra}]'` in the fastbfs source"
        ) from error
