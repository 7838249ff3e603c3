"""Solve two grid puzzles exactly, by the million: `fastbfs.tilt` and `fastbfs.walk`."""

from fastbfs.core.errors import InputError
from fastbfs.core.lazy import hand_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fastbfs import tilt, walk
    from fastbfs.tools.dataset import write_dataset
    from fastbfs.tools.verify.compare import verify

__version__ = "1.0.0"
__all__ = ["InputError", "tilt", "verify", "walk", "write_dataset"]

__getattr__, __dir__ = hand_on(
    __name__,
    {"tilt": "tilt", "walk": "walk", "tools.dataset": "write_dataset", "tools.verify.compare": "verify"},
)
