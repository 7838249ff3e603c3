"""Reading text in Python, by one grammar. docs/rules.md shows users what it takes.

    text    = (puzzle | note)*
    puzzle  = header, and as many rows as it says  |  a board's rows, from its top wall to its bottom wall
    header  = [prefix] N M [K]
    row     = [prefix] cells [remark]
    note    = anything else, unless it shows a puzzle

pieces.py cuts lines at quotes and at `\\n`, so JSON and source code need no grammar of their own. spelling.py
knows one header or row, and reader.py groups them. These may be crude, because safety rests on the one rule
in skipped.py: **text that is skipped must not show a puzzle.** A form that is not understood is an error.
"""
