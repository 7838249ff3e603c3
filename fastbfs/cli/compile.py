"""Compile every kernel now, on all cores, so that no later run has to wait. The result works only for this
CPU model, this user, and these versions of fastbfs, numba and Python. NUMBA_CACHE_DIR says where it is kept.

examples:
  fastbfs compile
  NUMBA_CACHE_DIR=/opt/kernels fastbfs compile
"""

from argparse import Namespace

from fastbfs.cli import arguments


def configure(parser: arguments.Parser) -> None:
    """It has no flags."""


def run(args: Namespace) -> int:
    from fastbfs.jit import cache
    from fastbfs.solving.compile import compile_all

    arguments.report(f"{compile_all()} kernels are ready in {cache.folder()}\n")
    return 0
