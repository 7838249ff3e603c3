"""What can be said of proposed moves."""

from enum import IntEnum


class Verdict(IntEnum):
    OPTIMAL = 0  # a shortest win, or rightly "no solution"
    LONGER = 1  # a win, but not a shortest
    UNFINISHED = 2  # allowed so far, or wrongly "no solution"
    ILLEGAL = 3  # a move that loses or is forbidden, or one after the win
    UNREADABLE = 4  # something other than moves, blanks and commas
