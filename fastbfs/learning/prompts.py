"""A puzzle as a prompt. Published results depend on these words and each puzzle's. Never change them."""

from collections.abc import Iterable
from typing import overload

from fastbfs.model.puzzle import Puzzle, named_extras, syntax_of
from fastbfs.problems import kind_of
from fastbfs.solving.reading import given_puzzles

HOW_TO_ANSWER = """\
Write each move as a letter: U is up (toward the first row), D is down, L is left and R is right. \
End your reply with the moves in order, without spaces, between <answer> and </answer>. \
If there is no solution, write -1 between those tags instead."""


@overload
def prompts(puzzles: Puzzle, *, spaced: bool = False) -> str: ...
@overload
def prompts(puzzles: Iterable[Puzzle], *, spaced: bool = False) -> list[str]: ...
def prompts(puzzles: Puzzle | Iterable[Puzzle], *, spaced: bool = False) -> str | list[str]:
    """The rules, the puzzle and how to answer, worded alike in every release. `spaced` parts the cells."""
    texts = [_prompt(puzzle, spaced) for puzzle in given_puzzles(puzzles)]
    return texts[0] if isinstance(puzzles, Puzzle) else texts


def _prompt(puzzle: Puzzle, spaced: bool) -> str:
    rows, cols = puzzle.size
    extras = "".join(f" {name} is {value}." for name, value in named_extras(puzzle).items())
    cells = "\n".join(" ".join(row) if spaced else row for row in puzzle.rows)
    size = f"The {syntax_of(puzzle).noun} is {rows} by {cols} (rows by columns).{extras}"
    return "\n\n".join([kind_of(puzzle).rules_in_words, size, cells, HOW_TO_ANSWER])
