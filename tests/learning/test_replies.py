"""Prompts, the replies of language models, and how hard a puzzle is."""

import hashlib
import json
from collections import Counter

import pytest
from support import BOARD, DATA, GRID, HOPELESS, ONE_MOVE, cli, output_of, refusal

import fastbfs
from fastbfs import Verdict, tilt, walk
from fastbfs.learning.replies import UNREADABLE, extract
from fastbfs.learning.samples import samples_of_each

REPLIES = {
    "ULD": [
        "uld",
        "<answer>R</answer> No, wait. <answer>U, L, D</answer> Done.",
        r"So $\boxed{\text{up, left, down}}$.",
        "**Answer:** `ULD`\n\nThis is the shortest.",
        "Answer: R\nFinal answer:\n1. Up\n2. Left\n3. Down",
        "<think><answer>R</answer></think>['U', 'L', 'D']",
        "I try R.</think>\u2191 \u2190 \u2193",
        "up \u2192 left \u2192 down",
        "U -> L -> D",
        "3\nULD",
        "<answer>ULD",
        "So the answer is ULD.",
        "**The answer is** ULD.",
        "Answer: R. No, wait. So the answer is **ULD**. It is the shortest!",
        "Answer: ULD\nI have checked that the answer is right.",
        "The answer is ULD because blue then stays.",
        "Answer: ULD \u2705",
        "\\boxed{ULD} does it \U0001f389",
        "$$\n\\boxed{ULD}\n$$",
        r"\boxed{ULD} **This is the shortest**",
        "analysisMaybe <answer>R</answer>.assistantfinalULD",
        "<|channel|>analysis<|message|>Answer: R<|end|><|channel|>final<|message|>ULD<|return|>",
        {"choices": [{"text": "ULD", "finish_reason": "stop"}], "content": None, "error": None},
        "<answer>ULD</answer>, in the <answer> tags.",
        "<|begin_of_thought|>Answer: R<|end_of_thought|>ULD</s>",
        "[Reasoning] Up first.\nAnswer: ULD",
        {"choices": [{"text": "ULD", "index": 0}]},
        {
            "output": [
                {"type": "reasoning"},
                {"type": "message", "content": [{"type": "output_text", "text": "ULD"}]},
            ]
        },
        [
            {"type": "thinking", "thinking": "R"},
            {"type": "text", "text": "UL"},
            {"type": "text", "text": "D"},
        ],
        [{"role": "user", "content": "R"}, {"role": "assistant", "content": "ULD"}],
    ],
    "": ["-1", "<answer> -1 </answer>", "Answer: No solution.", r"\boxed{-1}"],
    UNREADABLE: [
        "",
        None,
        "<answer></answer>",
        r"Perhaps \boxed{R} works here, although the blue one might",
        "<answer>R</answer>, but,",
        "<answer>R</answer> But the **",
        "Answer: R\nBut wait, the blue",
        "Answer: U, L,",
        "<answer>R</answer><think>Or is it?",
        "analysisMaybe <answer>R</answer>.",
        {"choices": [{"message": {"content": "<answer>R</answer>"}, "finish_reason": "length"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "R"}], "stop_reason": "max_tokens"},
        {"status": "incomplete", "output": [{"type": "message", "content": "R"}]},
        "<think>Answer: ULD",
        "<answer>ULD</answer> No: <answer>",
        [{"role": "assistant", "content": None}],
        "I would go up and hope.",
        "Answer: U or L",
        "Answer: 2 ULD",
        "Answer: -1 ULD",
        [{"role": "user", "content": "ULD"}],
    ],
}


@pytest.mark.parametrize(("moves", "reply"), [(moves, one) for moves in REPLIES for one in REPLIES[moves]])
def test_the_final_answer_is_found(moves, reply):
    assert [extract(sample) for sample in samples_of_each([reply])[0]] == [moves]


@pytest.mark.parametrize(
    "piece",
    ["<answer>", r"\boxed{", "<think>", "Answer:", "1", " ", "-", "*", "-1 x", "<a", "<|", "<answer> and"],
)
def test_a_megabyte_of_open_marks_is_unreadable(piece):
    assert extract(piece * (2**20 // len(piece))) == UNREADABLE


def test_silence_earns_nothing_and_a_longer_win_earns_a_share():
    puzzles = [HOPELESS, HOPELESS, ONE_MOVE, "1 3 0\nS0H", ONE_MOVE]
    replies = ["", "<answer>-1</answer>", "Answer: up, down, up, right", "RR", "-1"]
    assert fastbfs.reward(completions=replies, puzzle=puzzles, prompts=None) == [0, 1, 0.25, 1, 0]
    assert tilt.score(tilt.parse(HOPELESS), [""], extract=True).verdicts[0] == Verdict.UNREADABLE


def test_each_sample_has_its_own_record(tmp_path):
    rows = [
        {"puzzle": ONE_MOVE, "moves": ["Answer: R", "Hmm."], "model": "=a"},
        {"puzzle": BOARD, "moves": "Answer: U", "model": "b"},
    ]
    text, flags = "\n".join(map(json.dumps, rows)), ["--by", "model", "--keep", "model", "--json"]
    summary = output_of("score", "-", "--extract", *flags, "-o", tmp_path / "out.jsonl", stdin=text)
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(one["index"], one["model"], one["verdict"]) for one in records] == [
        (0, "=a", "optimal"),
        (0, "=a", "unreadable"),
        (1, "b", "unfinished"),
    ]
    assert "=a" in json.dumps(json.loads(summary))
    assert "--extract" in cli("score", "-", stdin=json.dumps(rows[1])).stderr


@pytest.mark.parametrize("path", sorted((DATA / "replies").glob("*.jsonl")), ids=lambda path: path.stem)
def test_replies_as_models_write_them_and_tools_log_them(path):
    records = output_of("score", path, "--extract", "--keep", "expected", "-o", "-").splitlines()
    assert len(records) == len(path.read_text(encoding="utf-8").splitlines())
    assert [one for one in map(json.loads, records) if one["verdict"] != one["expected"]] == []


@pytest.mark.parametrize(
    "reply",
    [
        7,
        {"response": "R"},
        [{"from": "gpt", "value": "R"}],
        [["R", 0.5]],
        {"content": [{"type": "new"}]},
        [{"type": "new", "content": "R"}],
    ],
)
def test_a_shape_that_is_not_known_is_an_error_and_no_verdict(reply):
    rows = "\n".join(json.dumps({"puzzle": ONE_MOVE, "moves": one}) for one in ("R", reply))
    assert "row 2: the reply is not text" in refusal("score", "-", "--extract", stdin=rows)
    with pytest.raises(fastbfs.InputError, match="row 2"):
        fastbfs.reward(["R", reply], [ONE_MOVE] * 2)


def test_reasoning_that_the_prompt_opened_must_be_closed():
    replies = ["Maybe <answer>R</answer>, but", "Maybe <answer>L</answer></think><answer>R</answer>"]
    assert fastbfs.reward(replies, [ONE_MOVE] * 2, starts_in_reasoning=True) == [0, 1]
    verdicts = walk.score(
        walk.parse("1 2 0\nSH\n" * 2), replies, extract=True, starts_in_reasoning=True
    ).verdicts
    assert verdicts.tolist() == [Verdict.UNREADABLE, Verdict.OPTIMAL]
    row = json.dumps({"puzzle": ONE_MOVE, "moves": replies[0]})
    assert "unreadable" in output_of("score", "-", "--extract", "--starts-in-reasoning", "-o", "-", stdin=row)


def test_reasoning_that_the_server_has_set_apart_is_closed():
    replies = [
        [{"role": "assistant", "reasoning_content": "Hmm.", "content": "R"}],
        {"content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "R"}]},
        [{"role": "assistant", "reasoning_content": None, "content": "R"}],
    ]
    assert fastbfs.reward(replies, [ONE_MOVE] * 3, starts_in_reasoning=True) == [1, 1, 0]


def test_whole_responses_in_a_list_are_samples():
    responses = [{"role": "assistant", "content": text, "stop_reason": "end_turn"} for text in "RLU"]
    assert samples_of_each([responses]) == [["R", "L", "U"]]


@pytest.mark.parametrize(
    "failure",
    [{"type": "error", "content": "R"}, {"object": "error", "message": "R"}, {"error": {"message": "busy"}}],
)
def test_a_servers_failure_is_an_error_and_no_verdict(failure):
    with pytest.raises(fastbfs.InputError, match="row 2: the server failed"):
        fastbfs.reward(["R", failure], [ONE_MOVE] * 2)


def ending_with(word):
    """A right reply in each place where a server or a log keeps the reason."""
    message = {"role": "assistant", "content": "R"}
    return [
        {"choices": [{"message": message, "finish_reason": word, "stop_reason": 128009}]},
        {"choices": [{"text": "R", "finish_reason": word, "stop_reason": "length"}]},
        message | {"stop_reason": word, "finish_reason": None},
        {"message": message, "done_reason": word},
        {"status": word, "output": [message]},
        {"status": "completed", "output": [message | {"status": word}]},
        {"text": "R", "meta_info": {"finish_reason": {"type": word, "matched": 2}}},
        {"type": "ai", "content": "R", "response_metadata": {"finish_reason": word}},
        [{"type": "human", "content": "L"}, message | {"response_metadata": {"stop_reason": word}}],
    ]


@pytest.mark.parametrize(
    ("word", "reward"),
    [
        *((word, 1) for word in ("stop", "STOP", "end_turn", "stop_sequence", "completed")),
        *((word, 1) for word in ("tool_calls", "tool_use", "function_call", "eos_token")),
        *((word, 0) for word in ("length", "MAX_TOKENS", "repetition", "pause_turn", "refusal")),
    ],
)
def test_only_a_finished_reply_earns_a_reward(word, reward):
    replies = ending_with(word)
    assert fastbfs.reward(replies, [ONE_MOVE] * len(replies)) == [reward] * len(replies)


@pytest.mark.parametrize("word", ["queued", "insufficient_system_resource", "failed", "abort", "brand_new"])
def test_any_other_ending_is_an_error_that_names_it(word):
    for reply in ending_with(word):
        with pytest.raises(fastbfs.InputError, match=f"row 2: its \\w+ is '{word}'"):
            fastbfs.reward(["R", reply], [ONE_MOVE] * 2)


@pytest.mark.parametrize(
    "tools",
    [
        {"type": "mcp_call", "output": "L", "status": "failed", "error": "no such tool"},
        {"type": "mcp_list_tools", "tools": []},
        {"type": "function_call_output", "output": [{"type": "text", "text": "L"}]},
        {"type": "code_interpreter_call", "status": "interpreting"},
        {"type": "web_search_tool_result", "content": [{"type": "text", "text": "L"}]},
        {"type": "tool", "content": "L", "status": "error"},
    ],
    ids=lambda item: item["type"],
)
def test_nothing_that_belongs_to_a_tool_is_read(tools):
    part = {"type": "text", "text": "R"}
    message = {"type": "message", "role": "assistant", "content": [tools, part, tools]}
    replies = [
        {"output": [tools, message, tools]},
        [message, tools],
        message,
        [part, tools],
        {"output": [tools]},
    ]
    assert samples_of_each(replies) == [["R"]] * 4 + [[""]]


@pytest.mark.parametrize("form", ["list", "array", "chunks"])
def test_a_null_is_no_solution_as_moves_and_unreadable_as_a_reply(form):
    import pyarrow as pa

    def column(cells):
        chunks = pa.chunked_array([cells[:1], cells[1:]], "string")
        return {"list": cells, "array": pa.array(cells), "chunks": chunks}[form]

    boards, cells = tilt.parse(ONE_MOVE + HOPELESS), column(["R", None])
    assert tilt.score(boards, cells).verdicts.tolist() == [Verdict.OPTIMAL] * 2
    assert tilt.score(boards, cells, extract=True).verdicts.tolist() == [Verdict.OPTIMAL, Verdict.UNREADABLE]
    assert fastbfs.reward(cells, column([ONE_MOVE, HOPELESS])) == [1, 0]


def test_a_row_of_another_task_gets_no_reward():
    assert fastbfs.reward([{"other": 4}, "R"], [None, ONE_MOVE]) == [None, 1]
    with pytest.raises(fastbfs.InputError, match="row 2"):
        fastbfs.reward(["4", "R"], [None, ""])


def test_prompts_never_change():
    texts = [*tilt.prompts(tilt.parse(BOARD)), *walk.prompts(walk.parse(GRID), spaced=True)]
    assert BOARD[4:] in texts[0] and "S 1 9 0" in texts[1] and "12" in texts[1]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == "5c15ced992eea055"


def counted(kind, puzzle):
    """Move sequences are replayed by the reference, and one is kept for each state."""

    def state_after(moves):
        states = kind.reference.replay(puzzle, moves)
        if len(states) <= len(moves) or None in states[-1]:
            return None
        return states[-1] if kind is tilt else tuple(states[-2:])

    lines = {state_after(""): ""}
    level, answer, solutions = Counter(lines.keys()), -1, 0
    while level:
        following, known = Counter(), set(lines)
        for state, ways in level.items():
            for moves in (lines[state] + move for move in "UDLR"):
                if kind.reference.is_solution(puzzle, moves):
                    if answer in (-1, len(moves)):
                        answer, solutions = len(moves), solutions + ways
                elif (after := state_after(moves)) is not None and after not in known:
                    lines.setdefault(after, moves)
                    following[after] += ways
        level = following
    return answer, solutions, len(lines)


@pytest.mark.kernels
@pytest.mark.parametrize("kind", [tilt, walk])
@pytest.mark.parametrize("size", [(4, 5), (8, 7), (5, 12)])
def test_difficulty_is_what_the_reference_counts(kind, size):
    puzzles = kind.generate(40, size=size, seed=3)
    found = [list(map(int, one)) for one in zip(*kind.difficulty(puzzles), strict=True)]
    assert found == [list(counted(kind, one)) for one in puzzles]


def test_the_count_of_solutions_stops_at_its_cap():
    open_ground = walk.Grid(["S" + "0" * 49, *["0" * 50] * 48, "0" * 49 + "H"], 0)
    assert walk.difficulty(open_ground).solutions == 2**63 - 1
