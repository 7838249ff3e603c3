"""The quickest kernel to compile, for the tests of the cache."""

from fastbfs.jit.kernel import kernel
from fastbfs.model.generating.rng import draw


@kernel
def drawn() -> int:
    return draw(1, 2)
