"""Finding *passages*: parts of the text that kernels can read, without the Python reader.

Clean text goes straight to the puzzle's own `scan` kernel. Messy text is first copied by `tidy`.

A passage of small puzzles ends where the last puzzle that the kernels saw begins. Only the Python reader
can tell whether the line after that puzzle is a note or one row too many. So that puzzle is left for the next
passage, or for that reader.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fastbfs.formats.cursor import Cursor
from fastbfs.formats.tidy import KIND, START, classes_for, tidy
from fastbfs.formats.windows import LARGE_PUZZLE, OVERLAP, WIDEST_WINDOW, WINDOW_BYTES, Passage, Window
from fastbfs.jit.arrays import Spares, scratch
from fastbfs.jit.ascii import LONGEST_HEADER, TEXT_SLACK
from fastbfs.model.batch import inner_type, wrap
from fastbfs.model.kind import batch_type_of
from fastbfs.model.packed import TEXT_END
from fastbfs.model.puzzle import PUZZLE_TYPES
from fastbfs.model.puzzles import Puzzles
from fastbfs.model.syntax import Syntax

HEADER = re.compile(rb"[ \t]*+(\d{1,5})[ \t,]++(\d{1,5})([^\r\n]*)")
CLEAN_HEADER = re.compile(rb"(\d{1,5}) (\d{1,5})((?: \d{1,10})*)(\r?\n)")
LIKELY_START = re.compile(rb"[\r\n](?=[ \t]*+\d++ \d)|\n\r?\n(?=###)")  # before a header, or a top wall
SHORTEST_PUZZLE, SHORTEST_PASSAGE = 8, 512  # bytes; a shorter passage is not worth a batch of its own
# Messy text is copied before it is checked. So the first try is short, and each success lengthens the next.
FIRST_REACH, GROWTH = 2**14, 16
LARGEST_PUZZLE = 2**24  # bytes, of a messy one: the Python reader needs less memory for a larger one

ROOMS = Spares(lambda: scratch(WIDEST_WINDOW + OVERLAP, np.int8))


class Scanner:
    def __init__(self, syntaxes: Sequence[Syntax], strict: bool) -> None:
        self._syntaxes = tuple(syntaxes)
        self._strict = strict
        self._has_met_mess = False

    def take_passages(self, cursor: Cursor) -> Iterator[Puzzles]:
        """The puzzles of the passages that follow one another from here on. The cursor moves past them."""
        has_moved = True
        while has_moved:
            has_moved = False
            for passage in self._next_passages(cursor):
                has_moved = True
                cursor.skip_passage(passage)
                yield passage.puzzles

    def _next_passages(self, cursor: Cursor) -> Iterable[Passage]:
        if ready := cursor.passage_ahead() or self._large(cursor):
            return [ready]
        text, _ = cursor.raw_bytes(0)
        return self.passages(*cursor.raw_bytes(bytes_needed(text)))

    def scan_ahead(self, window: Window) -> Window:
        """Find the passages from the window's first puzzle on. A wrong guess at that only wastes work."""
        at = 0
        with ROOMS.borrow() as room:
            text = window.glance(room.data.cast("B"))
            if found := LIKELY_START.search(text, 0, OVERLAP):
                at = found.end()
                for passage in self.passages(text[at:], window.stop - window.offset - at):
                    window.passages[window.offset + at] = passage
                    at += passage.size
        if window.offset + at < window.stop:
            window.text()  # it will be needed, and this thread has the time
        return window

    def passages(self, text: memoryview, stop: int) -> Iterator[Passage]:
        """Passages that follow one another, up to the first puzzle that starts after `stop`."""
        reach = FIRST_REACH
        while text and stop >= 0 and (needed := bytes_needed(text)):
            passage = self._clean(text[: WIDEST_WINDOW + OVERLAP + needed], stop)
            # At the end of clean text there is nothing to gain by compiling another kernel.
            may_be_messy = not self._strict and (self._has_met_mess or len(text) >= needed)
            is_short = passage is None or passage.size < min(SHORTEST_PASSAGE * GROWTH, stop)
            if may_be_messy and is_short:
                self._has_met_mess = True
                passage = self._messy(text[: reach + needed], stop) or passage
            if passage is None or passage.size < min(SHORTEST_PASSAGE, stop):
                return
            yield passage
            text = text[passage.size :]
            stop = stop - passage.size
            reach = min(reach * GROWTH, WINDOW_BYTES)

    def _large(self, cursor: Cursor) -> Passage | None:
        """One large clean puzzle, if what follows it cannot be a row too many. It may span many windows."""
        head = cursor.raw_bytes(LONGEST_HEADER)[0][:LONGEST_HEADER]
        header = CLEAN_HEADER.match(head)
        if not header or int(header[1]) * int(header[2]) < LARGE_PUZZLE:
            return None
        rows = int(header[1])
        cols = int(header[2])
        line_end = bytes(header[4])
        syntax = next((one for one in self._syntaxes if len(one.extras) == len(header[3].split())), None)
        if syntax is None or max(rows, cols) > syntax.sides[-1]:
            return None
        size = header.end() + rows * (cols + len(line_end))
        pieces = [np.frombuffer(piece, np.int8) for piece in cursor.look_ahead(size + LONGEST_HEADER)]
        length = sum(map(len, pieces))
        if length < size - len(line_end):  # the last line may lack its end
            return None
        text = np.concatenate([*pieces, np.frombuffer(line_end + TEXT_END, np.int8)])
        following = text.data[size:length].tobytes()
        has_clearly_ended = not following or following.startswith(line_end) or CLEAN_HEADER.match(following)
        if not has_clearly_ended:
            return None
        batch_type = batch_type_of(syntax)
        packed, _, _ = inner_type(batch_type).scan(text.data[: size + TEXT_SLACK], 0)
        if not len(packed):
            return None
        return Passage(Puzzles.of(wrap(batch_type, packed)), min(size, length), 1 + rows)

    def _clean(self, text: memoryview, stop: int) -> Passage | None:
        header = HEADER.match(text[:LONGEST_HEADER])
        for syntax in self._syntaxes:
            if header and len(syntax.extras) == len(header[3].split()):
                batch_type = batch_type_of(syntax)
                packed, size, lines = inner_type(batch_type).scan(text, stop)
                if size:
                    return Passage(Puzzles.of(wrap(batch_type, packed[:-1])), size, lines)
        return None

    def _messy(self, text: memoryview, stop: int) -> Passage | None:
        room = 2 * len(text) + len(TEXT_END)  # a board with no header gets one
        clean = np.empty(2 * room, np.int8)
        ends = np.array([0, room])
        found = np.empty((len(text) // SHORTEST_PUZZLE + 1, 3), np.int64)
        count = tidy(np.frombuffer(text, np.int8), stop, classes_for(tuple(PUZZLE_TYPES)), clean, ends, found)
        parts = []
        syntaxes = {len(syntax.extras): syntax for syntax in reversed(self._syntaxes)}
        for kind, end in enumerate(ends.tolist()):
            places = np.flatnonzero(found[:count, KIND] == kind)
            taken = 0
            if len(places) and kind in syntaxes:
                clean[end : end + len(TEXT_END)] = 0
                batch_type = batch_type_of(syntaxes[kind])
                packed = inner_type(batch_type).scan(clean[kind * room : end + len(TEXT_END)].data)[0]
                taken = len(packed)
                parts.append((places[:taken], wrap(batch_type, packed)))
            if taken < len(places):  # all ends before the first puzzle that was not taken
                count = int(places[taken])
        if count < 2:
            return None
        last = count - 1
        return Passage(Puzzles.placed(parts).between(0, last), *found[last, START:].tolist())


def bytes_needed(text: memoryview) -> int:
    """The bytes of a few puzzles like the first one; or 0 if that one is too large."""
    header = HEADER.match(text[:LONGEST_HEADER])
    size = int(header[1]) * (int(header[2]) + 4) if header else 0
    return 3 * size + FIRST_REACH if size <= LARGEST_PUZZLE else 0
