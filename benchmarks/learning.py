"""What the functions for learning cost beside `solve`, and the environments beside Gymnasium's CartPole.

.venv/bin/python benchmarks/learning.py
"""

import functools
import random

import gymnasium
import numpy as np
from markdown_table import table

import fastbfs.envs  # noqa: F401
from fastbfs import tilt, walk
from fastbfs.core.progress import timed
from fastbfs.racing.timing import race, rounded

BATCHES = {
    "tilt 10x10": (tilt, 100_000, (10, 10)),
    "tilt 16x16": (tilt, 10_000, (16, 16)),
    "walk 10x10": (walk, 50_000, (10, 10)),
    "walk 100x100": (walk, 1000, (100, 100)),
}
ENVIRONMENTS = [
    ("fastbfs/Tilt-v0", {}),
    ("fastbfs/Tilt-v0", {"split": "train"}),
    ("fastbfs/Tilt-v0", {"answer": "1..10", "split": "train"}),
    ("fastbfs/Walk-v0", {}),
]
ENVS, STEPS = 4096, 400


def spoiled(paths):
    """Each solution with one move changed, which is the most work to score."""
    rng = random.Random(0)
    places = ((path or "U", rng.randrange(len(path or "U"))) for path in paths)
    return [path[:at] + rng.choice("UDLR".replace(path[at], "")) + path[at + 1 :] for path, at in places]


def costs(kind, count, size):
    batch, unlimited = kind.generate(count, size=size), {"limit": None} if kind is tilt else {}
    make = functools.partial(kind.generate, count, size=size, threads=1)
    jobs = {
        "`solve`": functools.partial(kind.solve, batch, threads=1, **unlimited),
        "`fingerprints`": functools.partial(kind.fingerprints, batch, threads=1),
        "`move_costs`": functools.partial(kind.move_costs, batch, threads=1),
        "`score`": functools.partial(kind.score, batch, spoiled(kind.paths(batch, **unlimited)), threads=1),
        "`difficulty`": functools.partial(kind.difficulty, batch, threads=1),
        "`to_planes`": functools.partial(batch.to_planes, batch.to_planes()),
        "`render`, 2 pixels a cell": functools.partial(kind.render, batch, cell=2, threads=1),
        "`generate`": make,
        "with `exact_walls`": functools.partial(make, exact_walls=True),
        'with `split="train"`': functools.partial(make, split="train"),
        'with `split="test"`': functools.partial(make, split="test"),
    }
    solving, *others = (
        one.median for one in race(*(lambda job=job: timed(job)[1] for job in jobs.values()), rounds=7)
    )
    return dict(
        zip(
            jobs,
            [f"{rounded(solving / count * 1e9)} ns", *(f"{time / solving:.2f}x" for time in others)],
            strict=True,
        )
    )


def cost_table():
    columns = [costs(*batch) for batch in BATCHES.values()]
    return table(
        ["Time, as a multiple of `solve`", *BATCHES],
        [[name, *(one[name] for one in columns)] for name in columns[0]],
        1,
    )


def stepping(name, options):
    envs = gymnasium.make_vec(name, num_envs=ENVS, vectorization_mode="vector_entry_point", **options)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(STEPS, ENVS))

    def play():
        for row in actions:
            envs.step(row)

    return lambda: timed(play)[1]


def environment_table():
    entries = [("CartPole-v1", {}), *ENVIRONMENTS]
    times = [one.median for one in race(*(stepping(*entry) for entry in entries))]
    rows = [
        [
            f"`{name}`",
            ", ".join(f'`{key}="{value}"`' for key, value in options.items()),
            rounded(ENVS * STEPS / time),
            f"{times[0] / time:.2f}x",
        ]
        for (name, options), time in zip(entries, times, strict=True)
    ]
    return table(["Environment", "Options", "Steps per second", "Speed beside CartPole"], rows)


if __name__ == "__main__":
    print(cost_table(), environment_table(), sep="\n")
