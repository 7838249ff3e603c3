"""Imports run one way."""

import ast

import pytest
from support import ROOT, python

PACKAGE = ROOT / "fastbfs"
RANKS = {"core": 0, "tilt": 1, "walk": 1, "problems": 2, "tools": 3, "cli": 4}


@pytest.mark.parametrize("layer", RANKS)
def test_a_layer_imports_only_those_below(layer):
    sources = [*PACKAGE.glob(f"{layer}/*.py"), *PACKAGE.glob(f"{layer}.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source.read_text()))]
    names = {
        f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    used = {name.split(".")[1] for name in names if name.startswith("fastbfs.")}
    assert "core" in used
    assert all(RANKS[other] < RANKS[layer] for other in used - {layer})


def test_the_references_import_neither_numpy_nor_numba():
    imports = "import sys, fastbfs.tilt.reference, fastbfs.walk.reference"
    assert python(imports + "; print({'numpy', 'numba'} & set(sys.modules))") == "set()\n"
