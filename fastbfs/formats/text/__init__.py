r"""Reading text in Python, by one grammar. docs/rules.md shows users what it takes.

    text    = (puzzle | note)*
    puzzle  = header, and as many rows as it says  |  a board's rows, from its top wall to its bottom wall
    header  = [prefix] N M [K]
    row     = [prefix] cells [remark]
    note    = anything else, unless it shows a puzzle

    pieces.py      cuts lines at quotes and at `\n`, so JSON and source code need no grammar of their own
    spelling.py    knows one header, or one row
    ahead.py       says what the next pieces are: a header, a row, the top of a board
    reader.py      takes those pieces, and makes a puzzle or an error of them
    skipped.py     holds what was skipped, and gives an error if signs.py finds a puzzle in it

The grammar may be crude, because a form that it does not know is skipped, and skipped text must not show a
puzzle.
"""
