"""Which files are test cases, and where their stored answers are, however other tools name them."""

import os
import re
from pathlib import Path

from fastbfs.formats.sources import opened
from fastbfs.formats.storage.places import is_hidden, is_parquet

INPUT_WORD = re.compile(r"(?<![a-z])in(?:put)?(?=s?(?![a-z]))", re.I)
ANSWER_WORDS = ("out", "output", "ans", "answer", "a", "sol", "exp", "expected", "res", "result", "ok")


class CaseFiles:
    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def answers_for(self, case: Path) -> list[Path]:
        """For `1.in`, `1.out` and `1.ans`; for `input1.txt`, `output1.txt`; for `01`, `01.a`; and so on."""
        names = [*_reworded(case.name), *(case.name + suffix for suffix in (".a", ".ans", ".out"))]
        if case.suffix.lower() == ".txt":
            names.append(case.stem + ".ans")
        # Names match in either case, as on the systems that most of these files come from. But where `a.in`
        # lies beside `A.in`, the case is all that tells their answers apart.
        any_case = len(self._listing(case.parent).get(case.name.lower(), ())) < 2
        found = [self._find(case.parent, name, any_case) for name in names]
        folder = Path(os.path.abspath(case.parent))  # `.` has a name too
        above = case.parent.parent if case.parent.name == folder.name else case.parent / ".."
        for name in _reworded(folder.name):  # input/1.txt and output/1.txt
            if (beside := self._find(above, name, True)) is not None:
                found += [self._find(beside, name, any_case) for name in (case.name, *names)]
        distinct = dict.fromkeys(filter(None, found))
        return [path for path in distinct if path != case and path.is_file()]

    def in_folder(self, folder: str) -> tuple[list[Path], list[Path], list[Path]]:
        """Three lists, from any depth: the folders that are tables, the cases, and the files passed over."""
        files = list[Path]()
        others = list[Path]()
        pending = [Path(folder)]
        met = set()
        while pending:
            if (parent := pending.pop()).resolve() in met:  # by a link
                others.append(parent)
                continue
            met.add(parent.resolve())
            for path in parent.iterdir():
                if path.name.startswith("."):
                    others.append(path)
                else:
                    (pending if path.is_dir() else files).append(path)
            pending.sort(key=Path.is_symlink, reverse=True)  # so that a folder is met by its own name first
        in_tables = {path for path in files if not is_hidden(path.name) and is_parquet(str(path))}
        tables = {_table_of(path, Path(folder)) for path in in_tables}
        files = [path for path in files if path not in in_tables]
        answers = {answer for path in files for answer in self.answers_for(path)}
        cases = {path for path in set(files) - answers if _is_input(path) or self.answers_for(path)}
        used = {answer for path in cases for answer in self.answers_for(path)}
        return sorted(tables), sorted(cases), sorted({*others, *files} - used - cases)

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        """Its names, by their lower case."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            if os.path.isdir(folder) and os.access(folder, os.R_OK):
                for name in os.listdir(folder):
                    listing.setdefault(name.lower(), []).append(name)
        return self._listings[folder]

    def _find(self, folder: Path, name: str, any_case: bool) -> Path | None:
        names = self._listing(folder).get(name.lower(), [])
        if name in names:
            return folder / name
        if not names and (folder / name).exists():  # the folder could not be listed
            return folder / name
        stem = name.partition(".")[0]
        return next((folder / one for one in names if any_case or one.startswith(stem)), None)


def _table_of(shard: Path, top: Path) -> Path:
    """A folder such as `_old` is no part of the table round it. So it is a table of its own."""
    return next(above for above in shard.parents if above == top or is_hidden(above.name))


def _reworded(name: str) -> list[str]:
    """For `in1.txt`, `out1.txt` and so on. Either the last "in" or "input" is replaced, or all are."""
    if not (words := list(INPUT_WORD.finditer(name))):
        return []
    before = name[: words[-1].start()]
    after = name[words[-1].end() :]
    return [new for word in ANSWER_WORDS for new in (before + word + after, INPUT_WORD.sub(word, name))]


def _is_input(path: Path) -> bool:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json", ".csv", ".tsv") and path.is_file():
        with opened(str(path)) as source:
            return source.is_table()
    return path.suffix.lower() == ".in" or bool(re.fullmatch(r"(.*\.in|input[\W\d_]*)\.txt", path.name, re.I))
