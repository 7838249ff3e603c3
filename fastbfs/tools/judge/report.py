"""What `stress` tells its user."""

import math
import os
import shutil
import tempfile
from collections.abc import Sequence

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.tools.engines import engine_for, shortest
from fastbfs.tools.judge.diagnosis import diagnose
from fastbfs.tools.judge.trial import CRASHED, PASSED, Contestant, Trial
from fastbfs.tools.judge.verdict import explained

DIAGNOSIS_SECONDS = 30
SHOWN_CELLS, SHOWN_CHARACTERS = 10_000, 400
PYTHON = "python" if os.name == "nt" else "python3"
INTERPRETERS = {".py": PYTHON, ".js": "node", ".rb": "ruby", ".java": "java", ".sh": "sh"}
COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cs", ".go", ".kt", ".rs", ".swift")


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
        hint = "make it executable, or put its interpreter first" if os.path.dirname(name) else None
        raise InputError(f"this cannot be run as it is: {hint or f'write ./{name}'}", file=name)
    hint = ": no shell reads COMMAND, so leave out the quotes round the whole of it" if " " in name else ""
    raise InputError(f"No such file or program{hint}", file=name)


def describe_misuse(contestant: Contestant, failure: Trial, hint: str, folder: str | None) -> str:
    """A failure that says nothing about any one puzzle."""
    if folder:
        _save(folder, contestant, failure)
    return _sections(f"{failure.verdict}: {failure.detail}\n{hint}", _printed(failure) | _errors(failure))


def describe(
    contestant: Contestant, failure: Trial, is_minimal: bool, core: list[Puzzle], folder: str | None
) -> str:
    """The counterexample. It is saved in `folder`, or in a new one if it is too large to print."""
    problem, puzzle, text = contestant.problem, failure.puzzle, contestant.input_of(failure.puzzles).decode()
    if len(text) > SHOWN_CELLS:
        folder, header = folder or tempfile.mkdtemp(prefix="fastbfs-"), text[: text.index("\n")]
        text = f"{header}\n(too large to print: see {os.path.join(folder, 'counterexample.in')})"
    if folder:
        _save(folder, contestant, failure)
    sections = {"input" if is_minimal else "input (time ran out while shrinking it)": text}
    errors = _errors(failure) if failure.verdict == CRASHED else {}
    if (count := len(failure.puzzles)) == 1:
        contestant.allow(DIAGNOSIS_SECONDS)
        cause, moves = diagnose(problem, failure, core, contestant.try_alone), shortest(puzzle, problem.limit)
        no_solution = "there is none within the limit" if shortest(puzzle, NO_LIMIT) else "there is none"
        sections |= {"expected": _clipped(problem.right_output(moves)), **_printed(failure), **errors}
        sections["a right solution"] = _clipped(moves or no_solution)
    else:
        contestant.allow(math.inf)
        cause = f"it fails in a run of {count} puzzles"
        if contestant.try_alone(puzzle).verdict == PASSED:
            cause = f"the last puzzle passes alone, and fails after these {count - 1}"
        sections["the last puzzle"] = _clipped(str(puzzle)) if area(puzzle) > SHOWN_CELLS else str(puzzle)
        sections |= errors
    detail = explained(failure.fault, problem, puzzle, "\n") if failure.fault else failure.detail
    return _sections("\n".join(filter(None, [f"{failure.verdict}: {detail}", cause])), sections)


def _save(folder: str, contestant: Contestant, failure: Trial) -> None:
    problem = contestant.problem
    right = "".join(map(problem.right_output, engine_for().paths(failure.puzzles, problem.limit, None)))
    for suffix, content in ((".in", contestant.input_of(failure.puzzles)), (".out", right.encode())):
        with replacing(os.path.join(folder, "counterexample" + suffix)) as file:
            file.write(content)


def _printed(failure: Trial) -> dict[str, str]:
    return {"got": _clipped(failure.run.output.decode(errors="replace")) or "(nothing)"}


def _errors(failure: Trial) -> dict[str, str]:
    return {"the end of its standard error": failure.run.errors.decode(errors="replace")}


def _sections(heading: str, sections: dict[str, str]) -> str:
    parts = [f"{title}:\n{_harmless(text).rstrip()}\n" for title, text in sections.items() if text]
    return "\n".join([heading + "\n", *parts])


def _clipped(text: str) -> str:
    kept = "".join(text[:SHOWN_CHARACTERS].splitlines(keepends=True)[:10])
    return text if kept == text else kept + "..."


def _harmless(text: str) -> str:
    """A program's output must not steer the terminal."""
    return "".join(one if one.isprintable() or one in "\n\t" else "?" for one in text.replace("\r\n", "\n"))
