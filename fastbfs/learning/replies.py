"""Finding the moves in a language model's reply, by the rule in docs/learning.md. Every step is one pass."""

import re
from collections.abc import Iterator
from itertools import takewhile

UNREADABLE = "?"  # as moves; "" says that there is no solution

# Such as <think>, </seed:think>, [THINK], <|end_of_thought|>, and gpt-oss's channels.
REASONING = re.compile(
    r"[<\u25c1]\|?(?:(?P<closes>/|end_(?:of_)?)|start_|begin_of_)?(?:\w{1,20}:)?"
    r"(?:think|thinking|thought|reasoning)\|?[>\u25b7]|\[(?P<closes_bracket>/)?(?-i:THINK)\]|"
    r"(?-i:\A\s*+analysis(?![\s:,.])|<\|channel\|>analysis|(?P<final>assistantfinal|<\|channel\|>final))",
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
LABEL_IN_A_SENTENCE = re.compile(r"\banswer[*_]{0,2} is\b", re.I)
SENTENCE_END = re.compile(r"\n|(?<=[.!\u3002])(?<!(?<!-)\d\.)[*_`]*+ |,? (?=(?:because|since|which) )")
BREAKS_OFF = re.compile(r"(?:[\w,;:(\[{=+&\\\uff0c\u3001\u2013\u2014]|\w-|\w (?:-|[*_`\"'$]{1,3}))\Z")
EMOJI = r"[\ufe0f\u2705\u2713\u2714\u2728\u2b50\U0001f300-\U0001faff]"
DECORATION = re.compile(r"\\(?:text\w*|math[a-z]{2}|q?quad)\b|\\[,; ]|```[a-z]+$|-+>|=>|" + EMOJI, re.M)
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
    if marked := _last_marked(text):
        return UNREADABLE if _breaks_off(text[marked.stop + 1 :]) else _moves_in(text[marked])
    label, in_a_sentence = (_end_of_last(one, text) for one in (LABEL, LABEL_IN_A_SENTENCE))
    # After a label, "the answer is right" is praise, and so is any such sentence that holds no moves.
    is_praise = label and re.match(r"\W*right\W*$", text[in_a_sentence:])
    if in_a_sentence > label and not is_praise:
        moves = _moves_after_label(text[in_a_sentence:])
        if moves != UNREADABLE or not label:
            return moves
    return _moves_after_label(text[label:]) if label else _moves_in(text)


def _end_of_last(pattern: re.Pattern[str], text: str) -> int:
    return max((found.end() for found in pattern.finditer(text)), default=0)


def _moves_after_label(text: str) -> str:
    """A finished explanation may follow, if it does not begin like more moves."""
    if (moves := _moves_in(text)) != UNREADABLE:
        return UNREADABLE if text.rstrip().endswith((",", "->", " then", " and")) else moves
    sentences = [one for one in SENTENCE_END.split(text) if TOKEN.search(one)]
    answer = list(takewhile(lambda one: _moves_in(one) != UNREADABLE, sentences))
    following = next(_tokens_in("".join(sentences[len(answer) :][:1])), "")
    is_prose = following.isalpha() and not _as_moves(following) and following not in FILLERS
    return _moves_in("\n".join(answer)) if is_prose and not _breaks_off(text) else UNREADABLE


def _breaks_off(ending: str) -> bool:
    """Whether what follows the answer stops in mid-sentence. A lone `_` closes Markdown, as `*` does."""
    return bool(BREAKS_OFF.search(ending.rstrip().replace("_", "*")[-6:]))


def _without_reasoning(text: str, is_open: bool) -> str:
    """Reasoning that the prompt opened has only a closing tag. If it is never closed, nothing is left."""
    kept = list[str]()
    start = 0
    for tag in REASONING.finditer(text):
        closes = tag["closes"] or tag["closes_bracket"] or tag["final"]
        if closes and not is_open:
            kept = []
        elif not is_open:
            kept.append(text[start : tag.start()])
        start = tag.end()
        is_open = not closes
    return "" if is_open else "\n".join([*kept, text[start:]])


def _last_marked(text: str) -> slice | None:
    """Where the last tag or box has its content. A tag that is never closed goes on to the end."""
    last = (-1, -1)
    tag = -1
    braces: list[int] = []  # where each open box begins, or -1 for a plain brace
    for mark in MARKS.finditer(text):
        if (sign := mark[0].lower()) == "<answer>":
            tag = mark.end()
        elif sign == "</answer>":
            last = max(last, (tag, mark.start()))
            tag = -1
        elif sign != "}":
            braces.append(-1 if sign == "{" else mark.end())
        elif braces:
            last = max(last, (braces.pop(), mark.start()))
    start, stop = max(last, (tag, len(text)))
    return slice(start, stop) if start >= 0 else None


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
    has_an_arrow_in_each_gap = len(tokens) == 2 * len(drawn) + 1
    are_separators = has_an_arrow_in_each_gap and all(ARROWS.get(one) == "R" for one in tokens[1::2])
    moves = spelled or drawn
    is_clear = not spelled or drawn in ("", spelled) or are_separators
    has_the_right_count = count in (None, str(len(moves)))
    return moves if moves and is_clear and has_the_right_count else UNREADABLE
