"""Real services' answers, checked against what their makers' own clients read from them."""

import json

import pytest

from nagori.domain.errors import PromptTooLongError
from nagori.domain.model import PromptMessage, Usage
from nagori.providers import retries
from tests.support.canned import HELLO, Canned, saying

ENDINGS = {"length": "length", "max_tokens": "length", "MAX_TOKENS": "length", "SAFETY": "refused"}


@pytest.fixture
def recordings(samples, monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", ())
    folder = samples / "provider-streams"
    cases = json.loads((folder / "expected.json").read_bytes())
    return [
        (name, case, Canned((folder / name).read_bytes(), case["status"], case["content_type"]))
        for name, case in cases.items()
    ]


def expected_usage(case):
    if case["usage"] is None:
        return None
    counts = {name: value or 0 for name, value in case["usage"].items()}
    if case["protocol"] == "anthropic":
        counts["input"] += counts["cache_read"] + counts["cache_write"]
    if case["protocol"] == "gemini":
        counts["output"] += counts["reasoning"]
    return Usage(**counts)


def expected_ending(case):
    if case.get("refusal") or case.get("block_reason"):
        return "refused"
    return "tools" if case["tool_calls"] else ENDINGS.get(case["finish_reason"], "stop")


async def test_recorded_replies_come_out_whole(recordings, server, ask):
    replies = [recording for recording in recordings if not recording[1]["error"]]
    assert replies
    for name, case, answer in replies:
        server.answers = [answer]
        heard = await ask(protocol=case["protocol"])
        assert heard.text == case["text"], name
        assert heard.finished.ending == expected_ending(case), name
        assert heard.finished.usage == expected_usage(case), name
        if not case.get("block_reason"):
            assert heard.reasoning == case["reasoning"] + case.get("refusal", ""), name
        for call, expected in zip(heard.finished.tool_calls, case["tool_calls"], strict=True):
            assert call.id == (expected["id"] or call.id), name
            assert call.name == expected["name"], name
            assert json.loads(call.arguments) == expected["arguments"], name


async def test_recorded_errors_keep_the_services_words(recordings, server, ask):
    errors = [recording for recording in recordings if recording[1]["error"]]
    assert errors
    for name, case, answer in errors:
        server.answers = [answer]
        heard = await ask(protocol=case["protocol"])
        assert " ".join(case["error"]["message"].split()) in str(heard.error), name
        assert (heard.text, heard.reasoning) == (case["text"], case["reasoning"]), name
        assert isinstance(heard.error, PromptTooLongError) == ("context" in name), name
        assert ("accept the key" in str(heard.error)) == ("key" in name or "401" in name), name


async def test_recorded_signatures_go_back_untouched(recordings, server, ask):
    signed = [recording for recording in recordings if recording[1].get("signatures")]
    assert signed
    for name, case, answer in signed:
        server.answers = [answer, saying("Done", protocol=case["protocol"])]
        heard = await ask(protocol=case["protocol"])
        reply = PromptMessage(
            "assistant",
            heard.text,
            tool_calls=heard.finished.tool_calls,
            sealed=heard.finished.sealed,
        )
        await ask(HELLO, reply, HELLO, protocol=case["protocol"])
        assert all(json.dumps(it) in json.dumps(server.sent) for it in case["signatures"]), name
