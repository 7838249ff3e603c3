"""What `tally` and `sweep` return, and the text, CSV and JSON of that."""

from __future__ import annotations

import functools
import json
import math
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastbfs.core.checks import move_limit
from fastbfs.core.files import PathLike
from fastbfs.core.lazy import require
from fastbfs.core.tabular import aligned, csv_line
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.batch import Batch, with_limit
from fastbfs.model.generating.request import Request
from fastbfs.model.puzzle import Puzzle
from fastbfs.solving.tally.found import Found
from fastbfs.solving.tally.settings import flags_of, spelled
from fastbfs.solving.tasks import make

COLUMN_TYPES = {"size": "string", "shape": "string", "walls": "float64", "answer": "int32"}  # or else int64


class Hardest(NamedTuple):
    """The largest answer first, and of equal ones the lowest index."""

    indices: Words
    answers: Ints
    puzzles: Batch[Puzzle]


class Tally(dict[int, int]):
    """How many puzzles have each answer, -1 first.

    `options` are those of `generate`, with the seed, and `walls_used` is the share of walls after rounding.
    `solvable` is a share, and `mean` is that of the solvable puzzles. Either is NaN if there are none.
    """

    def __init__(self, request: Request, limit: int | None, found: Found, hardest: int) -> None:
        super().__init__(sorted(found.counts.items()))
        self.puzzle = request.puzzle
        self.limit = limit
        self.walls_used = request.walls_used
        self.options = request.options() | {"seed": request.seed}
        self.count, self.solvable, _, _, self.mean, _ = found.summary()
        self._request = request
        self._found = found
        self._kept = hardest

    @functools.cached_property
    def hardest(self) -> Hardest:
        """The puzzles are made again from their indices."""
        indices, answers = self._found.ranked()
        kept = self._kept
        puzzles = with_limit(make(self._request, None, indices[:kept]), move_limit(self.limit))
        return Hardest(indices[:kept], answers[:kept], puzzles)

    def to_arrow(self) -> Any:
        """A pyarrow table with the columns `answer` and `count`."""
        return Sweep([self], []).to_arrow()

    def plot(self, path: PathLike | None = None) -> Any:
        """A matplotlib Figure of how many puzzles have each answer. `path` saves it: .png, .svg or .pdf."""
        return Sweep([self], []).plot(path)


class Sweep(Sequence[Tally]):
    """A tally for each setting. `swept` names the options that differ between them."""

    def __init__(self, tallies: list[Tally], swept: list[str]) -> None:
        self._tallies = tallies
        self.swept = swept

    def __len__(self) -> int:
        return len(self._tallies)

    def __getitem__(self, index: Any) -> Any:
        return self._tallies[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sweep) and self._rows() == other._rows()

    def __repr__(self) -> str:
        rows = [[*self.swept, "puzzles", "solvable", "95% interval", "mean", "largest"]]
        for one in self:
            total, share, least, most, mean, largest = one._found.summary()
            digits = min(max(len(str(total)) // 2 - 1, 1), 4)  # about as many as are certain
            interval = f"{least:.{digits}%} to {most:.{digits}%}"
            figures = f"{total}", f"{share:.{digits}%}", interval, f"{mean:.2f}", f"{largest}"
            shown = ["-" if "nan" in figure else figure for figure in figures]
            rows.append([*map(spelled, self._setting(one)), *shown])
        return aligned(rows).removesuffix("\n")

    def to_arrow(self) -> Any:
        """A pyarrow table with a row for each setting and answer: the swept options, `answer` and `count`."""
        pa = require("pyarrow", "datasets")
        names, *rows = self._rows()
        columns = [[row[at] for row in rows] for at in range(len(names))]
        return pa.table(columns, schema=pa.schema({name: COLUMN_TYPES.get(name, "int64") for name in names}))

    def plot(self, path: PathLike | None = None) -> Any:
        """A matplotlib Figure of the solvable share and the mean answer, against the first swept option.

        With a `path`, it is saved too: as .png, .svg or .pdf.
        """
        from fastbfs.drawing import charts
        from fastbfs.solving.tally import chart

        counted = [(one._request, one._found) for one in self]
        return charts.plot(lambda figure: chart.draw(figure, counted, self.swept, self[0].limit), path)

    def _setting(self, one: Tally) -> list[object]:
        return [dict(one.options)[name] for name in self.swept]

    def _rows(self) -> list[list[Any]]:
        rows: list[list[Any]] = [[*self.swept, "answer", "count"]]
        for one in self:
            setting = list(map(_as_cell, self._setting(one)))
            rows += ([*setting, answer, count] for answer, count in one.items())
        return rows


def _as_cell(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return spelled(value) if isinstance(value, tuple) else value


def as_text(sweep: Sweep) -> str:
    return f"{sweep}\n" if sweep.swept else "".join(f"{answer} {n}\n" for answer, n in sweep[0].items())


def as_csv(sweep: Sweep) -> str:
    return "".join(map(csv_line, sweep._rows()))


def as_json(sweep: Sweep) -> str:
    def described(one: Tally) -> dict[str, object]:
        indices, answers, puzzles = one.hardest
        return {
            "puzzle": one.puzzle,
            "seed": one._request.seed,
            "options": one._request.options(),
            "walls_used": one.walls_used,
            "limit": one.limit,
            "count": one.count,
            "counts": list(one.items()),
            "solvable": None if math.isnan(one.solvable) else one.solvable,
            "mean": None if math.isnan(one.mean) else one.mean,
            "hardest": [
                {"index": index, "answer": answer, "puzzle": str(puzzle)}
                for index, answer, puzzle in zip(indices.tolist(), answers.tolist(), puzzles, strict=True)
            ],
        }

    return "[\n" + ",\n".join(json.dumps(described(one)) for one in sweep) + "\n]\n"


def hardest_in_words(sweep: Sweep) -> str | None:
    """The hardest of all settings, with the command that makes it."""
    if not (counted := [one for one in sweep if one]):
        return None
    best = max(counted, key=max)
    index = best._found.indices[best._found.answers.argmax()]
    words = ["fastbfs", "generate", best.puzzle, "--seed", str(best._request.seed), "--start", str(index)]
    command = shlex.join(words + flags_of(best._request, ["start"]))
    return f"index {index}, with the answer {max(best)}: {command}"
