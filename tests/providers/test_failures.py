import socket
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from nagori.domain.errors import PromptTooLongError
from nagori.domain.model import Image, PromptMessage, Sampling
from nagori.providers import link, retries
from nagori.providers.faults import rejection
from tests.support.canned import HELLO, KEY, Canned, document, failing, saying, stream_of

OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", (0.001, 0.002))


@pytest.fixture
def closed_address():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("answer", "advice", "words", "attempts"),
    [
        (failing(401, "Who?"), "did not accept the key", "Who? (HTTP 401)", 1),
        (failing(400, "API key not valid."), "did not accept the key", "not valid", 1),
        (failing(402, "Pay up"), "out of credit", "Pay up", 1),
        (failing(429, "Quota", code="insufficient_quota"), "out of credit", "Quota", 1),
        (failing(429, "Later", {"Retry-After": "3600"}), "limiting", "Later", 1),
        (failing(429, "Error", metadata={"raw": "Upstream"}), "limiting", "Upstream", 3),
        (failing(500, "Oops", {"x-should-retry": "false"}), "having trouble", "Oops", 1),
        (document({"error": "no such model"}, 404), "model or address", "no such model", 1),
        (document({"error": {"message": "Nope"}}), "could not answer", "Nope", 1),
        (
            stream_of([{"error": {"type": "timeout_error", "message": "Slow"}}]),
            "trouble",
            "Slow",
            3,
        ),
        (stream_of([{"error": {"type": "billing_error", "message": "Pay"}}]), "credit", "Pay", 1),
        (Canned(b'event: error\ndata: {"message": "Nope"}\n\n'), "could not answer", "Nope", 1),
        (Canned(b"<html><title>Bad gateway</title>", 502), "having trouble", "Bad gateway (", 3),
        (Canned(b"<html>\n<title>Sign in</title>"), "could not be read", "Sign in", 1),
        (Canned(b"data: {broken\n\n"), "could not be read", "{broken", 1),
        (Canned(b"", 307, headers={"Location": "/elsewhere"}), "has moved", "/elsewhere", 1),
    ],
)
async def test_an_error_gives_advice_and_the_services_words(
    server, ask, answer, advice, words, attempts
):
    server.answers = [answer]
    headline, details = str((await ask()).error).split("\n")
    assert advice in headline
    assert words in details
    assert len(server.asked) == attempts


@pytest.mark.parametrize(
    "answer",
    [
        failing(400, "Too much", code="context_length_exceeded"),
        failing(400, "prompt is too long: 9 tokens > 8 maximum"),
        failing(400, "'max_tokens' is too large. This model's maximum context length is 8"),
        failing(500, "Too much", type="exceed_context_size_error"),
        document({"error": "the input length exceeds the context length"}, 400),
    ],
)
async def test_an_overflow_has_its_own_error(server, ask, answer):
    server.answers = [answer]
    assert isinstance((await ask()).error, PromptTooLongError)
    assert len(server.asked) == 1


async def test_passing_trouble_is_announced_and_tried_again(server, ask):
    busy = failing(429, "Busy", {"Retry-After": "0.05"})
    server.answers = [busy, stream_of([OVERLOADED]), saying("Hi", protocol="anthropic")]
    heard = await ask(protocol="anthropic")
    assert (heard.pauses, heard.text, heard.finished.ending) == ([0.05, 0.002], "Hi", "stop")
    assert "Busy" in heard.events[0].cause


async def test_nothing_is_tried_again_once_text_has_come(server, ask):
    begun = saying("Hi", protocol="anthropic", complete=False)
    server.answers = [Canned(begun.body + stream_of([OVERLOADED]).body)]
    heard = await ask(protocol="anthropic")
    assert (heard.text, heard.pauses) == ("Hi", [])
    assert "Overloaded" in str(heard.error)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after-ms": "0", "retry-after": "1"}, "", 1),
        ({}, '{"error": {"details": [{"retryDelay": "48s"}]}}', 48),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "", 0),
        ({"retry-after": "nan"}, "", None),
    ],
)
def test_every_spelling_of_a_pause_is_read(headers, body, seconds):
    assert retries.asked_pause(rejection(429, body, headers)) == seconds


def test_a_date_to_retry_at_is_counted_from_now():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retries.asked_pause(rejection(429, "", {"retry-after": date})) == pytest.approx(
        3600, 0.1
    )


async def test_a_local_server_that_is_not_running_fails_at_once(ask, closed_address):
    heard = await ask(url=closed_address)
    assert f"{closed_address}. Start the server" in str(heard.error)
    assert heard.pauses == []


async def test_a_silent_server_times_out(server, ask, monkeypatch):
    monkeypatch.setattr(link, "LOCAL_REPLY_TIMEOUT", httpx.Timeout(10, read=0.05))
    server.answers = [Canned(b"", then="hold")]
    assert "took too long" in str((await ask()).error)


@pytest.mark.parametrize("echo", [f"Bad key {KEY}!", "Bad key test-key*****6789.", "x" * 590 + KEY])
async def test_no_error_or_notice_shows_the_key(server, ask, echo):
    server.answers = [failing(500, echo)]
    heard = await ask()
    shown = "".join(traceback.format_exception(heard.error)) + repr(heard.events)
    assert "•••" in shown
    assert "test-key" not in shown
    assert "6789" not in shown


@pytest.mark.parametrize("key", ["sk-one\nsk-two", "sk-ключ", "密钥：sk-one", "sk-\u200bone"])
async def test_a_badly_copied_key_is_explained_and_not_sent(server, ask, key):
    message = str((await ask(key=key)).error)
    assert "Copy it again" in message
    assert "sk-" not in message
    assert server.asked == []


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_dead_proxy_is_named_without_its_password(ask, closed_address, scheme):
    heard = await ask(url="https://model.invalid", proxy=f"{scheme}://me:hunter2@{closed_address}")
    assert f"through the proxy {closed_address}." in str(heard.error)
    assert "hunter2" not in str(heard.error)


@pytest.mark.parametrize(
    ("lacking", "advice"), [({"key": ""}, "needs a key"), ({"model": ""}, "Choose a model")]
)
async def test_a_hosted_service_is_not_asked_in_vain(server, ask, lacking, advice):
    heard = await ask(service="groq", url="http://model.invalid", proxy=server.origin, **lacking)
    assert advice in str(heard.error)
    assert server.asked == []


@pytest.mark.parametrize(
    ("source", "complaint", "gone"),
    [
        ({}, "Unsupported parameter: 'temperature'", {"temperature"}),
        ({}, "`temperature` and `top_p` cannot both be specified", {"top_p"}),
        ({}, "Unknown field stream_options", {"stream_options"}),
        ({}, "Unrecognized argument: reasoning_effort", {"reasoning_effort"}),
        ({}, "Use 'max_completion_tokens' instead of 'max_tokens'", {"max_tokens"}),
        ({"protocol": "ollama"}, '"smol" does not support thinking', {"think"}),
        ({}, {"detail": [{"loc": ["body", "top_p"], "msg": "Extra inputs"}]}, {"top_p"}),
    ],
)
async def test_a_refused_field_is_dropped_and_stays_dropped(server, ask, source, complaint, gone):
    server.answers = [failing(400, complaint), saying("Hi", **source)]
    sampling = Sampling(temperature=0.7, top_p=0.9, effort="low")
    assert (await ask(sampling=sampling, **source)).text == "Hi"
    await ask(sampling=sampling, **source)
    refused, accepted, later = (asked.body for asked in server.asked)
    assert refused.keys() - accepted.keys() == gone
    assert later == accepted


async def test_a_refused_value_does_not_cost_the_setting(server, ask):
    server.answers = [failing(400, "temperature: at most 1"), saying("Hi")]
    await ask(sampling=Sampling(temperature=1.5))
    await ask(sampling=Sampling(temperature=0.5))
    assert [asked.body.get("temperature") for asked in server.asked] == [1.5, None, 0.5]


async def test_a_refused_prefill_becomes_an_instruction(server, ask):
    refusal = failing(400, "Assistant response prefill is incompatible with enable_thinking.")
    server.answers = [refusal, saying("Once upon")]
    assert (await ask(prefill="Once", service="llamacpp")).text == " upon"
    assert server.sent["messages"][-1]["role"] == "user"


async def test_a_refused_system_role_joins_the_users_turn(server, ask):
    server.answers = [failing(400, "System role not supported"), saying("Hi")]
    await ask(PromptMessage("system", "Be kind."), HELLO)
    assert server.sent["messages"] == [{"role": "user", "content": "[Be kind.]\n\nHello"}]


@pytest.mark.parametrize(
    ("status", "complaint"),
    [
        (500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (500, "Jinja Exception: System message must be at the beginning."),
        (400, "The model does not support successive user or assistant messages"),
        (400, "The first message must use the user role"),
    ],
)
async def test_a_refused_order_becomes_alternating_turns(server, ask, status, complaint):
    server.answers = [failing(status, complaint), saying("Hi")]
    assert (await ask(HELLO, PromptMessage("system", "It is noon."))).text == "Hi"
    assert server.sent["messages"] == [{"role": "user", "content": "Hello\n\n[It is noon.]"}]


async def test_refused_names_go_into_the_text(server, ask):
    server.answers = [failing(400, "messages[0].name is unsupported"), saying("Hi")]
    await ask(PromptMessage("user", "Hello", name="Sam"))
    assert server.sent["messages"] == [{"role": "user", "content": "Sam: Hello"}]


async def test_a_model_without_eyes_refuses_a_new_picture_but_not_the_chat_after_it(server, ask):
    shown = PromptMessage("user", "Look", images=(Image("image/png", b"png"),))
    blind = failing(500, "image input is not supported")
    server.answers = [blind]
    heard = await ask(shown)
    assert "cannot see this picture" in str(heard.error)
    assert heard.pauses == []

    server.answers = [blind, saying("Hi")]
    assert (await ask(shown, HELLO)).text == "Hi"
    assert server.sent["messages"][0]["content"] == "[A picture that you cannot see.] Look"


async def test_concessions_run_out(server, ask):
    server.answers = [failing(400, "temperature, reasoning, prefill, system role, max_tokens")]
    heard = await ask(
        sampling=Sampling(temperature=1, effort="low"), prefill="a", service="mistral"
    )
    assert "could not answer" in str(heard.error)
    assert len(server.asked) < 8
