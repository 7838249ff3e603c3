"""Which files are test cases, and where their stored answers are, however other tools name them."""

import os
import re
from pathlib import Path

INPUT_WORD = re.compile(r"(?<![a-z])in(?:put)?(?=s?(?![a-z]))", re.I)
ANSWER_WORDS = ("out", "output", "ans", "answer", "a", "sol", "exp", "expected", "res", "result", "ok")


class CaseFiles:
    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, Path]] = {}

    def answers_for(self, case: Path) -> list[Path]:
        """For `1.in`, `1.out` and `1.ans`; for `input1.txt`, `output1.txt`; for `01`, `01.a`; and so on."""
        names = [*_reworded(case.name), *(case.name + suffix for suffix in (".a", ".ans", ".out"))]
        names += [case.stem + ".ans"] if case.suffix.lower() == ".txt" else []
        found = [self._find(case.parent, name) for name in names]
        for name in _reworded(case.parent.name):  # input/1.txt and output/1.txt
            if (beside := self._find(case.parent.parent, name)) is not None:
                found += [self._find(beside, name) for name in (case.name, *names)]
        return list(dict.fromkeys(path for path in found if path and path != case and path.is_file()))

    def in_folder(self, folder: str) -> tuple[list[Path], list[Path]]:
        """The cases at any depth, and the files that are neither a case nor its answer."""
        files = sorted(
            path
            for path in Path(folder).rglob("*")
            if not any(part.startswith(".") for part in path.relative_to(folder).parts) and not path.is_dir()
        )
        answers = {answer for path in files for answer in self.answers_for(path)}
        cases = [
            path for path in files if path not in answers and (_is_input(path) or self.answers_for(path))
        ]
        return cases, sorted(set(files) - answers - set(cases))

    def _find(self, folder: Path, name: str) -> Path | None:
        """In either case, as on the systems that most of these files come from."""
        if folder not in self._listings:
            names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
            self._listings[folder] = {key: folder / one for one in names for key in (one.lower(), one)}
        listing = self._listings[folder]
        return (
            listing.get(name)
            or listing.get(name.lower())
            or (folder / name if (folder / name).exists() else None)
        )


def _reworded(name: str) -> list[str]:
    """The name with an answer's word in place of its last word for an input, or of all."""
    if not (words := list(INPUT_WORD.finditer(name))):
        return []
    before, after = name[: words[-1].start()], name[words[-1].end() :]
    return [new for word in ANSWER_WORDS for new in (before + word + after, INPUT_WORD.sub(word, name))]


def _is_input(path: Path) -> bool:
    return path.suffix.lower() == ".in" or bool(re.fullmatch(r"(.*\.in|input[\W\d_]*)\.txt", path.name, re.I))
