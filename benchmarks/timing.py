"""Timing, and writing the results as tables."""

import time

import numpy as np

ROUNDS = 5


def timed(work, *args, **options):
    began = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - began


def race(*timers, rounds=ROUNDS):
    """The best time of each, from alternating rounds."""
    return np.min([[timer() for timer in timers] for _ in range(rounds)], axis=0)


def rounded(number):
    return f"{float(f'{number:.3g}'):,g}" if number < 1000 else f"{float(f'{number:.3g}'):,.0f}"


def table(heading, rows, text_columns=2):
    lines = [heading, ["---"] * text_columns + ["---:"] * (len(heading) - text_columns), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
