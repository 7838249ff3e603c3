"""Naming the mistake behind a wrong answer, where the match cannot be luck; or else what is known."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fastbfs.model.puzzle import Puzzle, area, limit_for
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import YES_NO, Problem
from fastbfs.solving.engines import CPU

LARGEST_CASE = 1000  # cells: each mistake is searched for in Python
FEWEST_CASES, FEWEST_WRONG, MOST_NAMES = 20, 3, 2
CHANCE = 0.02  # what all wrong cases share is told only if luck would give it less often than this

# Mistakes for any puzzle: what is said in place of the right answer.
SLIPS: dict[str, Callable[[int], int]] = {
    "counts one move too many": lambda answer: answer + 1 if answer > 0 else answer,
    "counts one move too few": lambda answer: answer - 1 if answer > 0 else answer,
    "says 0 where there is no solution": lambda answer: max(answer, 0),
}


class Case(NamedTuple):
    puzzle: Puzzle
    answer: int  # the true number of moves
    claim: int


def diagnose(problem: Problem, claimed: Iterable[tuple[Puzzle, int | None]]) -> str | None:
    """`claimed` has the failure and then further cases, each with its number, or None for a right one."""

    def as_printed(answer: int) -> int:
        return int(answer >= 0) if problem.output == YES_NO else answer

    cases = []
    for puzzle, claim in claimed:
        ((answer, _),) = CPU.solutions(Puzzles([puzzle]), problem.limit, False)
        cases.append(Case(puzzle, answer, as_printed(answer) if claim is None else claim))
    wrong = [case for case in cases if case.claim != as_printed(case.answer)]
    if len(wrong) < 2 or len(cases) <= FEWEST_CASES:
        return None
    names = {
        name
        for name, slip in SLIPS.items()
        if all(as_printed(slip(one.answer)) == one.claim for one in cases)
    }
    limit = limit_for(cases[0].puzzle, problem.limit)
    telling = [case for case in dict.fromkeys(wrong + cases) if area(case.puzzle) <= LARGEST_CASE]
    if len(telling) > FEWEST_CASES:
        for name, solve in problem.kind.judging.mistaken_solvers(limit):
            if name not in names and all(as_printed(solve(case.puzzle)) == case.claim for case in telling):
                names.add(name)
    has_two_telling_failures = wrong[1] in telling
    if 0 < len(names) <= MOST_NAMES and has_two_telling_failures:
        mistake = ", or that ".join(sorted(names))
        further = len(telling) - 1
        return f"on this and {further} further cases, its output is what a program prints that {mistake}"
    ways = Counter(_way(case, problem.output == YES_NO) for case in wrong)
    known = ", ".join(f"{way} on {count}" for way, count in ways.most_common())
    shared = "".join(f"; all of those {trait}" for trait in _shared_traits(wrong, cases))
    return f"no known mistake fits. It is wrong on {len(wrong)} of {len(cases)} cases: {known}{shared}"


def _way(case: Case, is_yes_or_no: bool) -> str:
    if case.answer < 0:
        return "a win where there is none"
    if case.claim == (0 if is_yes_or_no else -1):
        return "no win where there is one"
    return "too high" if case.claim > case.answer else "too low"


def _shared_traits(wrong: list[Case], cases: list[Case]) -> Iterator[str]:
    """The rarest trait that all wrong cases have, unless so many others have it that this may be luck."""
    answer = min(case.answer for case in wrong)
    cells = min(area(case.puzzle) for case in wrong)
    traits: dict[str, Callable[[Case], bool]] = {
        "have no solution": lambda case: case.answer < 0,
        f"need {answer} moves or more": lambda case: case.answer >= answer > 1,
        f"have {cells} cells or more": lambda case: area(case.puzzle) >= cells,
        "have more rows than columns": lambda case: case.puzzle.size[0] > case.puzzle.size[1],
        "have more columns than rows": lambda case: case.puzzle.size[0] < case.puzzle.size[1],
        "are not square": lambda case: case.puzzle.size[0] != case.puzzle.size[1],
    }
    shares = {name: sum(map(has, cases)) / len(cases) for name, has in traits.items() if all(map(has, wrong))}
    rarest = min(shares, key=shares.__getitem__)
    if len(wrong) >= FEWEST_WRONG and shares[rarest] ** (len(wrong) - 1) < CHANCE:
        yield rarest
