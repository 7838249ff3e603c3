"""`score`: the verdicts on a table of proposed moves, a block of rows at a time."""

import contextlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core.errors import InputError, naming
from fastbfs.core.progress import Progress
from fastbfs.core.tabular import aligned
from fastbfs.formats.sources import opened
from fastbfs.formats.tables.rows import Block, values_of
from fastbfs.learning.records import Columns, as_cell, writer
from fastbfs.learning.replies import extract
from fastbfs.learning.samples import samples_of_each
from fastbfs.learning.scoring import Verdict, score_puzzles
from fastbfs.model.puzzles import Puzzles
from fastbfs.solving.reading import puzzles_in_block

RECORD = {
    "index": "int64",
    "verdict": "string",
    "answer": "int32",
    "length": "int32",
    "first_mistake": "int32",
    "moves": "string",
}
NAMES = [verdict.name.lower() for verdict in Verdict]
VerdictCounts = Counter[tuple[Any, str]]  # by group and verdict


class ScoreSettings(NamedTuple):
    puzzle_column: str
    moves_column: str
    extracts: bool
    starts_in_reasoning: bool
    by: str | None  # a column to group by, in place of the answer
    kept: Sequence[str]  # columns to copy to the records


def score_file(path: str | None, settings: ScoreSettings, records_path: str | None) -> VerdictCounts:
    counts: VerdictCounts = Counter()
    first = 0
    if taken := [name for name in settings.kept if name in RECORD]:
        raise InputError(f"the records have a column {taken[0]!r} of their own, so it cannot be kept")
    others = [*filter(None, [settings.by]), *settings.kept]
    with contextlib.ExitStack() as stack:
        types: dict[str, str | None] = {**RECORD, **dict.fromkeys(settings.kept)}
        write = None if records_path is None else stack.enter_context(writer(records_path, types))
        progress = stack.enter_context(Progress(None, " rows"))
        source = stack.enter_context(opened(path))
        for block in source.blocks([settings.puzzle_column, settings.moves_column, *others]):
            records, rows = _records_of(block, settings)
            records["index"] = [first + row for row in rows]
            copied = {name: block.taken(name, rows) for name in others}
            groups = map(as_cell, values_of(copied[settings.by])) if settings.by else records["answer"]
            counts.update(zip(groups, records["verdict"], strict=True))
            if write:
                write({name: records[name] if name in RECORD else copied[name] for name in types})
            first += rows[-1] + 1
            progress.advance(rows[-1] + 1)
        if not counts:
            raise InputError("there are no rows to score")
    return counts


def _records_of(block: Block, settings: ScoreSettings) -> tuple[Columns, list[int]]:
    """A record for each sample, and the row of each."""
    puzzles = puzzles_in_block(block, settings.puzzle_column)
    cells = block.values(settings.moves_column)
    if settings.extracts:
        with naming(block.file):
            texts = samples_of_each(cells, block.first_row)
        samples: list[Any] = [[extract(one, settings.starts_in_reasoning) for one in own] for own in texts]
    else:
        samples = [[cell] if type(cell) is str and cell.isascii() else _samples_in(cell) for cell in cells]
    moves = [sample for own in samples for sample in own]
    counts = list(map(len, samples))
    scores = score_puzzles(puzzles if len(moves) == len(cells) else _repeated(puzzles, counts), moves)
    verdicts, *numbers = (field.tolist() for field in scores)
    fields = [], [NAMES[verdict] for verdict in verdicts], *numbers, moves
    return dict(zip(RECORD, fields, strict=True)), np.repeat(np.arange(len(cells)), counts).tolist()


def _repeated(puzzles: Puzzles, counts: list[int]) -> Puzzles:
    """Each puzzle that many times, in its place."""
    owners = np.repeat(np.arange(len(counts)), counts)
    parts = []
    for places, batch in puzzles.parts():
        new_places = np.flatnonzero(np.isin(owners, places))
        parts.append((new_places, batch[places.searchsorted(owners[new_places])]))
    return Puzzles.placed(parts)


def _samples_in(cell: object) -> list[str | None]:
    """A list of single letters is one answer. Any value that is not text gets the verdict unreadable."""
    samples = [cell]
    if isinstance(cell, list):
        if all(isinstance(move, str) and len(move.strip()) == 1 for move in cell):
            samples = [",".join(cell)]
        elif not isinstance(cell[0], dict):  # a chat is one sample
            samples = cell
    return [None if sample is None else _as_text(sample) for sample in samples]


def _as_text(sample: object) -> str:
    """Text that can be written as UTF-8, whatever the cell held."""
    if isinstance(sample, bytes):
        return sample.decode(errors="replace")
    text = sample if isinstance(sample, str) else json.dumps(sample, default=repr)
    return text.encode(errors="replace").decode()


def by_group(counts: VerdictCounts) -> list[tuple[Any, list[int]]]:
    """The count of each verdict, for each group: numbers first, and in order."""
    found = {group for group, _ in counts}
    groups = sorted(found, key=lambda one: (0, one) if isinstance(one, int | float) else (1, str(one)))
    return [(group, [counts[group, name] for name in NAMES]) for group in groups]


def as_json(counts: VerdictCounts, by: str) -> str:
    def entry(row: Sequence[int]) -> dict[str, int]:
        return {"rows": sum(row), **dict(zip(NAMES, row, strict=True))}

    groups = by_group(counts)
    listed = [{"value": group, **entry(row)} for group, row in groups]
    return json.dumps({"by": by, "groups": listed, "all": entry(_totals(groups))}, indent=2) + "\n"


def as_table(counts: VerdictCounts, by: str) -> str:
    """The share of each verdict, for each group and for all."""
    groups = by_group(counts)
    names = (str(group) for group, _ in groups)
    labels = [name if name.isprintable() else ascii(name) for name in names]
    rows = [[by, "rows", *NAMES]]
    for label, row in zip([*labels, "all"], [*(row for _, row in groups), _totals(groups)], strict=True):
        rows.append([label, str(sum(row)), *(_share(count, sum(row)) for count in row)])
    return aligned(rows, [">7", ">9", *[">10"] * len(NAMES)])


def is_mostly_unreadable(counts: VerdictCounts) -> bool:
    return 2 * _totals(by_group(counts))[Verdict.UNREADABLE] > counts.total()


def _totals(groups: list[tuple[Any, list[int]]]) -> list[int]:
    return [sum(column) for column in zip(*(row for _, row in groups), strict=True)]


def _share(count: int, total: int) -> str:
    """A percentage. It is never rounded up to 100% or down to 0%."""
    share = count / total
    if 0 < count < total:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"
