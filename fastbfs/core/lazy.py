"""Importing on use, which keeps numpy off the way of `--help` and of one small board."""

from __future__ import annotations

import sys

from fastbfs.core.errors import MissingExtraError

TYPE_CHECKING = False  # importing typing would add a fifth to the time for one board
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def load(module: str) -> Any:
    __import__(module)
    return sys.modules[module]


def hand_on(module: str, homes: dict[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A `__getattr__` and a `__dir__` for `module`.

    `homes` maps a module of the same package to the names found in it, with blanks between them.
    A module that lists its own name is handed on whole.
    """
    namespace = vars(sys.modules[module])
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def get(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home = load(f"{namespace['__package__']}.{home_of[name]}")
        namespace[name] = home if name == home_of[name] else getattr(home, name)
        return namespace[name]

    return get, lambda: sorted({*namespace.get("__all__", ()), *home_of})


def require(module: str, extra: str) -> Any:
    """Import a module that only the named extra installs."""
    try:
        return load(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs the extra '{extra}' ({error}): run `pip install '.[{extra}]'` in the fastbfs source"
        ) from error
