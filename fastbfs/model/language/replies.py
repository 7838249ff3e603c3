"""Finding the moves in a language model's reply, by the rule in docs/learning.md. Every step is one pass."""

import re
from collections.abc import Iterator
from itertools import takewhile

UNREADABLE = "?"  # as moves; "" says that there is no solution

# Such as <think>, </seed:think>, [THINK] and <|end_of_thought|>.
REASONING = re.compile(
    r"[<\u25c1]\|?(?:(?P<closes>/|end_(?:of_)?)|start_|begin_of_)?(?:\w{1,20}:)?"
    r"(?:think|thinking|thought|reasoning)\|?[>\u25b7]|\[(?P<closes_bracket>/)?(?-i:THINK)\]",
    re.I,
)
# A tokenizer's own tokens, and words about the tags such as "between <answer> and </answer>".
IGNORED = re.compile(
    r"<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>|</s>|<eos>|<end_of_turn>|<seed:eos>|"
    r"<answer>\W{0,3}(?:and|\.\.\.)\W{0,3}</answer>|<answer>(?=\W{0,3}tags?\b)",
    re.I,
)
MARKS = re.compile(r"<answer>|</answer>|\\boxed *\{|[{}]", re.I)
# The word is in English, Korean or Chinese.
LABEL = re.compile(r"(?:\banswer(?: is)?|\uc815\ub2f5|\u7b54\u6848)[*_\"' ]{0,4}[:\uff1a]", re.I)
DECORATION = re.compile(r"\\(?:text\w*|math[a-z]{2}|q?quad)\b|\\[,; ]|```[a-z]+$|[\ufe0f]|-+>|=>", re.M)
NO_SOLUTION = re.compile(
    r"(?:-1|(?:there is )?no (?:valid )?solution(?: exists)?|"
    r"unsolvable|not solvable|impossible|infeasible) ?",
    re.I,
)
NUMBERING = re.compile(r"\b(?:step|move) *\d++|(?<![\w-])\d++(?=[.):])", re.I)
TOKEN = re.compile(
    r"\\?[^\W_]++|[^\s,;:.!|/+&>#*_`'\"$()\[\]{}\\\-\u2013\u2014\u2018-\u201f\u2022\u3001\u3002\uff0c]"
)
WORDS = {"UP": "U", "DOWN": "D", "LEFT": "L", "RIGHT": "R"}
ARROWS = dict(zip("\u2191\u2193\u2190\u2192\u2b06\u2b07\u2b05\u27a1", "UDLR" * 2, strict=True))
ARROWS |= {f"\\{word}ARROW": move for word, move in WORDS.items()} | {"\\TO": "R"}
FILLERS = {"THEN", "AND", "TILT", "MOVE", "MOVES", "STEP", "GO"}


def extract(reply: str, starts_in_reasoning: bool = False) -> str:
    """The moves; "" for no solution; or UNREADABLE."""
    text = IGNORED.sub(" ", _without_reasoning(reply, starts_in_reasoning))
    if (marked := _last_marked(text)) is not None:
        return _moves_in(marked)
    labels = [label.end() for label in LABEL.finditer(text)]
    if not labels:
        return _moves_in(text)
    if (moves := _moves_in(text[labels[-1] :])) != UNREADABLE:
        return moves
    # An explanation may follow, on lines of its own, if it does not begin like more moves.
    lines = [line for line in text[labels[-1] :].splitlines() if TOKEN.search(line)]
    answer = list(takewhile(lambda line: _moves_in(line) != UNREADABLE, lines))
    following = next(_tokens_in("".join(lines[len(answer) :][:1])), "")
    is_prose = following.isalpha() and not _as_moves(following) and following not in FILLERS
    return _moves_in("\n".join(answer)) if is_prose else UNREADABLE


def _without_reasoning(text: str, is_open: bool) -> str:
    """If the prompt opened the reasoning, it has only a closing tag. If it was cut off, it has none."""
    kept, start = list[str](), 0
    for tag in REASONING.finditer(text):
        closes = tag["closes"] or tag["closes_bracket"]
        if closes and not is_open:
            kept = []
        elif not is_open:
            kept.append(text[start : tag.start()])
        start, is_open = tag.end(), not closes
    return "\n".join(kept if is_open else [*kept, text[start:]])


def _last_marked(text: str) -> str | None:
    """What the last tag or box holds. A tag that is never closed goes on to the end."""
    last, tag = (-1, -1), -1
    braces: list[int] = []  # where each open box begins, or -1 for a plain brace
    for mark in MARKS.finditer(text):
        if (sign := mark[0].lower()) == "<answer>":
            tag = mark.end()
        elif sign == "</answer>":
            last, tag = max(last, (tag, mark.start())), -1
        elif sign != "}":
            braces.append(-1 if sign == "{" else mark.end())
        elif braces:
            last = max(last, (braces.pop(), mark.start()))
    start, stop = max(last, (tag, len(text)))
    return text[start:stop] if start >= 0 else None


def _tokens_in(text: str) -> Iterator[str]:
    return (token[0].upper() for token in TOKEN.finditer(text))


def _as_moves(token: str) -> str:
    return WORDS.get(token) or ("" if token.strip("UDLR") else token)


def _moves_in(text: str) -> str:
    text = DECORATION.sub(" ", re.sub(r"-{2,}", "--", text.replace("\u2212", "-")))
    words = re.findall(r"-1\b|\w++|[^\s\w\u3002.,:!*`'\"$(){}\[\]\\]", text.replace("_", " "))
    if words and all(NO_SOLUTION.fullmatch(part) for part in re.split("(?<=-1) ", " ".join(words))):
        return ""
    tokens = [token for token in _tokens_in(NUMBERING.sub(" ", text)) if token not in FILLERS]
    count = tokens.pop(0) if tokens and tokens[0].isdecimal() else None  # as problem 15644 prints it
    if not all(token in ARROWS or _as_moves(token) for token in tokens):
        return UNREADABLE
    spelled = "".join(_as_moves(token) for token in tokens if token not in ARROWS)
    drawn = "".join(ARROWS[token] for token in tokens if token in ARROWS)
    # Beside letters or words, arrows must repeat them, or stand between all of them.
    are_separators = len(tokens) == 2 * len(drawn) + 1 and all(ARROWS.get(one) == "R" for one in tokens[1::2])
    moves = spelled or drawn
    is_clear = not spelled or drawn in ("", spelled) or are_separators
    return moves if moves and is_clear and count in (None, str(len(moves))) else UNREADABLE
