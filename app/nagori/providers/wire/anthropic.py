"""Anthropic's Messages API."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from nagori.domain.model import Ending, PromptMessage, ReasoningDelta, TextDelta, ToolCall, Usage
from nagori.providers.plan import Plan
from nagori.providers.quirks import Json
from nagori.providers.shaping import Turn
from nagori.providers.wire.base import (
    Delta,
    Reader,
    Wire,
    answered,
    base64_of,
    cache_marked,
    count,
    declaration,
    parsed_arguments,
    present,
    tool_call,
)

# Later versions refuse every sampler, whatever the model.
VERSION = "2023-06-01"
ENDINGS: dict[str, Ending] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refused",
    "schema_enforcement_failed": "refused",
}


class Anthropic(Wire):
    models_route = "/models?limit=1000"

    def reply_route(self, model: str) -> str:
        return "/messages"

    def base_path(self, typed: str) -> str:
        # Anthropic's own clients add `/v1`, so compatible services publish addresses without it.
        path = super().base_path(typed)
        return f"{path}/v1" if path == typed and not re.search(r"/v\d\w*$", path) else path

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": VERSION} | ({"x-api-key": key} if key else {})

    def body(self, plan: Plan) -> Json:
        tools = [declaration(tool, "input_schema") for tool in plan.tools]
        return {
            "model": plan.model,
            "messages": [_message(turn) for turn in plan.dialogue],
            "stream": True,
            "max_tokens": plan.max_tokens,
            **plan.samplers,
            **present(system=_message(plan.system)["content"], tools=tools),
        }

    def reader(self) -> Reader:
        return AnthropicReader()

    def next_models_route(self, page: Any) -> str | None:
        if page.get("has_more"):
            return f"{self.models_route}&after_id={quote(page['last_id'])}"
        return None


def _message(turn: Turn) -> Json:
    blocks = [block for part in turn.parts for block in cache_marked(list(_blocks(part)), part)]
    return {"role": "user" if turn.role == "tool" else turn.role, "content": turn.sealed + blocks}


def _blocks(message: PromptMessage) -> Iterator[Json]:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": answered(message).id}
        yield result | present(content=message.text)
        return
    for image in message.images:
        source = {"type": "base64", "media_type": image.media_type, "data": base64_of(image)}
        yield {"type": "image", "source": source}
    if message.text.strip():
        yield {"type": "text", "text": message.text}
    for call in message.tool_calls:
        yield {
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": parsed_arguments(call),
        }


class AnthropicReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: dict[int, Json] = {}
        self._counts: Json = {}

    def read(self, frame: Json) -> Iterator[Delta]:
        match frame.get("type"):
            case "message":
                yield from self._read_message(frame)
            case "message_start":
                yield from self._read_message(frame["message"])
            case "content_block_start":
                yield from self._start_block(frame["index"], frame["content_block"])
            case "content_block_delta":
                yield from self._extend_block(frame["index"], frame["delta"])
            case "message_delta":
                yield from self._read_message(frame["delta"] | {"usage": frame.get("usage")})
            case "message_stop":
                self.closed, self.ending = True, self.ending or "stop"

    def _read_message(self, message: Json) -> Iterator[Delta]:
        for index, block in enumerate(message.get("content") or []):
            yield from self._start_block(index, block)
        if usage := message.get("usage"):
            # Later counts are totals, and replace earlier ones.
            self._counts |= present(**usage)
            self.usage = _usage(self._counts)
        if reason := message.get("stop_reason"):
            self.ending = ENDINGS.get(reason, "stop")
            yield ReasoningDelta((message.get("stop_details") or {}).get("explanation") or "")

    def _start_block(self, index: int, block: Json) -> Iterator[Delta]:
        self._blocks[index] = dict(block)
        yield ReasoningDelta(block.get("thinking") or "")
        yield TextDelta(block.get("text") or "")

    def _extend_block(self, index: int, delta: Json) -> Iterator[Delta]:
        block = self._blocks.setdefault(index, {})
        for name in delta.keys() & {"thinking", "signature", "partial_json"}:
            block[name] = (block.get(name) or "") + delta[name]
        yield ReasoningDelta(delta.get("thinking") or "")
        yield TextDelta(delta.get("text") or "")

    def tool_calls(self) -> list[ToolCall]:
        return [
            tool_call(
                block.get("id"), block["name"], block.get("partial_json") or block.get("input")
            )
            for block in self._of_types("tool_use")
        ]

    def sealed(self) -> list[Json]:
        return self._of_types("thinking", "redacted_thinking")

    def _of_types(self, *types: str) -> list[Json]:
        return [block for block in self._blocks.values() if block.get("type") in types]


def _usage(counts: Json) -> Usage:
    read = count(counts, "cache_read_input_tokens")
    written = count(counts, "cache_creation_input_tokens")
    return Usage(
        input=count(counts, "input_tokens") + read + written,
        output=count(counts, "output_tokens"),
        cache_read=read,
        cache_write=written,
        reasoning=count(counts, "output_tokens_details", "thinking_tokens"),
    )
