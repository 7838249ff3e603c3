"""Imports run one way, and every module is where a newcomer would look."""

import ast
import graphlib
import importlib
import re
from collections import defaultdict

import pytest
from support import ROOT, python

from fastbfs.jit import sources

LAYERS = [
    "core",
    "jit",
    "model",
    "formats",
    "drawing",
    "tilt walk",
    "problems",
    "solving",
    "learning",
    "checking",
    "racing",
    "envs",
    "cli",
]
FACES = "fastbfs", "fastbfs.tilt", "fastbfs.walk"  # they only export, and on first use
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "fastbfs").rglob("*.py")
}


def imports_of(module):
    """The package's modules that it imports anywhere: in functions and for type checking too."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            children = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {child if child in FILES else node.module for child in children}
    return found & FILES.keys()


IMPORTS = {module: set() if module in FACES else imports_of(module) for module in FILES}


def layer_of(module):
    return [*module.split("."), None][1]


@pytest.mark.parametrize("layer", sorted({*map(layer_of, FILES)} - {None, "__main__"}))
def test_a_layer_imports_only_those_below(layer):
    used = {layer_of(other) for module in FILES if layer_of(module) == layer for other in IMPORTS[module]}
    assert used
    assert [other for other in used - {layer, None} if RANKS[other] >= RANKS[layer]] == []


def test_no_imports_run_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(FILES)


@pytest.mark.parametrize("name", FACES)
def test_public_names_are_what_type_checkers_see_and_no_module_hides_one(name):
    package = importlib.import_module(name)
    branches = (node for node in ast.parse(FILES[name].read_text()).body if isinstance(node, ast.If))
    (guarded,) = (node for node in branches if ast.unparse(node.test) == "TYPE_CHECKING")
    assert sorted(alias.asname for node in guarded.body for alias in node.names) == package.__all__
    functions = [public for public in package.__all__ if callable(getattr(package, public))]
    assert [public for public in functions if f"{name}.{public}" in FILES] == []


def test_the_cache_finds_every_import_that_python_does():
    for module, imported in IMPORTS.items():
        assert imported <= sources.modules_behind(module, sources.read_once), module


def test_only_the_model_reaches_inside_puzzles_and_batches():
    for module, path in FILES.items():
        reached = {
            node.attr for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Attribute)
        }
        assert layer_of(module) == "model" or not reached & {"_inner", "_inner_type", "_syntax"}, module


def test_the_references_import_neither_numpy_nor_numba():
    imports = "import sys, fastbfs.tilt.reference, fastbfs.walk.reference"
    assert python(imports + "; print({'numpy', 'numba'} & set(sys.modules))") == "set()\n"


def modules_after(program):
    return set(python(f"{program}\nimport sys; print(*sys.modules)").splitlines()[-1].split())


def test_large_batches_import_nothing_of_the_other_uses(tmp_path):
    file = str(tmp_path / "puzzles")
    loaded = modules_after(f"""
import fastbfs
from fastbfs.cli.main import main
for name in ("tilt", "walk"):
    kind = getattr(fastbfs, name)
    puzzles = kind.parse(kind.generate(500, size=(9, 9)).to_text())
    kind.solve(puzzles), kind.paths(puzzles), kind.solve(puzzles[0])
    fastbfs.tally(name, 500, hardest=1).hardest, list(fastbfs.batches(name, 500))
    assert main(["generate", name, "-n", "500", "--seed", "1", "-o", {file!r}]) == 0
    assert main(["solve", {file!r}, "--path", "-o", {file!r}]) == main(["tally", name, "-n", "500"]) == 0
""")
    others = {"checking", "racing", "learning", "drawing", "envs", "gpu"}
    assert "fastbfs.solving.stream" in loaded
    assert [name for name in loaded & FILES.keys() if others & set(name.split("."))] == []


def test_the_judge_replays_moves_without_the_parser_of_replies():
    loaded = modules_after("import fastbfs; assert not fastbfs.stress(lambda board: 'UL', problem=15644)")
    assert "fastbfs.learning.scoring" in loaded
    assert not loaded & {"fastbfs.learning.replies", "fastbfs.learning.samples"}


def test_the_manual_has_the_same_layers():
    table = (ROOT / "docs" / "architecture.md").read_text().split("## Layers")[1].split("\n\n")[2]
    rows = [" ".join(re.findall(r"`(\w+)", row.split("|")[1])) for row in table.splitlines()[2:]]
    assert rows[::-1] == LAYERS


def test_the_files_that_the_manual_names_exist():
    named = re.findall(r"`([\w/]+\.(?:py|c))`", "".join(page.read_text() for page in ROOT.glob("docs/*.md")))
    present = [
        path.as_posix() for top in ("fastbfs", "tests", "benchmarks") for path in (ROOT / top).rglob("*")
    ]
    of_the_reader = {"mine.py", "test_mine.py"}
    assert [
        name for name in set(named) - of_the_reader if not any(one.endswith(f"/{name}") for one in present)
    ] == []


def test_no_two_classes_share_a_name_but_the_twins_of_tilt_and_walk():
    homes = defaultdict(list)
    for module, path in FILES.items():
        for name in re.findall(r"^class ([A-Z]\w*)", path.read_text(), re.MULTILINE):
            homes[name].append(layer_of(module))
    assert {
        name for name, layers in homes.items() if len(layers) > 1 and sorted(layers) != ["tilt", "walk"]
    } == set()
