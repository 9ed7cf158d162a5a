"""What every wire format provides, and the spellings that several share."""

import json
import re
import secrets
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from nagori.domain.model import (
    Ending,
    Finished,
    Image,
    PromptMessage,
    ReasoningDelta,
    TextDelta,
    ToolCall,
    ToolSpec,
    Usage,
)
from nagori.providers.faults import Fault
from nagori.providers.plan import Plan
from nagori.providers.quirks import Json

Delta = TextDelta | ReasoningDelta

MADE_UP_ID = "nagori_"
"""Begins the id of a call that came without one."""


class ModelInfo(Struct, frozen=True):
    id: str
    context: int | None = None


class Reader(ABC):
    """Follows the frames of one answer, streamed or whole.

    The reason given for a refusal is passed on as reasoning: the user can read it there, and it
    is not remembered as something that the character said.
    """

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self.usage: Usage | None = None
        self.share_read: float | None = None
        """Of the prompt, where the server tells."""
        self.closed = False
        """The protocol's last frame has come."""

    @abstractmethod
    def read(self, frame: Json) -> Iterator[Delta]: ...

    @abstractmethod
    def tool_calls(self) -> list[ToolCall]: ...

    def sealed(self) -> list[Json]:
        return []

    def finished(self) -> Finished:
        ending = self.ending or "stop"
        # A call that was cut short may lack arguments, so it must not be run.
        calls = tuple(self.tool_calls()) if ending == "stop" else ()
        return Finished("tools" if calls else ending, self.usage, calls, tuple(self.sealed()))


class Wire(ABC):
    """A protocol. What is not abstract follows OpenAI, as most servers do."""

    usual_base = "/v1"
    """The path to assume for an address that has none."""
    pasted_routes = "/chat/completions|/completions|/responses|/messages|/models"
    """A regular expression for what people leave on the end of a base address."""
    models_route = "/models"

    @abstractmethod
    def reply_route(self, model: str) -> str: ...

    @abstractmethod
    def body(self, plan: Plan) -> Json: ...

    @abstractmethod
    def reader(self) -> Reader: ...

    def base_path(self, typed: str) -> str:
        return re.sub(f"({self.pasted_routes})$", "", typed)

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def models(self, page: Any) -> list[ModelInfo]:
        entries = page if isinstance(page, list) else page["data"] or []
        return [ModelInfo(str(entry["id"]), _context(entry)) for entry in entries]

    def next_models_route(self, page: Any) -> str | None:
        return None


def _context(entry: Json) -> int | None:
    names = ("context_length", "context_window", "max_context_length", "max_model_len")
    sizes = (entry.get(name) for name in (*names, "max_input_tokens"))
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)


@contextmanager
def expecting_shape() -> Iterator[None]:
    """Report JSON of another shape than the protocol's as the server's fault."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Fault("garbled") from error


def count(fields: Any, *path: str) -> int:
    """The number at `path`, or zero where any step is missing or null."""
    for name in path:
        fields = (fields or {}).get(name)
    return int(fields or 0)


def tool_call(call_id: str | None, name: str, arguments: Any) -> ToolCall:
    """A call from parts as servers send them: the id optional, the arguments text or parsed."""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments or {}, ensure_ascii=False)
    return ToolCall(call_id or MADE_UP_ID + secrets.token_hex(6), name, arguments.strip() or "{}")


def given_id(call: ToolCall) -> str:
    """The id that the server gave the call, if it gave one."""
    return "" if call.id.startswith(MADE_UP_ID) else call.id


def parsed_arguments(call: ToolCall) -> Json:
    """The arguments as an object. Broken ones go back empty; the result says what was wrong."""
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def answered(result: PromptMessage) -> ToolCall:
    if result.answers is None:
        raise ValueError("a tool message must name the call that it answers")
    return result.answers


def declaration(tool: ToolSpec, schema_field: str = "parameters") -> Json:
    return {"name": tool.name, "description": tool.description, schema_field: tool.parameters}


def base64_of(image: Image) -> str:
    return b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64_of(image)}"


def cache_marked(blocks: list[Json], message: PromptMessage) -> list[Json]:
    """A message's blocks, with a cache breakpoint on the last if the stable text ends there."""
    if not (blocks and message.ends_stable):
        return blocks
    return [*blocks[:-1], blocks[-1] | {"cache_control": {"type": "ephemeral"}}]


def present(**fields: Any) -> Json:
    """The fields that are not empty; several services refuse an empty list."""
    return {name: value for name, value in fields.items() if value}
