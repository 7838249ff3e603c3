"""Random text near the border between what the kernels read and what they must leave."""

import re

from fastbfs import tilt, walk

PUZZLES = [
    str(puzzle)
    for kind, sizes in (
        (tilt, [(3, 5), (5, 3), (4, 4), (5, 7), (10, 10), (4, 12), (3, 63), (3, 64)]),
        (walk, [(1, 2), (2, 1), (2, 2), (2, 3), (3, 5), (2, 33)]),
    )
    for size in sizes
    for puzzle in kind.generate(6, size=size, walls=0.3)
]
WORDS = [
    *re.findall(
        r"\S+", "# ## ### ##### ####### #.# #R.B# #...# . ... 1 7 -1 12 345 5,7 3x5 x X S h H1 S1H R RR B"
    ),
    *re.findall(
        r"\S+", "o LDR rem REM e m a case Bob Sample // -- => <- : , ; ( ) [ ] { * \" ' ` ``` don't \\n \\"
    ),
    *re.findall(r"\S+", "#1 Case % %n %nH <b> <s> S s12 1h _ Ob &lt;"),
    *"\uc608\ub2f5\ud55c\u00e9\u00d7\u0416\uff03\u200b\u2026\x1a",
]


def messy_text(rng):
    """Mostly sound puzzles, with one set of habits, and lines made of WORDS between them."""
    puzzles = rng.choice([PUZZLES, PUZZLES[:48], PUZZLES[48:], PUZZLES[:6]])
    ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n\n"], ["\n", "\r", "\r\r\n", "\r\n", "\n \n"]])
    blanks = rng.choice([[""], ["", " ", "\t", "   "]])
    headerless, noted, damaged = rng.choice([0, 0.3, 1]), rng.choice([0, 0.5, 1]), rng.choice([0, 0, 0.1])
    lines = []
    for text in rng.choices(puzzles, k=25):
        header, *rows = rng.choice([str.upper, str.lower])(text).splitlines()
        if len(header.split()) == 3 or rng.random() >= headerless:
            rows.insert(0, header.replace(" ", rng.choice([" ", " ", "  ", "\t", ", ", ","])))
        if rng.random() < damaged:
            at = rng.randrange(len(rows))
            rows[at : at + 1] = rng.choice(
                [[], [rows[at]] * 2, [rows[at][1:]], [f"{rows[at]} {rng.choice(WORDS)}"]]
            )
        lines += rows + [""] * rng.randint(0, 1)
        if rng.random() < noted:
            lines.append(
                "".join(word + rng.choice(["", " "]) for word in rng.choices(WORDS, k=rng.randint(1, 4)))
            )
    return "".join(
        rng.choice(blanks) + line + rng.choice(blanks) + rng.choice(ends) for line in lines
    ).encode()
