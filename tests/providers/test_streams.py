import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.model import PROTOCOLS, Request, TextDelta, Usage
from nagori.providers.answer import Answer
from nagori.providers.faults import Fault
from nagori.providers.wire import WIRES
from tests.support.canned import (
    HELLO,
    Canned,
    Heard,
    chat_frame,
    document,
    gemini_frame,
    saying,
    stream_of,
)

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
FRAGMENTS = [
    "<think>",
    "</think>",
    "<",
    "</",
    " ",
    "\n",
    "\r",
    "\u2028",
    "data:",
    "名残",
    "🍵",
    "a",
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
cuts = st.lists(st.integers(0, 2000), max_size=40)


def cut(whole, places):
    edges = [0, *sorted(place % (len(whole) + 1) for place in places), len(whole)]
    return [whole[start:end] for start, end in pairwise(edges)]


def read(chunks, protocol="openai", **continuing):
    answer = Answer(WIRES[protocol].reader(), **continuing)
    return Heard([event for chunk in chunks for event in answer.feed(chunk)] + [*answer.finish()])


@given(st.sampled_from(PROTOCOLS), texts, cuts, cuts)
def test_neither_frame_nor_chunk_boundaries_matter(protocol, text, frame_cuts, chunk_cuts):
    body = saying(*cut(text, frame_cuts), protocol=protocol).body
    heard = read(cut(body, chunk_cuts), protocol)

    reasoning, rest = "", text
    if text.lstrip().startswith("<think>"):
        reasoning, _closing, rest = text.lstrip().removeprefix("<think>").partition("</think>")
        rest = rest.lstrip()
    assert (heard.reasoning, heard.text, heard.finished.ending) == (reasoning, rest, "stop")


@given(texts, cuts)
def test_an_echoed_prefill_is_removed_wherever_it_is_cut(new, places):
    body = saying(*cut("Once upon " + new, places)).body
    assert read([body], prefill="Once upon ", echoes=("Once upon",)).text == new


FIELDS = "choices delta content type message error candidates parts index usage done response"
json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "message", "response.completed"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
    max_leaves=8,
)


@given(st.sampled_from(PROTOCOLS), st.lists(json_values, max_size=3))
def test_any_json_gives_a_finished_reply_or_a_fault(protocol, frames):
    try:
        assert read([stream_of(map(json.dumps, frames), protocol).body], protocol).finished
    except Fault as fault:
        assert fault.kind in ("garbled", "cut_off", "rejected")


@every_protocol
async def test_text_arrives_in_its_pieces(server, ask, protocol):
    server.answers = [saying("こんにちは", "\u2028 there", protocol=protocol)]
    heard = await ask(protocol=protocol)
    assert heard.events[:-1] == [TextDelta("こんにちは"), TextDelta("\u2028 there")]
    assert heard.finished.ending == "stop"


@every_protocol
@pytest.mark.parametrize("then", ["end", "drop"])
async def test_a_stream_without_its_ending_is_an_error(server, ask, protocol, then):
    server.answers = [saying("Half a", protocol=protocol, complete=False, then=then)]
    heard = await ask(protocol=protocol)
    assert heard.text == "Half a"
    assert "before the reply was complete" in str(heard.error)
    assert len(server.asked) == 1


@pytest.mark.parametrize("then", ["drop", "hold"])
async def test_a_complete_reply_counts_however_the_connection_ends(server, ask, then):
    server.answers = [saying("All", then=then)]
    assert (await ask()).finished.ending == "stop"


@pytest.mark.parametrize(
    "respell",
    [
        lambda body: b"\xef\xbb\xbf" + body,
        lambda body: body.replace(b"\n", b"\r\n"),
        lambda body: body.replace(b"\n\n", b"\n"),
        lambda body: body.replace(b"data: ", b": alive\nid: 1\nevent: chunk\ndata:"),
        lambda body: body.replace(b'{"choices":', b'{"choices":\ndata: '),
        lambda body: body.removesuffix(b"\n\ndata: [DONE]\n\n"),
    ],
)
async def test_events_are_read_however_they_are_spelled_or_labelled(server, ask, respell):
    server.answers = [Canned(respell(saying("a", "b").body), content_type="text/plain")]
    heard = await ask()
    assert (heard.text, heard.finished.ending) == ("ab", "stop")


async def test_an_emoji_cut_between_its_surrogates_is_joined(server, ask):
    server.answers = [saying("\ud83c", "\udf75")]
    assert (await ask()).text == "🍵"


WHOLE_ANSWERS = {
    "openai": {
        "choices": [{"message": {"content": "Hi", "reasoning": "Hm"}, "finish_reason": "length"}],
        "usage": {"prompt_tokens": 5, "completion_tokens": 2},
    },
    "openai-responses": {
        "status": "incomplete",
        "incomplete_details": {"reason": "max_output_tokens"},
        "output": [
            {"type": "reasoning", "summary": [{"text": "Hm"}]},
            {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]},
        ],
        "usage": {"input_tokens": 5, "output_tokens": 2},
    },
    "anthropic": {
        "type": "message",
        "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi"}],
        "stop_reason": "max_tokens",
        "usage": {"input_tokens": 5, "output_tokens": 2},
    },
    "gemini": [
        gemini_frame({"text": "Hm", "thought": True}),
        gemini_frame({"text": "Hi"}, finishReason="MAX_TOKENS"),
        {"usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 2}},
    ],
    "ollama": {
        "message": {"thinking": "Hm", "content": "Hi"},
        "done": True,
        "done_reason": "length",
        "prompt_eval_count": 5,
        "eval_count": 2,
    },
}


@every_protocol
async def test_a_whole_answer_to_a_stream_request_is_read(server, ask, protocol):
    server.answers = [document(WHOLE_ANSWERS[protocol])]
    heard = await ask(protocol=protocol)
    assert (heard.reasoning, heard.text) == ("Hm", "Hi")
    assert (heard.finished.ending, heard.finished.usage) == ("length", Usage(5, 2))


async def test_gemini_at_its_own_limit_is_cut_short_and_has_not_refused(server, ask):
    server.answers = [stream_of([gemini_frame({"text": "Hi"}, finishReason="CONTINUATION")])]
    assert (await ask(protocol="gemini")).finished.ending == "length"


async def test_a_call_that_anthropic_disowns_is_not_run(server, ask):
    call = {"type": "tool_use", "id": "a", "name": "weather", "input": {}}
    message = {"type": "message", "content": [call], "stop_reason": "schema_enforcement_failed"}
    server.answers = [document(message)]
    finished = (await ask(protocol="anthropic")).finished
    assert (finished.ending, finished.tool_calls) == ("refused", ())


async def test_what_ollama_took_from_its_cache_is_counted(server, ask):
    server.answers = [document(WHOLE_ANSWERS["ollama"] | {"prompt_eval_cached_count": 3})]
    assert (await ask(protocol="ollama")).finished.usage == Usage(5, 2, cache_read=3)


async def test_the_reason_for_a_refusal_is_not_the_characters_text(server, ask):
    server.answers = [stream_of([chat_frame(refusal="I cannot."), chat_frame("stop")])]
    heard = await ask()
    assert (heard.text, heard.reasoning, heard.finished.ending) == ("", "I cannot.", "refused")


async def test_closing_the_stream_hangs_up(server, client):
    server.answers = [saying("Well", complete=False, then="hold")]
    events = client.stream(server.source(), "", Request((HELLO,)))
    assert await anext(events) == TextDelta("Well")
    await events.aclose()
    assert server.hung_up.wait(10)


async def test_cancelling_hangs_up(server, ask):
    server.answers = [Canned(b"", then="hold")]
    task = asyncio.create_task(ask())
    while not server.asked:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert server.hung_up.wait(10)


async def test_the_connection_is_used_again(server, ask):
    await ask()
    await ask()
    assert server.asked[0].client_port == server.asked[1].client_port


@pytest.mark.parametrize("completion", [10, 100], ids=["beside it, as xAI", "within it, as OpenAI"])
async def test_reasoning_counts_once_in_the_output(server, ask, completion):
    usage = {"prompt_tokens": 30, "completion_tokens": completion, "total_tokens": 130}
    usage["completion_tokens_details"] = {"reasoning_tokens": 90}
    server.answers = [stream_of([chat_frame("stop", content="Hi") | {"usage": usage}, "[DONE]"])]
    assert (await ask()).finished.usage == Usage(input=30, output=100, reasoning=90)
