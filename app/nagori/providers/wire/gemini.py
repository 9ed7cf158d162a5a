"""Google's Gemini API."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from nagori.domain.model import Ending, PromptMessage, ReasoningDelta, TextDelta, ToolCall, Usage
from nagori.providers.faults import Fault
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

# The many other reasons are kinds of blocking, unless they tell of a broken call or answer.
ENDINGS: dict[str, Ending] = {"STOP": "stop", "MAX_TOKENS": "length", "CONTINUATION": "length"}
FAILED_ENDING = re.compile("MALFORMED|TOOL_CALL|SIGNATURE")
UNSIGNED = "skip_thought_signature_validator"


class Gemini(Wire):
    usual_base = "/v1beta"
    pasted_routes = "/models(/[^/]*)?"
    models_route = "/models?pageSize=1000"

    def reply_route(self, model: str) -> str:
        name = quote(model.removeprefix("models/"), safe="")
        return f"/models/{name}:streamGenerateContent?alt=sse"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def body(self, plan: Plan) -> Json:
        samplers = {_camel_case(name): value for name, value in plan.samplers.items()}
        tools = [declaration(tool, "parametersJsonSchema") for tool in plan.tools]
        return {
            "contents": [_content(turn) for turn in plan.dialogue],
            "generationConfig": {"maxOutputTokens": plan.max_tokens, **samplers},
        } | present(
            systemInstruction=plan.system.text and {"parts": [{"text": plan.system.text}]},
            tools=tools and [{"functionDeclarations": tools}],
        )

    def reader(self) -> Reader:
        return GeminiReader()

    def models(self, page: Any) -> list[ModelInfo]:
        return [
            ModelInfo(
                entry["name"].removeprefix("models/"), count(entry, "inputTokenLimit") or None
            )
            for entry in page.get("models") or []
            if "generateContent" in (entry.get("supportedGenerationMethods") or ["generateContent"])
        ]

    def next_models_route(self, page: Any) -> str | None:
        token = page.get("nextPageToken")
        return f"{self.models_route}&pageToken={quote(token)}" if token else None


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _content(turn: Turn) -> Json:
    parts = [part for message in turn.parts for part in message.sealed or _parts(message)]
    return {"role": "model" if turn.role == "assistant" else "user", "parts": parts}


def _parts(message: PromptMessage) -> Iterator[Json]:
    if message.role == "tool":
        result = _naming(answered(message)) | {"response": {"output": message.text}}
        yield {"functionResponse": result}
        return
    for image in message.images:
        yield {"inlineData": {"mimeType": image.media_type, "data": base64_of(image)}}
    if message.text.strip():
        yield {"text": message.text}
    for call in message.tool_calls:
        function = _naming(call) | {"args": parsed_arguments(call)}
        yield {"functionCall": function, "thoughtSignature": UNSIGNED}


def _naming(call: ToolCall) -> Json:
    return {"name": call.name} | present(id=given_id(call))


class GeminiReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[Json] = []

    def read(self, frame: Json) -> Iterator[Delta]:
        if count(frame, "usageMetadata", "promptTokenCount"):
            self.usage = _usage(frame["usageMetadata"])
        feedback = frame.get("promptFeedback") or {}
        if reason := feedback.get("blockReason"):
            self.ending = "refused"
            yield ReasoningDelta(feedback.get("blockReasonMessage") or reason)
        for candidate in (frame.get("candidates") or [])[:1]:
            for part in (candidate.get("content") or {}).get("parts") or []:
                self._parts.append(part)
                yield (ReasoningDelta if part.get("thought") else TextDelta)(part.get("text") or "")
            if reason := candidate.get("finishReason"):
                if FAILED_ENDING.search(reason):
                    raise Fault("rejected", candidate.get("finishMessage") or reason)
                self.ending = ENDINGS.get(reason, "refused")

    def tool_calls(self) -> list[ToolCall]:
        calls = (part["functionCall"] for part in self._parts if "functionCall" in part)
        return [tool_call(call.get("id"), call["name"], call.get("args")) for call in calls]

    def sealed(self) -> list[Json]:
        # A signature must return on the part that carried it, so the parts go back as they came.
        if not any("thoughtSignature" in part for part in self._parts):
            return []
        return [part for part in self._parts if part != {"text": ""}]


def _usage(counts: Json) -> Usage:
    reasoning = count(counts, "thoughtsTokenCount")
    return Usage(
        input=count(counts, "promptTokenCount"),
        output=count(counts, "candidatesTokenCount") + reasoning,
        cache_read=count(counts, "cachedContentTokenCount"),
        reasoning=reasoning,
    )
