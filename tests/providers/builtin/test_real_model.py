"""SmolLM2 360M answering through the app's own client."""

import asyncio
import os
import shutil
import socket
import subprocess
import time
from contextlib import aclosing

import pytest
from msgspec.structs import replace

from nagori.domain.errors import NagoriError, PromptTooLongError
from nagori.domain.model import (
    BUILT_IN,
    DIRECT,
    PromptMessage,
    Reading,
    Request,
    Sampling,
    Source,
    TextDelta,
)
from nagori.domain.progress import unreported
from nagori.providers.builtin.catalogue import catalogue
from nagori.providers.builtin.runner import BuiltInModel
from nagori.providers.client import ModelClient
from nagori.providers.plan import plan_for
from nagori.providers.services import quirks_of
from tests.support import real_model

pytestmark = pytest.mark.timeout(real_model.TIMEOUT)

# The template that Ollama would pick closes a final assistant message, so nothing is continued.
OLLAMA_SETTINGS = """PARAMETER num_thread 1
TEMPLATE \"""{{ range $i, $m := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 -}}
<|im_start|>{{ .Role }}
{{ .Content }}{{ if not (and $last (eq .Role "assistant")) }}<|im_end|>
{{ if $last }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}\"""
"""


@pytest.fixture(scope="module")
def served():
    real_model.ensure_on_disk()
    model = BuiltInModel()
    source = Source(name="Built-in", protocol=BUILT_IN, model=real_model.MODEL_ID, context=1024)
    yield asyncio.run(model.serve(source, unreported, print))
    asyncio.run(model.stop())


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """An Ollama of the test's own, which holds the same model."""
    if not shutil.which("ollama"):
        pytest.skip("no ollama program")
    home = tmp_path_factory.mktemp("ollama")
    recipe = f'FROM "{real_model.ensure_on_disk()}"\n{OLLAMA_SETTINGS}'
    (home / "Modelfile").write_text(recipe, encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    settings = dict.fromkeys(("HOME", "USERPROFILE", "OLLAMA_MODELS"), str(home))
    environment = os.environ | settings | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    with subprocess.Popen(["ollama", "serve"], env=environment) as server:
        try:
            while subprocess.call(["ollama", "list"], env=environment) != 0:
                assert server.poll() is None
                time.sleep(0.2)
            subprocess.check_call(["ollama", "create", "smol"], env=environment, cwd=home)
            yield Source(
                name="Ollama",
                protocol="ollama",
                url=f"http://{host}",
                model="smol:latest",
                context=1024,
                proxy=DIRECT,
            )
        finally:
            server.terminate()


class Route:
    def __init__(self, client, source, key):
        self.client, self.source, self.key = client, source, key

    def stream(self, question, system="Answer briefly.", max_tokens=24, prefill=""):
        messages = (
            PromptMessage("system", system, ends_stable=True),
            PromptMessage("user", question),
        )
        sampling = Sampling(max_tokens=max_tokens, temperature=0)
        return self.client.stream(self.source, self.key, Request(messages, sampling, (), prefill))

    async def ask(self, question, **options):
        """The reply's pieces, and its last event."""
        events = [event async for event in self.stream(question, **options)]
        return [event.text for event in events if isinstance(event, TextDelta)], events[-1]


@pytest.fixture(params=["openai", "anthropic", pytest.param("ollama", marks=pytest.mark.slow)])
def endpoint(request):
    if request.param == "ollama":
        return request.getfixturevalue("ollama"), ""
    served = request.getfixturevalue("served")
    return replace(served.source, protocol=request.param), served.key


@pytest.fixture
async def route(endpoint):
    async with aclosing(ModelClient()) as client:
        yield Route(client, *endpoint)


async def test_the_reply_streams_and_uses_what_the_prompt_recalls(route):
    pieces, finished = await route.ask(
        "What is my cat called?", system="The user's cat is called Biscuit. Answer briefly."
    )
    assert "Biscuit" in "".join(pieces)
    assert len(pieces) > 1
    assert finished.ending == "stop"
    assert finished.usage.input > 20
    assert finished.usage.output >= len(pieces)


@pytest.mark.parametrize("endpoint", ["openai"], indirect=True)
async def test_it_tells_how_much_of_the_prompt_it_has_read(route):
    events = [event async for event in route.stream("Name a river.", max_tokens=1)]
    shares = [event.share for event in events if isinstance(event, Reading)]
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize("entry", catalogue(), ids=lambda entry: entry.id)
def test_the_users_words_come_last_whatever_the_preset(entry):
    source = Source(name="Built-in", protocol="openai", service="llamacpp", model=entry.id)
    messages = (PromptMessage("user", "I broke my compass."), PromptMessage("system", "Tuesday."))
    [turn] = plan_for(source, Request(messages, Sampling()), quirks_of(source)).turns
    assert turn.text.endswith("I broke my compass.")


async def test_the_reply_length_is_kept(route):
    _pieces, finished = await route.ask("Tell me a long story.", max_tokens=4)
    assert (finished.ending, finished.usage.output) == ("length", 4)


async def test_a_prefill_is_continued_and_not_repeated(route):
    pieces, _finished = await route.ask(
        "What is the capital of France?", prefill="The capital of France is"
    )
    assert "".join(pieces).startswith(" Paris")


async def test_characters_split_across_tokens_arrive_whole(route):
    pieces, _finished = await route.ask("Repeat exactly: 你好，世界", prefill="你好，")
    assert "世界" in "".join(pieces)


async def test_a_prompt_beyond_the_context_is_refused_and_not_cut(route):
    with pytest.raises(PromptTooLongError):
        await route.ask("one two three four " * 800)


async def test_the_model_answers_again_after_a_reply_is_stopped(route):
    async with aclosing(route.stream("Count from 1 to 300.", max_tokens=900)) as events:
        await anext(events)
    pieces, _finished = await route.ask("What is the capital of France?")
    assert "Paris" in "".join(pieces)


async def test_the_model_is_listed(route):
    models = await route.client.models(route.source, route.key)
    assert [model.id for model in models] == [route.source.model]


@pytest.mark.parametrize("endpoint", ["openai", "anthropic"], indirect=True)
async def test_a_repeated_prompt_comes_from_the_cache(route):
    await route.ask("Name a colour.", max_tokens=1)
    _pieces, finished = await route.ask("Name a colour.", max_tokens=1)
    assert finished.usage.cache_read > finished.usage.input / 2


@pytest.mark.parametrize("endpoint", ["openai", "anthropic"], indirect=True)
async def test_a_wrong_key_is_refused_without_being_shown(route):
    route.key = "not-the-right-one-1234"
    with pytest.raises(NagoriError, match="key") as raised:
        await route.ask("Hello")
    assert route.key not in str(raised.value)
