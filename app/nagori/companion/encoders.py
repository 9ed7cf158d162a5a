"""The models that turn text into vectors: downloaded, loaded and let go."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Report
from nagori.providers.builtin.catalogue import Entry, encoders, is_ready, model_file

if TYPE_CHECKING:
    from nagori.recall.meaning.encoder import Encoder


class EncoderModels:
    def __init__(self, proxy: Callable[[], str]) -> None:
        self._proxy = proxy
        self.broken: set[str] = set()
        """The spaces whose files would not load. They count as not downloaded."""

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        """By space."""
        return encoders()

    async def lacking(self, spaces: Iterable[str]) -> list[str]:
        def is_lacking(space: str) -> bool:
            return space in self.broken or not is_ready(self.entries[space])

        return await asyncio.to_thread(lambda: list(filter(is_lacking, spaces)))

    async def fetch(self, space: str, report: Report) -> None:
        from nagori.providers.builtin.child import Child
        from nagori.providers.builtin.jobs import Fetch

        if not await asyncio.to_thread(find_spec, "onnxruntime"):
            message = _("Recall by meaning is not available on Intel Macs or Windows on ARM.")
            raise NagoriError(message)
        entry = self.entries[space]
        if space in self.broken:
            await asyncio.to_thread(model_file(entry).unlink, missing_ok=True)
            self.broken.discard(space)
        child = Child(entry.name)
        await child.run(Fetch(entry, self._proxy()), report)
        await child.end()

    async def load(self, space: str) -> Encoder:
        entry = self.entries[space]
        folder = model_file(entry).parent

        def load() -> Encoder:
            from nagori.recall.meaning.encoder import Encoder

            return Encoder(folder, *entry.prefixes)

        try:
            return await asyncio.to_thread(load)
        except ImportError as error:
            message = _("{name} could not be prepared: {cause}")
            raise NagoriError(message.format(name=entry.name, cause=error)) from error
        # The two libraries' errors share no other base.
        except Exception as error:
            self.broken.add(space)
            message = _("{name} in {folder} is damaged and must be downloaded again: {cause}")
            raise NagoriError(
                message.format(name=entry.name, folder=folder, cause=error)
            ) from error
