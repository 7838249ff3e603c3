"""A command's first run compiles little."""

import os

from support import output_of, python

from fastbfs import tilt


def test_a_first_solve_compiles_only_the_searches_that_it_runs(tmp_path):
    env = {**os.environ, "NUMBA_NUM_THREADS": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    shut_in = ["S" + "X" * 39, *["X" * 40] * 38, "X" * 39 + "H"]
    (tmp_path / "grids").write_text("\n".join(["40 40 9", *shut_in, ""]) * 20)
    assert output_of("solve", str(tmp_path / "grids"), env=env) == "-1\n" * 20
    program = (
        "from fastbfs.walk.search.chain import *; print(search_probe.is_cached(), search_tiles.is_cached())"
    )
    assert python(program, env=env) == "True False\n"


def test_a_brief_first_job_compiles_only_the_waves_and_prints_the_same(tmp_path):
    env, text = {"NUMBA_CACHE_DIR": str(tmp_path)}, tilt.generate(3000).to_text()
    words = ["solve", "--path", "--format", "csv"]
    assert output_of(*words, stdin=text, env=env) == output_of(*words, stdin=text)
    program = (
        "from fastbfs.tilt.search.routes import *; print(search_small.is_cached(), search_runs.is_cached())"
    )
    assert python(program, env=os.environ | env) == "True False\n"
