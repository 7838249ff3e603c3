"""`score`: the verdicts on a file of proposed moves, a block of rows at a time."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.formats.sources import STANDARD_INPUT, naming
from fastbfs.model.verdicts import Verdict
from fastbfs.tools.score import tables
from fastbfs.tools.score.batches import one_from_each, score_batch

CHARACTERS_AT_ONCE = 2**22
RECORD = {
    "index": "int64",
    "verdict": "string",
    "answer": "int32",
    "length": "int32",
    "first_mistake": "int32",
    "moves": "string",
}
NAMES = [verdict.name.lower() for verdict in Verdict]
Counts = Counter[tuple[int, int]]  # by answer and verdict


def score_file(path: str | None, columns: Sequence[str], records_path: str | None) -> Counts:
    counts: Counts = Counter()
    with contextlib.ExitStack() as stack:
        write = None if records_path is None else stack.enter_context(tables.writer(records_path, RECORD))
        progress = stack.enter_context(Progress(None, " rows"))
        stack.enter_context(naming(path or STANDARD_INPUT))
        for indices, texts, moves in _blocks(tables.rows_in(path, columns)):
            scores = score_batch(one_from_each(texts, indices[0] + 1), moves)
            verdicts, answers, *numbers = (field.tolist() for field in scores)
            counts.update(zip(answers, verdicts, strict=True))
            if write:
                fields = list(indices), [NAMES[verdict] for verdict in verdicts], answers, *numbers, moves
                write(dict(zip(RECORD, fields, strict=True)))
            progress.advance(len(texts))
        if not counts:
            raise InputError("there are no rows to score")
    return counts


def as_table(counts: Counts) -> str:
    """The share of each verdict, for each answer and for all."""
    answers = sorted({answer for answer, _ in counts})
    table = np.array([[counts[answer, verdict] for verdict in Verdict] for answer in answers])
    lines = [f"{'answer':>7}{'rows':>11}" + "".join(f"{name:>12}" for name in NAMES)]
    for name, row in zip([*answers, "all"], [*table, table.sum(axis=0)], strict=True):
        lines.append(
            f"{name:>7}{row.sum():>11}" + "".join(f"{_share(count, row.sum()):>12}" for count in row)
        )
    return "\n".join([*lines, ""])


def _share(count: int, total: int) -> str:
    """Never rounded to all or to none."""
    share = count / total
    return f"{min(max(share, 0.001), 0.999) if 0 < count < total else share:.1%}"


def _blocks(rows: Iterator[Sequence[object]]) -> Iterator[tuple[range, list[str], list[str | None]]]:
    texts: list[str] = []
    moves: list[str | None] = []
    first = size = 0
    for puzzle, proposal in rows:
        if isinstance(puzzle, list) and all(isinstance(row, str) for row in puzzle):
            puzzle = "\n".join(puzzle)
        if not isinstance(puzzle, str):
            raise InputError(f"row {first + len(texts) + 1}: its puzzle is {str(puzzle)[:40]}, not text")
        texts.append(puzzle)
        moves.append(_as_text(proposal))
        size += len(puzzle) + len(moves[-1] or "")
        if size >= CHARACTERS_AT_ONCE:
            yield range(first, first := first + len(texts)), texts, moves
            texts, moves, size = [], [], 0
    if texts:
        yield range(first, first + len(texts)), texts, moves


def _as_text(proposal: object) -> str | None:
    """A list of moves is joined. Anything else that is not text becomes text that cannot be read as moves."""
    if isinstance(proposal, list) and all(isinstance(move, str) for move in proposal):
        proposal = ",".join(proposal)
    if proposal is None or isinstance(proposal, str):
        return proposal if not proposal or proposal.isascii() else proposal.encode(errors="replace").decode()
    return json.dumps(proposal, default=repr)
