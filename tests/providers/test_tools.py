"""A round of tool use in each protocol: the call is read, then sent back with its result."""

import pytest

from nagori.domain.model import PromptMessage, ToolSpec
from tests.support.canned import HELLO, anthropic_delta, chat_frame, gemini_frame, stream_of

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
WEATHER = ToolSpec("weather", "Look outside.", SCHEMA)
DECLARED = {"name": "weather", "description": "Look outside."}
KYOTO = '{"city": "京都"}'


@pytest.fixture
def second_request(server, ask):
    async def play(protocol, frames):
        server.answers = [stream_of(frames, protocol)]
        finished = (await ask(protocol=protocol, tools=(WEATHER,))).finished
        [call] = finished.tool_calls
        assert (finished.ending, call.name, call.arguments) == ("tools", "weather", KYOTO)
        calling = PromptMessage("assistant", "", tool_calls=(call,), sealed=finished.sealed)
        result = PromptMessage("tool", "Rain", answers=call)
        await ask(HELLO, calling, result, protocol=protocol, tools=(WEATHER,))
        return server.sent

    return play


def fragment(index=0, call_id=None, **function):
    return chat_frame(tool_calls=[{"index": index, "id": call_id, "function": function}])


async def test_chat_completions(second_request):
    frames = [
        chat_frame(reasoning_content="Hm", reasoning_details=[{"type": "t", "text": "H"}]),
        chat_frame(reasoning_details=[{"type": "t", "text": "m", "signature": "sig"}]),
        fragment(call_id="c1", name="weather", arguments=KYOTO[:4]),
        fragment(arguments=KYOTO[4:]),
        chat_frame("tool_calls"),
    ]
    sent = await second_request("openai", frames)
    function = {"name": "weather", "arguments": KYOTO}
    assert sent["tools"] == [{"type": "function", "function": DECLARED | {"parameters": SCHEMA}}]
    assert sent["messages"][1:] == [
        {
            "role": "assistant",
            "content": "",
            "reasoning_content": "Hm",
            "reasoning_details": [{"type": "t", "text": "Hm", "signature": "sig"}],
            "tool_calls": [{"id": "c1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "Rain"},
    ]


async def test_responses(second_request):
    items = [
        {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "sealed"},
        {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": KYOTO},
    ]
    frames = [{"type": "response.output_item.done", "item": item} for item in items]
    frames.append({"type": "response.completed", "response": {"status": "completed"}})
    sent = await second_request("openai-responses", frames)
    result = {"type": "function_call_output", "call_id": "c1", "output": "Rain"}
    assert sent["input"][1:] == [*items, result]
    assert sent["tools"] == [{"type": "function", "strict": False, "parameters": SCHEMA} | DECLARED]
    assert sent["store"] is False


async def test_anthropic(second_request):
    use = {"type": "tool_use", "id": "c1", "name": "weather", "input": {}}
    frames = [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking"}},
        anthropic_delta(0, thinking="Hm"),
        anthropic_delta(0, signature="sig"),
        {"type": "content_block_start", "index": 1, "content_block": use},
        anthropic_delta(1, partial_json=KYOTO[:4]),
        anthropic_delta(1, partial_json=KYOTO[4:]),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    ]
    sent = await second_request("anthropic", frames)
    thinking = {"type": "thinking", "thinking": "Hm", "signature": "sig"}
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "Rain"}
    assert sent["tools"] == [DECLARED | {"input_schema": SCHEMA}]
    assert sent["messages"][1:] == [
        {"role": "assistant", "content": [thinking, use | {"input": {"city": "京都"}}]},
        {"role": "user", "content": [result]},
    ]


@pytest.mark.parametrize("signature", [{"thoughtSignature": "sig"}, {}])
@pytest.mark.parametrize("given_id", [{"id": "c1"}, {}])
async def test_gemini(second_request, signature, given_id):
    part = {"functionCall": {"name": "weather", "args": {"city": "京都"}} | given_id} | signature
    frames = [gemini_frame(part), gemini_frame({"text": ""}, finishReason="STOP")]
    sent = await second_request("gemini", frames)
    result = {"name": "weather", "response": {"output": "Rain"}} | given_id
    assert sent["tools"] == [
        {"functionDeclarations": [DECLARED | {"parametersJsonSchema": SCHEMA}]}
    ]
    assert sent["contents"][1:] == [
        {
            "role": "model",
            "parts": [{"thoughtSignature": "skip_thought_signature_validator"} | part],
        },
        {"role": "user", "parts": [{"functionResponse": result}]},
    ]


async def test_ollama(second_request):
    calls = [{"function": {"name": "weather", "arguments": {"city": "京都"}}}]
    frames = [{"message": {"thinking": "Hm"}}, {"message": {"tool_calls": calls}, "done": True}]
    sent = await second_request("ollama", frames)
    assert sent["messages"][1:] == [
        {"role": "assistant", "content": "", "thinking": "Hm", "tool_calls": calls},
        {"role": "tool", "tool_name": "weather", "content": "Rain"},
    ]


async def test_ollama_gets_the_id_of_its_call_back(second_request):
    calls = [{"id": "call_1", "function": {"name": "weather", "arguments": {"city": "京都"}}}]
    sent = await second_request("ollama", [{"message": {"tool_calls": calls}, "done": True}])
    asked, answered = sent["messages"][1:]
    assert (asked["tool_calls"], answered["tool_call_id"]) == (calls, "call_1")


@pytest.mark.parametrize(
    "labels",
    [[(0, "a"), (1, "b")], [(0, "a"), (0, "b")], [(None, "a"), (None, "b")], [(None, "")] * 2],
)
async def test_parallel_calls_stay_apart_however_they_are_numbered(server, ask, labels):
    frames = [fragment(*label, name="weather", arguments=KYOTO) for label in labels]
    server.answers = [stream_of([*frames, chat_frame("stop")])]
    first, second = (await ask()).finished.tool_calls
    assert first.id != second.id
    assert first.arguments == second.arguments == KYOTO


async def test_a_call_that_was_cut_short_is_not_offered(server, ask):
    server.answers = [stream_of([fragment(name="weather", arguments="{"), chat_frame("length")])]
    finished = (await ask()).finished
    assert (finished.ending, finished.tool_calls) == ("length", ())


@pytest.mark.parametrize(
    ("more", "handed"),
    [
        ({}, {"reasoning": "Hm"}),
        ({"reasoning_content": "Hm"}, {"reasoning": "Hm", "reasoning_content": "Hm"}),
        ({"reasoning_details": [{"text": "Hm"}]}, {"reasoning_details": [{"text": "Hm"}]}),
    ],
)
async def test_reasoning_goes_back_under_the_name_that_it_came_by(second_request, more, handed):
    call = fragment(call_id="c1", name="weather", arguments=KYOTO)
    frames = [chat_frame(reasoning="Hm", **more), call, chat_frame("tool_calls")]
    asked = (await second_request("openai", frames))["messages"][1]
    assert {name: it for name, it in asked.items() if "reasoning" in name} == handed
