"""The user's own macros and the global variables: each one JSON file in the home."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from nagori.companion.events import Events, SettingChanged
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.prompt.macros import is_built_in
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home
from nagori.store.trash import Scrap, keep_scrap

T = TypeVar("T")

_NAME = re.compile(r"[^\W\d_][\w-]*")


class _Table(Generic[T]):
    def __init__(self, path: Path, shape: type[dict[str, T]], events: Events) -> None:
        self._path, self._shape, self._events = path, shape, events
        self._held: dict[str, T] = {}
        self._fault: NagoriError | None = None
        self._writing = asyncio.Lock()

    @property
    def all(self) -> dict[str, T]:
        return dict(self._held)

    async def load(self) -> None:
        try:
            if self._path.exists():
                self._held = await asyncio.to_thread(read_json, self._path, self._shape)
        except NagoriError as error:
            self._fault = error
            self._events.fault(error)

    async def _store(self, held: dict[str, T]) -> None:
        # A file that could not be read is never written over.
        if self._fault:
            raise self._fault
        await asyncio.to_thread(replace_file, self._path, readable_json(held))
        self._held = held


class Macros(_Table[str]):
    def __init__(self, home: Home, events: Events) -> None:
        super().__init__(home.root / "macros.json", dict[str, str], events)
        self._home = home

    async def save(self, macros: Mapping[str, str]) -> None:
        for name in macros:
            if not _NAME.fullmatch(name):
                message = _(
                    "“{name}” cannot name a macro. Start with a letter, and use only letters, "
                    "digits, hyphens and underscores."
                )
                raise NagoriError(message.format(name=name))
            if is_built_in(name):
                message = _("“{name}” is a built-in macro. Choose another name.")
                raise NagoriError(message.format(name=name))
        async with self._writing:
            for name, text in self._held.items():
                if name not in macros and text not in macros.values():
                    await asyncio.to_thread(keep_scrap, self._home, Scrap("macro", name, text))
            await self._store(dict(macros))
        self._events.emit(SettingChanged("macros"))


class Globals(_Table[Any]):
    def __init__(self, home: Home, events: Events) -> None:
        super().__init__(home.root / "variables.json", dict[str, Any], events)

    async def change(self, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
        """Keep what one run changed, and what other chats have changed meanwhile."""
        if before == after:
            return
        async with self._writing:
            held = {
                name: it for name, it in self._held.items() if name in after or name not in before
            }
            held |= {
                name: it for name, it in after.items() if name not in before or before[name] != it
            }
            try:
                await self._store(held)
            except NagoriError as error:
                self._held = held
                if error is not self._fault:
                    self._events.fault(error)
