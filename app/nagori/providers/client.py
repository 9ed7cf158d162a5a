"""Asks any source for a reply, or for its models."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from urllib.parse import urljoin

from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import STREAM, Public, milliseconds_since
from nagori.domain.model import Handling, Reading, Request, Retrying, Sampling, Source, StreamEvent
from nagori.providers.address import address_of
from nagori.providers.answer import Answer
from nagori.providers.concessions import concede
from nagori.providers.connections import Connections
from nagori.providers.faults import Fault
from nagori.providers.handling import handling_of
from nagori.providers.link import Link
from nagori.providers.listing import list_models, remote_host
from nagori.providers.locality import may_be_ollama
from nagori.providers.plan import Plan, merged, plan_for
from nagori.providers.quirks import Quirks
from nagori.providers.retries import pause_before_retry
from nagori.providers.services import quirks_of, service_of
from nagori.providers.wire.base import ModelInfo, Wire

__all__ = ["ModelClient", "ModelInfo"]

LARGEST_RECORDING = 30_000_000
DRAIN_SECONDS = 0.25


class ModelClient:
    """One for the whole app, used from one event loop. Every failure is a `NagoriError`."""

    def __init__(self) -> None:
        self._connections = Connections()
        self._learnt: dict[tuple[Source, Sampling, bool], Quirks] = {}
        """Quirks that worked after a refusal, which may have been of a value and not a field."""

    async def stream(
        self, source: Source, key: str, request: Request
    ) -> AsyncGenerator[StreamEvent, None]:
        """Yield a reply as it is written, ending with `Finished`. Closing this hangs up."""
        link = await Link.open(source, key, self._connections, request.purpose)
        _require_model_and_key(link, key)
        quirks = known = self._quirks(source, request)
        retries, begun = 0, False
        while True:
            plan = plan_for(source, request, quirks)
            try:
                async with aclosing(_attempt(link, plan, request.prefill)) as events:
                    async for event in events:
                        if not begun and quirks != known:
                            self._learnt[source, request.sampling, request.compact] = quirks
                        begun = begun or not isinstance(event, Reading)
                        yield event
                return
            except Fault as fault:
                STREAM.note("An attempt failed: %s, status %s", Public(fault.kind), fault.status)
                if not begun and (conceded := concede(plan, fault)):
                    STREAM.note("It goes again without what was refused")
                    quirks = conceded
                    continue
                failure = link.explain(fault)
                pause = None if begun else pause_before_retry(fault, retries, local=link.local)
            # Out here the fault, which may quote the key, is not chained to the error.
            if pause is None:
                raise failure
            retries += 1
            STREAM.note("Retry %s comes in %s s", retries, pause)
            yield Retrying(str(failure), pause)
            await asyncio.sleep(pause)

    def handling(self, source: Source, request: Request) -> Handling:
        """How `request` goes out, by all that is known of the source so far. This blocks."""
        return handling_of(request, plan_for(source, request, self._quirks(source, request)))

    def _quirks(self, source: Source, request: Request) -> Quirks:
        quirks = quirks_of(source)
        if request.compact:
            quirks = replace(quirks.alternating(), notes_first=True)
        return self._learnt.get((source, request.sampling, request.compact), quirks)

    async def models(self, source: Source, key: str) -> list[ModelInfo]:
        """The chat models that a source offers, in its own order."""
        link = await Link.open(source, key, self._connections)
        try:
            return await list_models(link)
        except Fault as fault:
            failure = link.explain(fault)
        raise failure

    async def is_relayed(self, source: Source, key: str) -> bool:
        """Whether an Ollama passes this model's requests on. No other server is asked."""
        if not may_be_ollama(source):
            return False
        link = await Link.open(source, key, self._connections)
        try:
            return bool(await remote_host(link))
        except Fault as fault:
            failure = link.explain(fault)
        raise failure

    async def speech(self, source: Source, key: str, text: str, voice: str, speed: float) -> bytes:
        """A recording of `text`, from an OpenAI-style speech endpoint."""
        link = await Link.open(source, key, self._connections, "speech")
        # WAV is the one format that every such server has.
        body = {"model": source.model, "input": text, "voice": voice, "response_format": "wav"}
        data = json.dumps(body if speed == 1 else body | {"speed": speed}).encode()
        try:
            return await link.fetch(address_of(source, "/audio/speech"), data, LARGEST_RECORDING)
        except Fault as fault:
            failure = link.explain(fault)
        raise failure

    async def prepare(self, source: Source) -> None:
        """Do the slow part of a first request to `source` ahead of time. Nothing is sent."""
        await Link.open(source, "", self._connections)

    async def aclose(self) -> None:
        await self._connections.aclose()


def _require_model_and_key(link: Link, key: str) -> None:
    # Local servers often have one model, and a local relay may add the key itself.
    if link.local:
        return
    if not link.source.model.strip():
        raise NagoriError(_("Choose a model for {name}.").format(name=link.source.name))
    if service_of(link.source).needs_key and not key.strip():
        message = _("{name} needs a key. Add one in its settings.")
        raise NagoriError(message.format(name=link.source.name))


async def _attempt(link: Link, plan: Plan, prefill: str) -> AsyncGenerator[StreamEvent, None]:
    body = await asyncio.to_thread(_encoded, link.wire, plan)
    url = urljoin(link.url, plan.quirks.prefill_path) if plan.prefilled else link.url
    answer = Answer(link.wire.reader(), prefill, plan.echoes)
    began, pieces = time.monotonic(), 0
    pictures = sum(len(turn.images) for turn in plan.turns)
    async with link.ask_for_reply(url, body, pictures) as chunks:
        async for chunk in chunks:
            if (pieces := pieces + 1) == 1:
                STREAM.note("The first piece came after %s ms", milliseconds_since(began))
            for delta in answer.feed(chunk):
                yield delta
            if answer.closed:
                await _drain(chunks)
                break
    STREAM.note("The stream ended after %s pieces and %s ms", pieces, milliseconds_since(began))
    for event in answer.finish():
        yield event


def _encoded(wire: Wire, plan: Plan) -> bytes:
    body = merged(wire.body(plan), plan.extras)
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


async def _drain(chunks: AsyncIterator[bytes]) -> None:
    """Read to the end, so the connection can be used again, unless the server holds it open."""
    with suppress(TimeoutError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _chunk in chunks:
                pass
