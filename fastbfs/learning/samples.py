"""The texts in a logged reply, which may be a chat, a server's response, or a list of several samples.

An *item* is a message or a part of one. Arrow gives every row the keys of all rows, so a null means nothing.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeGuard

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.tables.cells import as_python, is_missing

Item = Mapping[str, Any]

HOLDERS = ("choices", "message", "output", "text")  # the keys under which a response has its text
MODELS_ROLES = ("assistant", "model")
MODELS_TYPES = (None, "message", "ai", "assistant")
OTHER_SPEAKERS = ("human", "user", "system")
TEXT_PARTS = ("text", "output_text")
REASONING_PARTS = ("thinking", "redacted_thinking", "reasoning")
KNOWN_PARTS = (*TEXT_PARTS, *REASONING_PARTS, "refusal", "image")
# Such as `tool_use`, `web_search_call`, `function_call_output`, `mcp_list_tools` and `code_execution_result`.
TOOLS_TYPE = re.compile(r"tool|^function|^mcp_|_call(_output)?$|_result$")
REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")
CLOSED_REASONING = "<think></think>"  # stands for reasoning that the server has set apart

# How servers say why a reply has ended. A word in neither set is an error, because a guess would be a reward.
REASON_KEYS = ("finish_reason", "stop_reason", "done_reason", "finishReason", "stopReason")
METADATA_KEYS = ("meta_info", "response_metadata")
FINISHED = {
    *("stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
}
CUT_OFF = {
    *("length", "max_tokens", "model_length", "model_context_window_exceeded", "incomplete"),
    *("repetition", "pause_turn", "compaction"),
    *("refusal", "content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii"),
}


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


def _samples_in(reply: object) -> list[str]:
    if _is_list(reply):
        if _is_one_reply(reply):
            return [_last_words(reply)]
        return [sample for one in reply for sample in _samples_in(one)]
    if not isinstance(reply, Mapping):
        return [_text_of(reply)]
    is_cut_off = not _belongs_to_a_tool(reply) and _is_cut_off(reply)
    if _is_item(reply):
        return [_last_words([reply])]
    if key := _holder_in(reply):
        return ["" if is_cut_off else sample for sample in _samples_in(reply[key])]
    if is_cut_off or all(value is None for value in reply.values()):
        return [""]
    raise _unknown(f"it has the keys {list(reply)}")


def _is_one_reply(values: Any) -> bool:
    """Whether a list is a chat, or the parts of one message. If not, it holds several samples."""
    return len(values) > 0 and all(map(_is_item, values)) and not all(map(_is_whole_response, values))


def _last_words(items: Iterable[Item]) -> str:
    """The model's last message in a chat; or the text of one message, given its parts."""
    own = [item for item in items if not _belongs_to_a_tool(item)]
    last: Item = {"content": own}
    if not all(map(_is_part, own)):
        last = next(filter(_is_the_models, reversed(own)), {})
    if _is_cut_off(last):
        return ""
    content = last.get("content")
    parts = [*own, *content] if _is_list(content) else own
    has_reasoning_part = any(_type_of(part) in REASONING_PARTS for part in parts)
    has_reasoning_key = any(isinstance(last.get(key), str) and last[key] for key in REASONING_KEYS)
    reasoning = CLOSED_REASONING if has_reasoning_part or has_reasoning_key else ""
    return reasoning + _text_of(content)


def _is_cut_off(response: Item) -> bool:
    """Raises unless the response is known to be either finished or cut off."""
    error = response.get("error")
    has_error = bool(error) and not is_missing(error)
    if has_error or "error" in (response.get("object"), response.get("type")):
        cause = error if has_error else response.get("message")
        raise InputError(f"the server failed, so there is no reply to score: {str(cause)[:120]}")
    is_cut_off = False
    for key, word in _endings_in(response, (*REASON_KEYS, "status")):
        if word.lower() not in FINISHED | CUT_OFF:
            cause = f"its {key} is {word[:60]!r}, which is not known to mean finished or cut off"
            raise InputError(f"{cause}: repeat that request, leave the row out, or pass only its text")
        is_cut_off |= word.lower() in CUT_OFF
    return is_cut_off


def _endings_in(response: Item, keys: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the keys that it or its metadata has, with the word under it."""
    for place in (response, *map(response.get, METADATA_KEYS)):
        if not isinstance(place, Mapping):
            continue
        said = {key: place[key] for key in keys if not is_missing(place.get(key)) and place[key] != ""}
        if "finish_reason" in said:
            said.pop("stop_reason", None)  # vLLM puts its stop token or string there
        for key, reason in said.items():
            yield key, _type_of(reason) or str(reason)  # SGLang's reason is an object with a type


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, bytes):
        return content.decode(errors="replace")
    if _is_list(content):
        return "".join(map(_text_of, content))
    if isinstance(content, Mapping) and _type_of(content) in TEXT_PARTS:
        return _text_of(content.get("text"))
    if _is_part(content) or _belongs_to_a_tool(content) or is_missing(content):
        return ""
    raise _unknown(f"it holds {content!r}")


def _is_list(value: object) -> TypeGuard[Any]:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _holder_in(response: Item) -> str | None:
    return next((key for key in HOLDERS if response.get(key) is not None), None)


def _type_of(value: object) -> str | None:
    named = value.get("type") if isinstance(value, Mapping) else None
    return named if isinstance(named, str) else None


def _is_part(value: object) -> bool:
    return _type_of(value) in KNOWN_PARTS


def _belongs_to_a_tool(value: object) -> bool:
    """Its text is not the model's, and its status says nothing of the reply."""
    return bool(TOOLS_TYPE.search(_type_of(value) or ""))


def _is_item(value: object) -> bool:
    if not isinstance(value, Mapping):
        return False
    if value.get("content") is not None or _is_part(value) or _belongs_to_a_tool(value):
        return True
    return ("content" in value or "tool_calls" in value) and not _holder_in(value)


def _is_the_models(item: Item) -> bool:
    """Some logs give a message a type in place of a role. An unknown type is an error."""
    if item.get("role") is not None:
        return item["role"] in MODELS_ROLES
    if _is_part(item) or _belongs_to_a_tool(item) or _type_of(item) in OTHER_SPEAKERS:
        return False
    if _type_of(item) not in MODELS_TYPES:
        raise _unknown(f"it has an item of the type {item['type']!r}")
    return True


def _is_whole_response(item: Item) -> bool:
    return _is_the_models(item) and any(_endings_in(item, REASON_KEYS))


def _unknown(shape: str) -> InputError:
    return InputError(
        f"the reply is not text, a chat or a list of those, so pass only its text: {shape[:80]}"
    )
