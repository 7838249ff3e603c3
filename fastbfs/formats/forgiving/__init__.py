"""The forgiving reader, for text as people really save it. docs/rules.md says what it accepts.

That is promised to users, so change it with care. tests/data has the cases, and scripts/fuzz finds more.

Take this file:

    1   Example 2              a *note*: it belongs to no puzzle, so it is skipped and counted
    2   // 3 5                 a *header*, with the *prefix* `//`
    3   // #####               *rows*, which all have the *style* of the first one
    4   // #ORB#  <- no win    a row with a *remark*
    5   // #####
    6   b = ["#####", "#ROB#", "#####"]      *strings*, which hold the rows of a puzzle with no header

Text goes through four steps. Each knows only those above it.

    styles.py    How a header or a row may be spelled: the prefix, the spacing, brackets and remarks.
    line.py      What one line could be, whatever stands round it. It may be a header. It may look a
                 little like a row (`resembles_row`), or too much to be skipped (`could_be_row`).
    lines.py     The stream as such lines, without the blank ones. With strings.py, it turns line 6
                 into three lines.
    reader.py    Which lines make a puzzle. It looks a few lines ahead to decide. `advance` skips notes,
                 and `read` gives a puzzle or raises its error.

One rule decides every doubt: a line that may be part of a puzzle is never skipped. It is read, or it is an
error. After an error the rest of that puzzle is passed over, so that one bad puzzle gives one error.

This Python is slow, so normalise.py is a kernel for the common kinds of mess: blanks, lower case, line ends,
missing headers and plain notes. It must agree with reader.py, and so it stops at any line of which it is not
sure. If you make reader.py see a puzzle in more lines, make `after_note` stop at those lines too.
"""
