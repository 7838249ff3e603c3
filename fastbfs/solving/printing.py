"""How an answer is printed: as a judge's text, a line of JSON, or a row of CSV."""

from fastbfs.core.tabular import csv_cell

FORMATS = ("text", "jsonl", "csv")


class Format:
    """A record is `opening index middle answer`, and then `before_moves moves after_moves` or `no_moves`.

    The index is left out where `opening` is empty. This class prints one record, printing_kernel.py many.
    """

    def __init__(self, name: str, file: str, *, moves: bool, yes_no: bool, errors: bool) -> None:
        self.name = name
        self.moves = moves
        self.yes_no = yes_no
        self.heading = self.opening = self.middle = ""
        self.before_moves = "\n"
        self.after_moves = "\n"
        self.no_moves = "\n"
        file = _printable(file)
        if name == "jsonl":
            self.opening = f'{{"file": {_json(file)}, "index": '
            self.middle = ', "answer": '
            self.before_moves = ', "moves": "'
            self.after_moves = '"}\n'
            self.no_moves = ', "moves": null}\n' if moves else "}\n"
        elif name == "csv":
            columns = ["file", "index", "answer"]
            columns += ["moves"] if moves else []
            columns += ["error"] if errors else []
            self.heading = ",".join(columns) + "\n"
            self.opening = f"{csv_cell(file)},"
            self.middle = ","
            self.before_moves = ","
            self.after_moves = ",\n" if errors else "\n"
            self.no_moves = f",{self.after_moves}" if moves else self.after_moves

    def record(self, index: int, answer: int, moves: str | None) -> str:
        shown = int(answer >= 0) if self.yes_no else answer
        ending = f"{self.before_moves}{moves}{self.after_moves}" if self.moves and moves else self.no_moves
        return f"{self.opening}{index if self.opening else ''}{self.middle}{shown}{ending}"

    def error(self, index: int, message: str) -> str:
        start = f"{self.opening}{index}{self.middle}"
        message = _printable(message)
        if self.name == "jsonl":
            return f'{start}null, "error": {_json(message)}}}\n'
        if self.name == "csv":
            empty_cells = ",," if self.moves else ","  # for the answer, and the moves
            return f"{start}{empty_cells}{csv_cell(message)}\n"
        return "error\n"


def _printable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _json(text: str) -> str:
    import json

    return json.dumps(text)
