"""What `stress` tells its user."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing
from fastbfs.model.puzzle import area
from fastbfs.problems import Problem
from fastbfs.tools.engines import shortest
from fastbfs.tools.judge.batch_stress import BatchStress, Outcome
from fastbfs.tools.judge.stress import Stress, is_heavy
from fastbfs.tools.judge.trial import CRASHED, PASSED, Trial
from fastbfs.tools.judge.verdict import explained

SHOWN_CELLS, SHOWN_CHARACTERS = 10_000, 400
INTERPRETERS = {
    ".py": "python" if os.name == "nt" else "python3",
    ".js": "node",
    ".rb": "ruby",
    ".java": "java",
    ".sh": "sh",
}
COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cs", ".go", ".kt", ".rs", ".swift")
NEVER_READ = (
    "the program never read standard input, where the puzzle is: does it open a file such as input.txt?"
)
ALWAYS_FAILS = (
    "the program failed on every input, the simplest too, so no one case is to blame: look at how it is "
    "started, how it reads the puzzle, what it prints, and whether --problem is right"
)


def check_command(command: Sequence[str]) -> None:
    """Refuse what cannot be started, with a hint."""
    name = command[0]
    suffix, found = os.path.splitext(name)[1].lower(), shutil.which(name)
    if (suffix in INTERPRETERS or suffix in COMPILED) and os.path.isfile(found or name):
        with open(found or name, "rb") as file:
            if found and os.name != "nt" and file.read(2) == b"#!":
                return
        if suffix in COMPILED:
            raise InputError("this is a source file: compile it, and give the program after --", file=name)
        raise InputError(f"this is a source file: write -- {INTERPRETERS[suffix]} {name}", file=name)
    if found:
        return
    if os.path.isfile(name):
        hint = (
            "make it executable, or put its interpreter first" if os.path.dirname(name) else f"write ./{name}"
        )
        raise InputError(f"this cannot be run as it is: {hint}", file=name)
    hint = ": no shell reads COMMAND, so leave out the quotes round the whole of it" if " " in name else ""
    raise InputError(f"No such file or program{hint}", file=name)


def summary(problem: Problem, stress: Stress) -> str:
    heavy, (rows, cols) = sum(map(is_heavy, stress.core)), stress.largest
    core = f"all {len(stress.core)} core cases" + (f" ({heavy} of them heavy)" if heavy else "")
    lines = [
        f"no failure found: {stress.passed} cases passed, up to {rows}x{cols}",
        f"covered: {core}, and {stress.passed - len(stress.core)} more from the seed",
        _beside_limit("worst CPU time", stress.most_seconds, 2, problem.seconds, "s"),
        _beside_limit("peak memory", stress.most_megabytes, 0, problem.megabytes, "MB"),
    ]
    return "\n".join([*lines, ""])


def _beside_limit(name: str, used: float, digits: int, limit: float | None, unit: str) -> str:
    text = f"{name}: {used:,.{digits}f} {unit}"
    return (
        text
        if limit is None
        else f"{text}, {'OVER' if used > limit else 'within'} the judge's {limit:,g} {unit}"
    )


def batch_summary(stress: BatchStress) -> str:
    return (
        f"no failure found: all {len(stress.core)} core cases passed, and {stress.passed} random ones\n"
        f"covered: up to {max(stress.longest, len(stress.core))} puzzles in one run\n"
    )


def describe_misuse(problem: Problem, failure: Trial, hint: str, folder: str | None) -> str:
    """A failure that says nothing about any one puzzle."""
    if folder:
        _save(folder, problem, str(failure.puzzle).encode(), [shortest(failure.puzzle, problem.limit)])
    return _sections(f"{failure.verdict}: {failure.detail}\n{hint}", _outputs(failure, True))


def describe(
    problem: Problem,
    failure: Trial,
    minimal: bool,
    cause: str | None,
    folder: str | None,
    text: bytes | None = None,
) -> str:
    """The counterexample. It is saved in `folder`, or in a new one if it is too large to print."""
    puzzle, moves = failure.puzzle, shortest(failure.puzzle, problem.limit)
    text = text or str(puzzle).encode()
    shown, folder = _shown(text, folder)
    if folder:
        _save(folder, problem, text, [moves])
    no_solution = "there is none within the limit" if shortest(puzzle, NO_LIMIT) else "there is none"
    sections = {
        "input" if minimal else "input (time ran out while shrinking it)": shown,
        "expected": _clipped(problem.right_output(moves)),
        **_outputs(failure, failure.verdict == CRASHED),
        "a right solution": _clipped(moves or no_solution),
    }
    return _sections("\n".join(filter(None, [_heading(problem, failure), cause])), sections)


def describe_sequence(
    problem: Problem, stress: BatchStress, failure: Outcome, minimal: bool, folder: str | None
) -> str:
    (sequence, trial), text = failure, stress.input_of(failure.sequence)
    if len(sequence) == 1:
        return describe(problem, trial, minimal, stress.diagnose(trial), folder, text)
    shown, folder = _shown(text, folder)
    if folder:
        _save(folder, problem, text, problem.kind.paths(sequence, problem.limit, None))
    passes_alone = stress.try_alone(trial.puzzle).verdict == PASSED
    heading = _heading(problem, trial) + (
        f"\nthe last puzzle passes alone, and fails after these {len(sequence) - 1}"
        if passes_alone
        else f"\nit fails in a run of {len(sequence)} puzzles"
    )
    sections = {
        "input" if minimal else "input (time ran out while shrinking it)": shown,
        "the last puzzle": _clipped(str(trial.puzzle))
        if area(trial.puzzle) > SHOWN_CELLS
        else str(trial.puzzle),
        "the end of its standard error": trial.run.errors.decode(errors="replace")
        * (trial.verdict == CRASHED),
    }
    return _sections(heading, sections)


def _heading(problem: Problem, failure: Trial) -> str:
    detail = explained(failure.fault, problem, failure.puzzle, "\n") if failure.fault else failure.detail
    return f"{failure.verdict}: {detail}"


def _shown(text: bytes, folder: str | None) -> tuple[str, str | None]:
    """The input as it is printed, and the folder that it must be saved in."""
    if len(text) <= SHOWN_CELLS:
        return text.decode(), folder
    folder, header = folder or tempfile.mkdtemp(prefix="fastbfs-"), text[: text.index(b"\n")].decode()
    return f"{header}\n(too large to print: see {os.path.join(folder, 'counterexample.in')})", folder


def _save(folder: str, problem: Problem, text: bytes, paths: Iterable[str | None]) -> None:
    for suffix, content in ((".in", text), (".out", "".join(map(problem.right_output, paths)).encode())):
        with replacing(os.path.join(folder, "counterexample" + suffix)) as file:
            file.write(content)


def _outputs(failure: Trial, with_errors: bool) -> dict[str, str]:
    return {
        "got": _clipped(failure.run.output.decode(errors="replace")) or "(nothing)",
        "the end of its standard error": failure.run.errors.decode(errors="replace") if with_errors else "",
    }


def _sections(heading: str, sections: dict[str, str]) -> str:
    parts = [f"{title}:\n{_harmless(text).rstrip()}\n" for title, text in sections.items() if text]
    return "\n".join([heading + "\n", *parts])


def _clipped(text: str) -> str:
    kept = "".join(text[:SHOWN_CHARACTERS].splitlines(keepends=True)[:10])
    return text if kept == text else kept + "..."


def _harmless(text: str) -> str:
    """A program's output must not steer the terminal."""
    return "".join(
        character if character.isprintable() or character in "\n\t" else "?"
        for character in text.replace("\r\n", "\n")
    )
