"""Checking a tally's own way to answer random puzzles: it takes short cuts, and never makes most of them."""

import numpy as np

from fastbfs.checking.verify.stored_answers import Disagreement
from fastbfs.core.checks import NO_LIMIT
from fastbfs.model.generating.options import UNSOLVABLE, Answers
from fastbfs.model.generating.request import Request
from fastbfs.problems import KINDS
from fastbfs.solving.engines import CPU
from fastbfs.solving.tally.settings import flags_of
from fastbfs.solving.tasks import make

EVERY_ANSWER = Answers((range(UNSOLVABLE, NO_LIMIT),))


def check_tally(request: Request, limit: int) -> None:
    """Raise unless the tally gives each puzzle the answer that it gets when it is made and then solved.

    The reference would be too slow for so many, so it is asked only where the two differ.
    """
    engine = CPU
    puzzles = make(request)
    tallied = np.concatenate([sifted.answers for sifted in engine.sift(request, limit, EVERY_ANSWER)])
    solved = engine.answers(puzzles, limit, 1)
    for place in np.flatnonzero(tallied != solved)[:1].tolist():
        moves = KINDS[request.puzzle].reference_path(puzzles[place], limit)
        right = -1 if moves is None else len(moves)
        culprit, claim = ("tally", tallied[place]) if tallied[place] != right else ("routed", solved[place])
        where = " ".join(["tally", request.puzzle, "--seed", str(request.seed), *flags_of(request, [])])
        fault = f"the reference says {right}, the kernels {claim} (wrong searches: {culprit})"
        raise Disagreement(where, request.indices[place], fault, puzzles[place], limit)
