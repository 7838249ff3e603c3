"""Judging what someone else's program printed. Moves are replayed, not compared."""

import re
from collections.abc import Iterator

from fastbfs.core.checks import NO_LIMIT
from fastbfs.formats.encodings import as_utf8
from fastbfs.model.puzzle import Puzzle, limit_for
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import WITH_MOVES, YES_NO, Problem, kind_of
from fastbfs.solving.engines import shortest

LONGEST_OUTPUT = 2**20
NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
LETTERS = re.compile(r"[UDLR]+")


class WrongAnswer(Exception):
    """The output can be read, and is wrong. `claim` is its number, if that is what is wrong."""

    def __init__(self, fault: str, claim: int | None = None) -> None:
        super().__init__(fault)
        self.claim = claim


class Unreadable(WrongAnswer):
    """The output is not in the problem's format. `word` is what stands in place of a number."""

    def __init__(self, fault: str, word: str | None = None) -> None:
        super().__init__(fault)
        self.word = word


def judge(problem: Problem, puzzle: Puzzle, answer: int, output: bytes) -> None:
    """Raise WrongAnswer unless `output` is right for a puzzle whose true answer is `answer`."""
    words = words_in(b"".join(as_utf8([output])))
    claim, moves = read_claim(problem, words)
    if (extra := next(words, None)) is not None:
        raise left_over(extra)
    judge_claim(problem, puzzle, answer, claim, moves)


def words_in(output: bytes) -> Iterator[str]:
    """As a judge splits them: at ASCII blanks, and with no look-alike made plain."""
    return (word.decode(errors="replace") for word in output.split())


def left_over(word: str | None) -> Unreadable:
    return Unreadable(f"{_quoted(word) if word else 'more'} follows the answer")


def read_claim(problem: Problem, words: Iterator[str]) -> tuple[int, str | None]:
    """The next puzzle's number, and its moves where the problem asks for them."""
    word = next(words, None)
    if word is None or not NUMBER.fullmatch(word):
        raise Unreadable(f"expected a number, found {_quoted(word)}", word)
    if problem.output != WITH_MOVES or int(word) <= 0:
        return int(word), None
    moves = next(words, None)
    if moves is None or not LETTERS.fullmatch(moves):
        raise Unreadable(f"expected moves of U, D, L and R, found {_quoted(moves)}")
    return int(word), moves


def judge_claim(problem: Problem, puzzle: Puzzle, answer: int, claim: int, moves: str | None) -> None:
    expected = int(answer >= 0) if problem.output == YES_NO else answer
    if claim != expected:
        raise WrongAnswer(_with_its_slip(f"expected {expected}, got {claim}", puzzle, moves), claim)
    if moves is not None:
        judge_moves(puzzle, answer, moves)


def judge_moves(puzzle: Puzzle, answer: int, moves: str) -> None:
    if len(moves) != answer:
        fault = f"expected {answer} moves, got {len(moves)}"
    elif kind_of(puzzle).is_solution(puzzle, moves):
        return
    else:
        fault = f"the moves {_quoted(moves)} do not solve it"
    raise WrongAnswer(_with_its_slip(fault, puzzle, moves))


def _with_its_slip(fault: str, puzzle: Puzzle, moves: str | None) -> str:
    if moves and LETTERS.fullmatch(moves):
        _, slip = where_wrong(puzzle, moves)
        if slip:
            return f"{fault}: {slip}"
    return fault


def explained(fault: WrongAnswer, problem: Problem | None, puzzle: Puzzle, between: str = "; ") -> str:
    """The fault in words. For a wrong number, it adds if the puzzle can be won only past the limit."""
    if problem and fault.claim is not None:
        moves = shortest(puzzle, NO_LIMIT)
        if moves and len(moves) > (limit := limit_for(puzzle, problem.limit)):
            return f"{fault}{between}it takes {counted(puzzle, len(moves))}, and the limit is {limit}"
    return str(fault)


def _quoted(word: str | None) -> str:
    if word is None:
        return "nothing"
    return ascii(word if len(word) <= 40 else word[:40] + "...")


def counted(puzzle: Puzzle, moves: int) -> str:
    name = kind_of(puzzle).moves_name
    return f"{moves} {name[:-1] if moves == 1 else name}"


def where_wrong(puzzle: Puzzle, moves: str) -> tuple[int, str | None]:
    """How many of the moves can be played, and what goes wrong. That is None for a shortest win."""
    kind = kind_of(puzzle)
    best = shortest(puzzle, NO_LIMIT)
    if illegal := kind.judging.illegal_move(puzzle, moves):
        at, what, is_made = illegal
        playable = at + 1 if is_made else at
        return playable, f"move {at + 1} ({moves[at]}) {what}"
    wins = kind.is_solution(puzzle, moves)
    if best is None:
        return len(moves), "no moves can win here" if moves else None
    if wins and len(moves) == len(best):
        return len(moves), None
    from fastbfs.learning.scoring import score_puzzles

    at = int(score_puzzles(Puzzles([puzzle]), [moves]).first_mistakes[0])
    result = f"this wins, but {len(best)} would do" if wins else "this stops before the win"
    mistake = f": move {at + 1} ({moves[at]}) is on no shortest solution" if at >= 0 else ""
    return len(moves), result + mistake
