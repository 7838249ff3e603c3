"""`tally`: counting the answers of many generated puzzles."""

from fastbfs.core.lazy import lazy_exports

__getattr__ = lazy_exports(__name__, {"counting": "batches tally"})[0]  # pickles look for these here
