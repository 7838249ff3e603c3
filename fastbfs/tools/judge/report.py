"""What `stress` tells its user."""

import os
import shutil
import tempfile
from collections.abc import Sequence

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing
from fastbfs.model.puzzle import area
from fastbfs.problems import Problem
from fastbfs.tools.engines import shortest
from fastbfs.tools.judge.stress import Stress, is_heavy
from fastbfs.tools.judge.trial import CRASHED, Trial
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


def describe_misuse(failure: Trial, hint: str) -> str:
    """A failure that says nothing about any one puzzle."""
    return _sections(f"{failure.verdict}: {failure.detail}\n{hint}", _outputs(failure, True))


def describe(problem: Problem, failure: Trial, minimal: bool, folder: str | None) -> str:
    """The counterexample. It is saved in `folder`, or in a new one if it is too large to print."""
    puzzle, moves = failure.puzzle, shortest(failure.puzzle, problem.limit)
    shown = str(puzzle)
    if area(puzzle) > SHOWN_CELLS:
        folder = folder or tempfile.mkdtemp(prefix="fastbfs-")
        header = shown.partition("\n")[0]
        shown = f"{header}\n(too large to print: see {os.path.join(folder, 'counterexample.in')})"
    for suffix, text in ((".in", str(puzzle)), (".out", problem.right_output(moves))) if folder else ():
        with replacing(os.path.join(folder or "", "counterexample" + suffix)) as file:
            file.write(text.encode())
    no_solution = "there is none within the limit" if shortest(puzzle, NO_LIMIT) else "there is none"
    detail = explained(failure.fault, problem, puzzle, "\n") if failure.fault else failure.detail
    sections = {
        "input" if minimal else "input (time ran out while shrinking it)": shown,
        "expected": _clipped(problem.right_output(moves)),
        **_outputs(failure, failure.verdict == CRASHED),
        "a right solution": _clipped(moves or no_solution),
    }
    return _sections(f"{failure.verdict}: {detail}", sections)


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
