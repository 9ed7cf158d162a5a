"""The built-in model as a source like any other: fetched, started and kept running."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Sequence
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import DIRECT, Source
from nagori.domain.progress import Progress, Report
from nagori.providers.builtin.catalogue import Entry, catalogue, is_ready, model_file
from nagori.providers.builtin.child import Child, RefusedError
from nagori.providers.builtin.jobs import Fetch, Serve

Notify = Callable[[str], None]


class Served(Struct, frozen=True):
    source: Source
    """An OpenAI-style source on loopback, with the model and context actually in use."""
    key: str

    def __repr__(self) -> str:
        return f"Served({self.source!r})"


class _Running(Struct, frozen=True):
    child: Child
    wanted: Source
    served: Served

    def satisfies(self, source: Source) -> bool:
        given = self.served.source
        return (
            source.model in (self.wanted.model, given.model)
            and source.context in (self.wanted.context, given.context)
            and self.child.alive
        )


class BuiltInModel:
    """At most one running model. `entries` stands in for the catalogue."""

    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self._entries = entries
        self._running: _Running | None = None
        self._start: _SharedStart | None = None
        self._stops = 0

    async def serve(self, source: Source, report: Report, notify: Notify) -> Served:
        """Make `source.model` answer: a catalogue id, a GGUF file's path, or "" for the best.

        Callers that want the same model share one start, which is cancelled when all of them are.
        """
        stops = self._stops
        while stops == self._stops:
            if self._running and self._running.satisfies(source):
                served = self._running.served
                return replace(served, source=replace(served.source, name=source.name))
            if self._start is None or self._start.task.done():
                self._start = _SharedStart(source, self._bring_up)
            if self._start.can_share(source):
                return await self._start.join(report, notify)
            await asyncio.wait([self._start.task])
        raise _stopped()

    @property
    def address(self) -> str:
        """Where it listens, while it does."""
        running = self._running
        return running.served.source.url if running and running.child.alive else ""

    async def stop(self) -> None:
        """End the model, and any download or start. `serve` may be called again afterwards."""
        self._stops += 1
        if self._start:
            await self._start.cancel()
        await self._end_running()

    async def _end_running(self) -> None:
        running, self._running = self._running, None
        if running:
            await running.child.end()

    async def _bring_up(self, source: Source, report: Report, notify: Notify) -> Served:
        candidates = await asyncio.to_thread(self._candidates, source.model)
        if candidates:
            entry = await _first_available(candidates, source.proxy, report, notify)
            model, name, path = entry.id, entry.name, model_file(entry)
            context = min(source.context, entry.context)
        else:
            path = await asyncio.to_thread(own_gguf, source.model)
            model, name, context = source.model, path.name, source.context

        # The old model answers during a download, but two may not fit in memory.
        await self._end_running()
        report(Progress(_("Loading {name}").format(name=name)))
        child, key = Child(name), secrets.token_urlsafe(32)
        done = await child.run(Serve(str(path), context, key), report)
        local = Source(
            name=source.name,
            protocol="openai",
            service="llamacpp",
            url=f"{done.address}/v1",
            model=model,
            context=done.context,
            proxy=DIRECT,
        )
        self._running = _Running(child, source, Served(local, key))
        return self._running.served

    def _candidates(self, model: str) -> Sequence[Entry]:
        """The entries to try, in order; none when `model` is a path."""
        if find_spec("xllamacpp") is None:
            raise NagoriError(
                _(
                    "The built-in model needs the xllamacpp package, which is not installed and "
                    "does not exist for Windows on ARM. Use a local server or a key instead."
                )
            )
        entries = self._entries or catalogue()
        if not model:
            return [entry for entry in entries if is_ready(entry)] or entries
        ids = [entry.id for entry in entries]
        return entries[ids.index(model) :] if model in ids else ()


class _SharedStart:
    """One start of a model, and the callers who wait for it."""

    def __init__(
        self,
        source: Source,
        bring_up: Callable[[Source, Report, Notify], Coroutine[None, None, Served]],
    ) -> None:
        self._source = source
        self._callers: list[tuple[Report, Notify]] = []
        self.task = asyncio.create_task(bring_up(source, self._report, self._notify))

    def can_share(self, source: Source) -> bool:
        same = (source.model, source.context) == (self._source.model, self._source.context)
        return same and not self.task.cancelling()

    async def join(self, report: Report, notify: Notify) -> Served:
        self._callers.append((report, notify))
        try:
            await asyncio.wait([self.task])
        finally:
            self._callers.remove((report, notify))
            if not self._callers:
                await self.cancel()
        if self.task.cancelled():
            raise _stopped()
        return self.task.result()

    async def cancel(self) -> None:
        if not self.task.done():
            if not self.task.cancelling():
                self.task.cancel()
            await asyncio.wait([self.task])

    def _report(self, progress: Progress) -> None:
        for report, _notify in self._callers:
            report(progress)

    def _notify(self, text: str) -> None:
        for _report, notify in self._callers:
            notify(text)


async def _first_available(
    entries: Sequence[Entry], proxy: str, report: Report, notify: Notify
) -> Entry:
    entry, *others = entries
    if await asyncio.to_thread(is_ready, entry):
        return entry
    child = Child(entry.name)
    try:
        await child.run(Fetch(entry, proxy), report)
    except RefusedError as refusal:
        if not others:
            message = _("{refusal} No other model is left to try. Choose a GGUF file or a source.")
            raise NagoriError(message.format(refusal=refusal)) from refusal
        notify(_("{refusal} Trying {name} instead.").format(refusal=refusal, name=others[0].name))
        return await _first_available(others, proxy, report, notify)
    await child.end()
    return entry


def own_gguf(model: str) -> Path:
    try:
        path = Path(model).expanduser().absolute()
        with path.open("rb") as stream:
            magic = stream.read(4)
    except FileNotFoundError as error:
        message = _("{model} is neither a built-in model nor a file.")
        raise NagoriError(message.format(model=model)) from error
    except (OSError, ValueError, RuntimeError) as error:
        message = _("The model file {path} could not be read: {cause}")
        cause = getattr(error, "strerror", None) or error
        raise NagoriError(message.format(path=model, cause=cause)) from error
    if magic != b"GGUF":
        raise NagoriError(_("{path} is not a GGUF model file.").format(path=model))
    return path


def _stopped() -> NagoriError:
    return NagoriError(_("The built-in model was stopped before it was ready."))
