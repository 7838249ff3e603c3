"""A call of every public function, by name. Each takes a number of threads."""

import functools
import tempfile

import numpy as np

import fastbfs
from fastbfs import tilt, walk


def calls_of(kind, name, many):
    few = kind.concatenate([many[:40], kind.generate(6, size=(12, 40))])
    singles, moves, text = list(many[:1500]), list(kind.paths(few)), many[:2000].to_text()

    extras = {"k": 16} if kind is walk else {}

    def in_a_folder(threads):
        with tempfile.TemporaryDirectory() as folder:
            fastbfs.write_dataset(folder, name, 90, size=(9, 9), shard_size=30, threads=threads)
            return kind.read(folder)

    def in_batches(threads):
        pieces = fastbfs.batches(name, 900, size=(9, 9), threads=threads)
        return [pair for piece in pieces for pair in zip(*piece, strict=True)]

    return {
        f"{name}.solve": lambda threads: kind.solve(many, threads=threads),
        f"{name}.solve one at a time": lambda _: list(map(kind.solve, singles)),
        f"{name}.paths": lambda threads: kind.paths(many[:9000], threads=threads),
        f"{name}.paths one at a time": lambda _: list(map(kind.paths, [*singles[:300], *few])),
        f"{name}.parse": lambda _: kind.parse(text + text.lower() + "// \u00e9\n"),
        f"{name}.parse of UTF-16": lambda _: kind.parse(few.to_text().encode("utf-16")),
        f"{name}.from_array": lambda _: kind.from_array(many[:2000].to_array(), **extras),
        f"{name}.from_planes": lambda _: [kind.from_planes(many[:2000].to_planes()), few[0].to_array()],
        f"fastbfs.sweep of {name}": lambda threads: fastbfs.sweep(
            name, 99, over={"size": "5..6"}, threads=threads
        ),
        f"{name}.concatenate": lambda _: kind.concatenate([few, few[0], few]),
        f"{name}.generate": lambda threads: kind.generate(
            99, size=(8, 8), answer="2..9", split="test", threads=threads
        ),
        f"{name}.distances": lambda _: [kind.distances(one) for one in (*few[:9], few[-1])],
        f"{name}.fingerprints": lambda threads: [
            kind.fingerprints(one, threads=threads) for one in (few, few[0])
        ],
        f"{name}.move_costs": lambda threads: [
            kind.move_costs(one, threads=threads) for one in (few, few[0])
        ],
        f"{name}.score": lambda threads: [kind.score(few, moves, threads=threads), kind.score(few[0], "U")],
        f"{name}.score of replies": lambda _: kind.score(
            few, [f"Answer: {one}" for one in moves], extract=True
        ),
        f"{name}.difficulty": lambda threads: [
            kind.difficulty(one, threads=threads) for one in (few, few[0])
        ],
        f"{name}.prompts": lambda _: kind.prompts(few),
        f"{name}.parse of a column": lambda _: kind.parse([str(one) for one in few], strict=True),
        f"fastbfs.reward of {name}": lambda _: fastbfs.reward(moves, [str(one) for one in few]),
        f"fastbfs.batches of {name}": in_batches,
        f"{name}.render": lambda threads: [kind.render(one, threads=threads) for one in (few[:9], few[0])],
        f"{name}.reference": lambda _: [
            kind.reference.solve(few[0]),
            few[0]._repr_svg_(),
            few[:9].to_planes(),
        ],
        f"{name}.read and fastbfs.write_dataset": in_a_folder,
        f"fastbfs.tally of {name}": lambda threads: fastbfs.tally(name, 3000, size=(9, 9), threads=threads),
        f"fastbfs.verify of {name}": lambda _: fastbfs.verify(few[:9]).ok,
    }


BOARDS = tilt.generate(60_000, seed=1)
CALLS = calls_of(tilt, "tilt", BOARDS) | calls_of(walk, "walk", walk.generate(9000, size=(20, 20), seed=1))
CALLS["tilt.step"] = lambda _: [tilt.step(BOARDS[:999], "U"), tilt.step(BOARDS[0], "L")]
CALLS["fastbfs.stress"] = lambda _: fastbfs.stress(tilt.solve, seconds=0).ok
CALLS["fastbfs.workload"] = lambda _: fastbfs.workload("largest").answers
CALLS["fastbfs.bench"] = lambda _: list(fastbfs.bench("small", seconds=0.001).per_second)
CALLS["tilt.census"] = lambda _: tilt.census((5, 5))


def unused_names():
    modules = {"fastbfs": fastbfs, "tilt": tilt, "walk": walk}
    public = [f"{prefix}.{name}" for prefix, one in modules.items() for name in one.__all__ if name.islower()]
    return sorted(set(public) - set(" ".join(CALLS).split()) - {"fastbfs.tilt", "fastbfs.walk"})


@functools.singledispatch
def as_plain_data(result):
    return result


as_plain_data.register(np.ndarray, lambda array: (array.shape, array.tobytes()))
as_plain_data.register(list | tuple, lambda items: list(map(as_plain_data, items)))
