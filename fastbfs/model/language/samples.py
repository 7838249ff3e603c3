"""The texts in a logged reply, which may be a chat, a server's response, or a list of several samples."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np

from fastbfs.core.errors import InputError

TEXT_PARTS = ("text", "output_text")
OTHER_PARTS = ("thinking", "redacted_thinking", "reasoning", "refusal", "tool_use", "function_call", "image")


def samples_of_each(replies: Iterable[object], first_row: int = 0) -> list[list[str]]:
    """The samples of each reply. An unknown form is an error: it must not count against the model."""
    found = []
    for row, reply in enumerate(replies, first_row + 1):
        try:
            found.append(_samples_in(reply) or [""])
        except (_UnknownShape, RecursionError) as error:
            shape = f"the reply is not text, a chat or a list of those: {str(error)[:80]}"
            raise InputError(f"row {row}: {shape}") from None
    return found


def is_missing(cell: object) -> bool:
    """None, or a null as pandas gives it."""
    return cell is None or (not isinstance(cell, str) and str(cell)[:5] in ("nan", "<NA>"))


class _UnknownShape(Exception):
    pass


def _samples_in(reply: object) -> list[str]:
    if _is_list(reply) and len(reply) and all(map(_is_message, reply)):
        own = [message for message in reply if _is_the_models(message)]
        if all(message.get("type") in (*TEXT_PARTS, *OTHER_PARTS) for message in reply):
            return [_text_of(reply)]  # these are the parts of one message
        return [_text_of(own[-1].get("content")) if own else ""]
    if _is_list(reply):
        return [sample for one in reply for sample in _samples_in(one)]
    if not isinstance(reply, Mapping):
        return [_text_of(reply)]
    if _is_message(reply):
        return _samples_in([reply])
    for key in ("choices", "message", "output", "text"):
        if reply.get(key) is not None:
            return _samples_in(reply[key])
    raise _UnknownShape(f"it has the keys {list(reply)}")


def _is_list(value: object) -> TypeGuard[Any]:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _is_message(value: object) -> bool:
    """Whether it is a chat message, or a part of one."""
    return isinstance(value, Mapping) and (
        "content" in value or "tool_calls" in value or value.get("type") in (*TEXT_PARTS, *OTHER_PARTS)
    )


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
    raise _UnknownShape(f"it holds {content!r}")
