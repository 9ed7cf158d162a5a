"""OpenAI's Responses API, used without storing anything at the service."""

from collections.abc import Iterator

from nagori.domain.model import ReasoningDelta, TextDelta, ToolCall, Usage
from nagori.providers.faults import Fault, raise_if_error
from nagori.providers.plan import Plan
from nagori.providers.quirks import Json
from nagori.providers.shaping import Turn
from nagori.providers.wire.base import (
    Delta,
    Reader,
    Wire,
    answered,
    count,
    data_url,
    declaration,
    present,
    tool_call,
)

DELTAS: dict[str, type[Delta]] = {
    "response.output_text.delta": TextDelta,
    "response.reasoning_summary_text.delta": ReasoningDelta,
    "response.reasoning_text.delta": ReasoningDelta,
    "response.refusal.delta": ReasoningDelta,
}
LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")


class Responses(Wire):
    def reply_route(self, model: str) -> str:
        return "/responses"

    def body(self, plan: Plan) -> Json:
        # Here tools are strict unless told otherwise, which forbids optional parameters.
        tools = [{"type": "function", "strict": False, **declaration(it)} for it in plan.tools]
        return {
            "model": plan.model,
            "input": [item for turn in plan.dialogue for item in _items(turn)],
            "stream": True,
            "max_output_tokens": plan.max_tokens,
            **plan.samplers,
            **present(instructions=plan.system.text, tools=tools),
        }

    def reader(self) -> Reader:
        return ResponsesReader()


def _items(turn: Turn) -> Iterator[Json]:
    if turn.role == "tool":
        for part in turn.parts:
            yield {
                "type": "function_call_output",
                "call_id": answered(part).id,
                "output": part.text,
            }
    elif turn.role == "assistant":
        yield from _assistant_items(turn)
    else:
        images = [{"type": "input_image", "image_url": data_url(image)} for image in turn.images]
        text = [{"type": "input_text", "text": turn.text}] if turn.text else []
        yield {"role": turn.role, "content": images + text}


def _assistant_items(turn: Turn) -> Iterator[Json]:
    for part in turn.parts:
        if part.sealed:
            yield from part.sealed
            continue
        if part.text.strip():
            content = [{"type": "output_text", "text": part.text}]
            yield {"type": "message", "role": "assistant", "content": content}
        for call in part.tool_calls:
            fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            yield {"type": "function_call", **fields}


class ResponsesReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._items: list[Json] = []
        self._streamed: set[type[Delta]] = set()

    def read(self, frame: Json) -> Iterator[Delta]:
        event = frame.get("type", "")
        if kind := DELTAS.get(event):
            self._streamed.add(kind)
            yield kind(frame["delta"])
        elif event == "response.reasoning_summary_part.added" and frame.get("summary_index"):
            yield ReasoningDelta("\n\n")
        elif event == "response.output_item.done":
            self._items.append(frame["item"])
        elif event in LAST_EVENTS:
            yield from self._read_whole(frame["response"])
        elif "output" in frame:
            yield from self._read_whole(frame)

    def _read_whole(self, response: Json) -> Iterator[Delta]:
        raise_if_error(response)
        if response.get("status") in ("failed", "cancelled"):
            raise Fault("rejected", response["status"])
        self._items = self._items or response.get("output") or []
        deltas = (delta for item in self._items for delta in _deltas(item))
        yield from (delta for delta in deltas if type(delta) not in self._streamed)
        self.closed = True
        self.usage = _usage(response["usage"]) if response.get("usage") else None
        reason = (response.get("incomplete_details") or {}).get("reason")
        parts = (part for item in self._items for part in item.get("content") or [])
        if reason == "content_filter" or any(part.get("refusal") for part in parts):
            self.ending = "refused"
        else:
            self.ending = "length" if reason or response.get("status") == "incomplete" else "stop"

    def tool_calls(self) -> list[ToolCall]:
        calls = (item for item in self._items if item.get("type") == "function_call")
        return [tool_call(call.get("call_id"), call["name"], call["arguments"]) for call in calls]

    def sealed(self) -> list[Json]:
        # A reasoning item is refused without the item that followed it, so all of them go back.
        return self._items if any(item.get("encrypted_content") for item in self._items) else []


def _deltas(item: Json) -> Iterator[Delta]:
    parts = item.get("content") or []
    if item.get("type") == "reasoning":
        yield ReasoningDelta("\n\n".join(part["text"] for part in item.get("summary") or parts))
    elif item.get("type") == "message":
        for part in parts:
            yield ReasoningDelta(part.get("refusal") or "")
            yield TextDelta(part.get("text") or "")


def _usage(usage: Json) -> Usage:
    return Usage(
        input=count(usage, "input_tokens"),
        output=count(usage, "output_tokens"),
        cache_read=count(usage, "input_tokens_details", "cached_tokens"),
        cache_write=count(usage, "input_tokens_details", "cache_write_tokens"),
        reasoning=count(usage, "output_tokens_details", "reasoning_tokens"),
    )
