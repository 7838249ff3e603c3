"""Solve two grid puzzles exactly, by the million: `fastbfs.tilt` and `fastbfs.walk`."""

import os
import sys
from typing import TYPE_CHECKING

from fastbfs import problems  # noqa: F401 (defines every puzzle, so that each one's reader knows the others)
from fastbfs.core.lazy import lazy_exports, load
from fastbfs.core.version import VERSION

if TYPE_CHECKING:
    from fastbfs import tilt as tilt, walk as walk
    from fastbfs.checking.stress.session import stress as stress
    from fastbfs.checking.verify.api import verify as verify
    from fastbfs.core.errors import InputError as InputError
    from fastbfs.learning.rewards import reward as reward
    from fastbfs.learning.scoring import Verdict as Verdict
    from fastbfs.racing.race import bench as bench
    from fastbfs.racing.workloads import workload as workload
    from fastbfs.solving.dataset import write_dataset as write_dataset
    from fastbfs.solving.tally.counting import batches as batches, sweep as sweep, tally as tally

__getattr__, __dir__, __all__ = lazy_exports(
    __name__,
    {
        "core.errors": "InputError",
        "learning.scoring": "Verdict",
        "tilt": "tilt",
        "walk": "walk",
        "racing.race": "bench",
        "racing.workloads": "workload",
        "checking.stress.session": "stress",
        "solving.dataset": "write_dataset",
        "learning.rewards": "reward",
        "solving.tally.counting": "batches sweep tally",
        "checking.verify.api": "verify",
    },
)

__version__ = VERSION

# A program may fork from now on, and loading the pool of threads makes that safe. It would add a fifth to the
# time of our own command, which forks only after it has loaded the pool anyway.
if os.path.basename(sys.argv[0] if sys.argv else "") not in ("fastbfs", "fastbfs.exe"):
    load("fastbfs.core.threads")
