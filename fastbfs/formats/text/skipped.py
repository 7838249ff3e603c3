"""The rule that makes reading safe: text that is skipped must not show a puzzle."""

from bisect import bisect_right
from itertools import accumulate, groupby
from operator import attrgetter

from fastbfs.core.errors import InputError
from fastbfs.formats.text import signs
from fastbfs.formats.text.pieces import Note
from fastbfs.model.puzzle import PUZZLE_TYPES
from fastbfs.model.syntax import Syntax

MOST_HELD, CARRIED = 2**22, 2**20  # long text is looked at in parts, and the end of each is carried over
QUOTED_BEFORE, QUOTED_AFTER = 25, 35  # characters round the place of an error
UNKNOWN_FORM = (
    "this looks like part of a {noun}, in an unknown form: {quote}; give a header, then a row on each line"
)
LONE_ROW = "a row that belongs to no {noun}: {quote}; is the header '{header}' missing or wrong?"


class Skipped:
    """All that has been skipped since the last puzzle began."""

    def __init__(self) -> None:
        self._notes: list[Note] = []
        self._size = 0

    def add(self, note: Note) -> None:
        self._notes.append(note)
        self._size += len(note.text) + 1

    def is_full(self) -> bool:
        return self._size > MOST_HELD

    def errors(self, goes_on: bool = False) -> list[InputError]:
        """One for each puzzle that it shows. Then it is forgotten, except what is carried if it `goes_on`."""
        if not self._notes:
            return []
        lines = _whole_lines(self._notes)
        self._notes = []
        self._size = 0
        as_written = Page(lines, [line.text for line in lines])
        undecorated = Page(lines, [signs.undecorated(line.text) for line in lines])
        errors = undecorated.puzzles()
        if not errors and undecorated.text != as_written.text:
            errors = as_written.puzzles()  # what looks like a tag may be a row, as `<S1H>` is
        errors = errors or as_written.lone_rows()
        if goes_on and not errors:
            for note in undecorated.carried_over():
                self.add(note)
        return errors


class Page:
    """Some lines as one text. `texts` is what is looked at of each."""

    def __init__(self, lines: list[Note], texts: list[str]) -> None:
        self._lines = lines
        self.text = "\n".join(texts).replace("_", " ")  # it is a sign, and no letter
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=0))

    def puzzles(self) -> list[InputError]:
        found = [(place, syntax) for syntax in PUZZLE_TYPES for place in signs.puzzles_in(self.text, syntax)]
        found.sort(key=lambda one: one[0])
        return [self._error(UNKNOWN_FORM, place, syntax) for place, syntax in found]

    def lone_rows(self) -> list[InputError]:
        """The first of each kind."""
        places = {syntax: signs.lone_row_in(self.text, syntax) for syntax in PUZZLE_TYPES}
        errors = [self._error(LONE_ROW, at, syntax) for syntax, at in places.items() if at is not None]
        return sorted(errors, key=attrgetter("line"))

    def carried_over(self) -> list[Note]:
        """A large grid may have its two ends far apart."""
        first_carried = self._number_at(max(len(self.text) - CARRIED, 0))
        last_ends: dict[str, int] = {}
        for syntax in PUZZLE_TYPES:
            for ends in () if syntax.border else signs.ends_in_capitals(self.text, syntax):
                last_ends |= ends.places
        numbers = set(map(self._number_at, last_ends.values()))
        earlier = sorted(number for number in numbers if number < first_carried)
        return [self._lines[number] for number in earlier] + self._lines[first_carried:]

    def _number_at(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def _error(self, cause: str, place: int, syntax: Syntax) -> InputError:
        number = self._number_at(place)
        line = self._lines[number]
        start = self._starts[number]
        stop = self._starts[number + 1]
        # This is only rough if decorations were taken out.
        column = (place - start) * (len(line.text) + 1) // (stop - start)
        quote = line.text[max(column - QUOTED_BEFORE, 0) : column + QUOTED_AFTER].strip()
        return InputError(cause.format(noun=syntax.noun, header=syntax.header, quote=repr(quote)), line.line)


def _whole_lines(notes: list[Note]) -> list[Note]:
    """A line with strings comes in several notes."""
    by_line = groupby(notes, key=attrgetter("line"))
    return [Note(line, "".join(note.text for note in own).strip()) for line, own in by_line]
