"""Ollama's own API, which unlike its `/v1` can set the context size."""

from collections.abc import Iterator
from typing import Any

from nagori.domain.model import ReasoningDelta, TextDelta, ToolCall, Usage
from nagori.providers.plan import Plan
from nagori.providers.quirks import Json
from nagori.providers.shaping import Turn
from nagori.providers.wire.base import (
    Delta,
    ModelInfo,
    Reader,
    Wire,
    answered,
    base64_of,
    count,
    declaration,
    given_id,
    parsed_arguments,
    present,
    tool_call,
)


class Ollama(Wire):
    usual_base = ""
    pasted_routes = "/api(/chat|/generate|/tags)?|/v1(/chat/completions)?"
    models_route = "/api/tags"

    def reply_route(self, model: str) -> str:
        return "/api/chat"

    def body(self, plan: Plan) -> Json:
        tools = [{"type": "function", "function": declaration(tool)} for tool in plan.tools]
        return {
            "model": plan.model,
            "messages": [message for turn in plan.turns for message in _messages(turn)],
            "stream": True,
            "options": {"num_ctx": plan.context, "num_predict": plan.max_tokens, **plan.samplers},
            **present(tools=tools),
        }

    def reader(self) -> Reader:
        return OllamaReader()

    def models(self, page: Any) -> list[ModelInfo]:
        return [ModelInfo(str(entry["name"])) for entry in page["models"] or []]


def _messages(turn: Turn) -> list[Json]:
    if turn.role == "tool":
        return [
            {"role": "tool", "tool_name": answered(part).name, "content": part.text}
            | present(tool_call_id=given_id(answered(part)))
            for part in turn.parts
        ]
    optional = present(
        images=[base64_of(image) for image in turn.images],
        thinking="".join(item.get("thinking", "") for item in turn.sealed),
        tool_calls=[
            {"function": {"name": call.name, "arguments": parsed_arguments(call)}}
            | present(id=given_id(call))
            for call in turn.tool_calls
        ],
    )
    return [{"role": turn.role, "content": turn.text, **optional}]


class OllamaReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._calls: list[ToolCall] = []
        self._thinking: list[str] = []

    def read(self, frame: Json) -> Iterator[Delta]:
        message = frame.get("message") or {}
        self._thinking.append(message.get("thinking") or "")
        yield ReasoningDelta(self._thinking[-1])
        yield TextDelta(message.get("content") or "")
        for call in message.get("tool_calls") or []:
            function = call["function"]
            self._calls.append(
                tool_call(call.get("id"), function["name"], function.get("arguments"))
            )
        if frame.get("done"):
            self.closed = True
            self.ending = "length" if frame.get("done_reason") == "length" else "stop"
            self.usage = Usage(
                input=count(frame, "prompt_eval_count"),
                output=count(frame, "eval_count"),
                cache_read=count(frame, "prompt_eval_cached_count"),
            )

    def tool_calls(self) -> list[ToolCall]:
        return self._calls

    def sealed(self) -> list[Json]:
        thinking = "".join(self._thinking)
        return [{"thinking": thinking}] if thinking and self._calls else []
