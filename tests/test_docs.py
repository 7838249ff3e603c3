"""The manual's examples: `console` blocks run in a shell, and then `pycon` blocks as doctests."""

import ast
import doctest
import inspect
import os
import pkgutil
import re
import shlex
import subprocess
import sys

import pytest
from support import FASTBFS, ROOT, cli, output_of, python

import fastbfs
from fastbfs import tilt, walk
from fastbfs.cli.main import COMMANDS
from fastbfs.racing.race import Race

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:console|pycon)")], ids=lambda page: page.name
)
def test_examples_print_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        script = f'fastbfs() {{ {shlex.join(FASTBFS)} "$@"; }}; exec 2>&1; {command}'
        done = subprocess.run(
            ["sh", "-c", script],
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "COLUMNS": "80"},
            timeout=300,
        )
        assert done.stdout == shown, command
    examples = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert not doctest.DocTestRunner().run(examples).failed


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)]+)", page.read_text())]
    assert links
    for page, link in links:
        file, _, section = link.partition("#")
        text = (page.parent / (file or page.name)).read_text(errors="replace")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert not section or section in [heading.lower().replace(" ", "-") for heading in headings], link


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_manual(command):
    usage = output_of(command, "--help").partition("\n\n")[0]
    sections = (ROOT / "docs" / "cli.md").read_text().split("\n## ")[1:]
    by_command = {name: section for section in sections for name in section.partition("\n")[0].split()}
    own = by_command[command]
    if "the generator's options" in own:
        own += by_command["generate"]
    assert set(re.findall(r"--[\w-]+", usage)) - set(re.findall(r"--[\w-]+", own)) == set()


def test_the_records_stand():
    page = ROOT / "docs" / "records.md"
    table = re.findall(r"^\| (\d+)\D\d+ \| (\d+) \| (proven|best found)", page.read_text(), re.MULTILINE)
    boards = tilt.parse(blocks(page, "text")[0])
    assert [int(side) for side, _, _ in table] == [board.size[0] for board in boards] == list(range(4, 11))
    for (side, tilts, standing), board in zip(table, boards, strict=True):
        assert tilt.reference.solve(board, limit=None) == tilt.solve(board, limit=None) == int(tilts)
        if standing == "proven" and int(side) < 7:
            assert max(tilt.census(board.size).counts) == int(tilts)


def test_the_newcomers_solver_has_the_bug_that_its_page_says():
    program = blocks(ROOT / "docs" / "your-solver.md", "python")[1]
    words = ["stress", "--problem", 13460, "--batch", "-n", 1000, "--seed", 1, "--", sys.executable, "-Sc"]
    done = cli(*words, program)
    assert (done.returncode, "further cases" in done.stdout) == (1, True)
    output_of(*words, program.replace("range(1, 10)", "range(1, 11)"))


def test_the_numba_solver_is_right_and_gets_a_time():
    (program,) = (one for one in blocks(ROOT / "docs" / "your-solver.md", "python") if "njit" in one)
    assert re.search(r"mine +[0-9,]+ +[0-9,]+ ", python(program))


def signatures_in_the_manual():
    """Each call that a table or a sentence of api.md shows, with the functions that it stands for."""
    text = re.sub(r"```.*?```", "", (ROOT / "docs" / "api.md").read_text(), flags=re.DOTALL)
    boards, grids = tilt.generate(1), walk.generate(1)
    owners = {"The reference": [tilt.reference, walk.reference], "Puzzles and batches": [boards, grids]}
    owners["Large batches"] = [fastbfs.tally("tilt", 1), fastbfs.sweep("tilt", 1, over={})]
    owners["Checking and timing a solver"] = [Race([]), fastbfs.verify(boards)]
    for section in text.split("\n## ")[1:]:
        heading = section.partition("\n")[0]
        for name, arguments in re.findall(r"`\.?([\w.]+)\(([^`()]*)\)`", section):
            if "." in name:
                found = [pkgutil.resolve_name(f"fastbfs:{name.removeprefix('fastbfs.')}")]
            else:
                homes = [*owners.get(heading, []), *([] if heading == "The reference" else [tilt, walk])]
                found = [getattr(home, name) for home in homes if hasattr(home, name)]
            if name not in ("str", "exit"):
                yield pytest.param(arguments, found, id=f"{name}({arguments})")


@pytest.mark.parametrize(("arguments", "functions"), list(signatures_in_the_manual()))
def test_a_signature_in_the_manual_is_that_of_the_code(arguments, functions):
    """What it shows with no value must be taken by position, and each value must be the default."""
    shown = ast.parse(f"def f({arguments.removesuffix(', ...')}): pass").body[0].args
    names = [argument.arg for argument in [*shown.args, *shown.kwonlyargs]]
    values = dict(zip(reversed(names), reversed([*shown.defaults, *shown.kw_defaults]), strict=False))
    by_position = [name for name in names if name not in values]
    assert functions
    for function in functions:
        signature = inspect.signature(function)
        signature.bind_partial(*by_position, **values)
        assert by_position[:1] != ["puzzles"] or "puzzles" in signature.parameters
        for name, value in values.items():
            assert value is None or signature.parameters[name].default == ast.literal_eval(value), name
        if not arguments.endswith("...") and function is not walk.from_array:
            signature.bind(*by_position, **values)
