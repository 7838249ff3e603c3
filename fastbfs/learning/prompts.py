"""A puzzle as a prompt. Published results depend on these words and each puzzle's. Never change them."""

from fastbfs.model.puzzle import Puzzle, named_extras, syntax_of

HOW_TO_ANSWER = """\
Write each move as a letter: U is up (toward the first row), D is down, L is left and R is right. \
End your reply with the moves in order, without spaces, between <answer> and </answer>. \
If there is no solution, write -1 between those tags instead."""


def prompt(rules: str, puzzle: Puzzle, spaced: bool) -> str:
    syntax, (rows, cols) = syntax_of(puzzle), puzzle.size
    extras = "".join(f" {name} is {value}." for name, value in named_extras(puzzle).items())
    cells = "\n".join(" ".join(row) if spaced else row for row in puzzle.rows)
    size = f"The {syntax.noun} is {rows} by {cols} (rows by columns).{extras}"
    return "\n\n".join([rules, size, cells, HOW_TO_ANSWER])
