"""The texts in a logged reply, which may be a chat, a server's response, or a list of several samples."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np

from fastbfs.core.errors import InputError

TEXT_PARTS, REASONING_PARTS = ("text", "output_text"), ("thinking", "redacted_thinking", "reasoning")
OTHER_PARTS = (*REASONING_PARTS, "refusal", "tool_use", "function_call", "image")
HOLDERS = ("choices", "message", "output", "text")  # the keys under which a response has its text
REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")
# How servers say why a reply has ended.
REASON_KEYS = ("finish_reason", "stop_reason", "done_reason")
CUT_OFF = {
    "length",
    "max_tokens",
    "model_length",
    "model_context_window_exceeded",
    "content_filter",
    "incomplete",
}
FAILED = {"error", "failed", "cancelled", "abort"}
CLOSED_REASONING = "<think></think>"  # stands for reasoning that the server has set apart


def samples_of_each(replies: Iterable[object], first_row: int = 0) -> list[list[str]]:
    """The samples of each reply. An unknown form or a server's failure must not count against the model."""
    found = []
    for row, reply in enumerate(as_python(replies), first_row + 1):
        try:
            found.append(_samples_in(as_python(reply)) or [""])
        except RecursionError:
            raise InputError(f"row {row}: {_unknown('it is nested too deeply')}") from None
        except InputError as error:
            raise InputError(f"row {row}: {error}") from None
    return found


def as_python(column: Any) -> Any:
    """An Arrow column or value as Python's own; anything else as it is."""
    if hasattr(column, "to_pylist"):
        return column.to_pylist()
    return column.as_py() if hasattr(column, "as_py") else column


def is_missing(cell: object) -> bool:
    """None, or a null as pandas gives it."""
    return cell is None or (not isinstance(cell, str) and str(cell)[:5] in ("nan", "<NA>"))


def _samples_in(reply: object) -> list[str]:
    if _is_list(reply):
        is_one = len(reply) and all(map(_is_message, reply)) and not all(map(_is_whole_response, reply))
        return [_last_words(reply)] if is_one else [sample for one in reply for sample in _samples_in(one)]
    if not isinstance(reply, Mapping):
        return [_text_of(reply)]
    is_cut_off = _is_cut_off(reply)
    if _is_message(reply):
        return [_last_words([reply])]
    if key := _holder_in(reply):
        return ["" if is_cut_off else sample for sample in _samples_in(reply[key])]
    if is_cut_off or all(value is None for value in reply.values()):
        return [""]
    raise _unknown(f"it has the keys {list(reply)}")


def _last_words(messages: Any) -> str:
    """The model's last message in a chat; or the text of one message, given its parts."""
    if all(part.get("type") in (*TEXT_PARTS, *OTHER_PARTS) for part in messages):
        last = {"content": messages}
    else:
        last = next(filter(_is_the_models, messages[::-1]), {})
    content = last.get("content")
    parts = [*messages, *(content if _is_list(content) else ())]
    has_part = any(isinstance(part, Mapping) and part.get("type") in REASONING_PARTS for part in parts)
    is_apart = has_part or any(isinstance(last.get(key), str) and last[key] for key in REASONING_KEYS)
    return "" if _is_cut_off(last) else (CLOSED_REASONING if is_apart else "") + _text_of(content)


def _is_cut_off(response: Mapping[str, Any]) -> bool:
    """Raises if the server has failed."""
    said = {str(response.get(key)).lower() for key in (*REASON_KEYS, "status", "object", "type")}
    error = response.get("error")
    if said & FAILED or (error and not is_missing(error)):
        cause = error or response.get("message") or min(said & FAILED)
        raise InputError(f"the server failed, so there is no reply to score: {str(cause)[:120]}")
    return bool(said & CUT_OFF)


def _is_list(value: object) -> TypeGuard[Any]:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _holder_in(response: Mapping[str, Any]) -> str | None:
    return next((key for key in HOLDERS if response.get(key) is not None), None)


def _is_message(value: object) -> bool:
    """Whether it is a chat message, or a part of one. Arrow gives every row the keys of all, with nulls."""
    if not isinstance(value, Mapping):
        return False
    if value.get("content") is not None or value.get("type") in (*TEXT_PARTS, *OTHER_PARTS):
        return True
    return ("content" in value or "tool_calls" in value) and not _holder_in(value)


def _is_whole_response(message: Mapping[str, Any]) -> bool:
    return _is_the_models(message) and any(message.get(key) is not None for key in REASON_KEYS)


def _is_the_models(message: Mapping[str, Any]) -> bool:
    return message.get("role") in (None, "assistant", "model") and message.get("type") not in OTHER_PARTS


def _text_of(content: object) -> str:
    if isinstance(content, str | bytes):
        return content if isinstance(content, str) else content.decode(errors="replace")
    if _is_list(content):
        return "".join(map(_text_of, content))
    if isinstance(content, Mapping) and content.get("type") in (*TEXT_PARTS, *OTHER_PARTS):
        return _text_of(content.get("text")) if content["type"] in TEXT_PARTS else ""
    if is_missing(content):
        return ""
    raise _unknown(f"it holds {content!r}")


def _unknown(shape: str) -> InputError:
    return InputError(f"the reply is not text, a chat or a list of those: {shape[:80]}")
