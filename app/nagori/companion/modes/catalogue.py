"""The sub-modes and the flows: those that ship, with the user's changes and additions."""

import asyncio
from collections.abc import Callable, Sequence, Set
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec.structs import replace

from nagori.companion.documents import Documents
from nagori.companion.events import DocumentsChanged, Events
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.modes import Flow, SubMode
from nagori.store.documents import Document, Kind, document_path
from nagori.store.files import read_json
from nagori.store.home import Home
from nagori.store.shipped import shipped

T = TypeVar("T", SubMode, Flow)

MOST_STEPS = 12
_REMOVED = {"removed": True}


@cache
def _shipped(kind: str) -> list[dict[str, Any]]:
    return read_json(shipped("resources", "modes", f"{kind}.json"), list[dict[str, Any]])


def _worded(entry: dict[str, Any], language: str) -> dict[str, Any]:
    """A shipped text is an object with a wording for each language that has one."""

    def words(texts: dict[str, str]) -> str:
        return texts.get(language) or texts.get(language[:2]) or texts["en"]

    return {name: words(it) if isinstance(it, dict) else it for name, it in entry.items()}


class Catalogue(Generic[T]):
    """A stored entry with a shipped one's id stands in for it, until it is reset."""

    def __init__(
        self, home: Home, kind: Kind, shape: type[T], language: Callable[[], str], events: Events
    ) -> None:
        self.stored, self._home = Documents(home, kind, events), home
        self._language, self._events = language, events
        self._unreadable: set[str] = set()
        self._shape: type[T] = shape
        self._loading: asyncio.Task[None] | None = None

    async def load(self) -> None:
        self._loading = self._loading or asyncio.create_task(self._load())
        await asyncio.shield(self._loading)

    async def _load(self) -> None:
        await asyncio.to_thread(_shipped, self.stored.kind)
        await self.stored.load()
        self._unreadable = await asyncio.to_thread(
            lambda: {
                it for it in self.originals if not self.stored.get(it) and self._path(it).exists()
            }
        )
        for document in self.stored.all:
            try:
                self._read(document)
            except msgspec.ValidationError as error:
                self._events.fault(NagoriError(f"{self.stored.kind}/{document.id}.json: {error}"))

    def _path(self, entry_id: str) -> Path:
        return document_path(self._home, self.stored.kind, entry_id)

    def _read(self, document: Document) -> T | None:
        if document.data == _REMOVED:
            return None
        fields = document.data | {"id": document.id, "name": document.name}
        return msgspec.convert(fields, self._shape)

    @property
    def originals(self) -> dict[str, T]:
        worded = (_worded(entry, self._language()) for entry in _shipped(self.stored.kind))
        return {entry["id"]: msgspec.convert(entry, self._shape) for entry in worded}

    @property
    def all(self) -> list[T]:
        ids = dict.fromkeys([*self.originals, *(it.id for it in self.stored.all)])
        return [entry for entry in map(self.get, ids) if entry]

    def get(self, entry_id: str) -> T | None:
        """A damaged one is missing: the shipped one may allow more than the owner meant it to."""
        if not (document := self.stored.get(entry_id)):
            return None if entry_id in self._unreadable else self.originals.get(entry_id)
        try:
            return self._read(document)
        except msgspec.ValidationError:
            return None

    def named(self, name: str) -> T | None:
        """By its id or its name, however that is cased and spaced."""
        entries, wanted = self.all, _folded(name)
        by_id = (it for it in entries if _folded(it.id) == wanted)
        return next(by_id, None) or next((it for it in entries if _folded(it.name) == wanted), None)

    @property
    def removed(self) -> list[str]:
        return [each for each in self.originals if not self.get(each)]

    async def save(self, entry: T) -> T:
        if not self.get(entry.id):
            await self.reset(entry.id)
        data = {k: it for k, it in msgspec.to_builtins(entry).items() if k not in ("id", "name")}
        saved = await self.stored.save(Document(id=entry.id, name=entry.name, data=data))
        return replace(entry, id=saved.id, name=saved.name)

    async def reset(self, entry_id: str) -> None:
        """The user's version goes to the trash."""
        if self.stored.get(entry_id):
            self._unreadable.discard(entry_id)
            await self.stored.throw_away(entry_id)
        elif entry_id in self._unreadable:
            await asyncio.to_thread(self._home.throw_away, self._path(entry_id))
            self._unreadable.remove(entry_id)
            self._events.emit(DocumentsChanged(self.stored.kind))

    async def delete(self, entry: T) -> None:
        await self.reset(entry.id)
        if entry.id in self.originals:
            await self.stored.save(Document(id=entry.id, name=entry.name, data=_REMOVED))


def fault_in(entry: SubMode | Flow, peers: Sequence[SubMode | Flow], sub_modes: Set[str]) -> str:
    """Why it could not be used, among those of its kind and the sub-modes with these ids."""
    if not entry.name.strip():
        return _("Give it a name.")
    # Models and the command line choose by name.
    if any(it.id != entry.id and _folded(it.name) == _folded(entry.name) for it in peers):
        return _("Another is already called “{name}”.").format(name=entry.name.strip())
    if isinstance(entry, SubMode):
        return "" if entry.modes else _("Offer it in at least one mode.")
    if not 0 < len(entry.steps) <= MOST_STEPS:
        return _("A flow has from 1 to {count} steps.").format(count=MOST_STEPS)
    if any(step.sub_mode not in sub_modes for step in entry.steps):
        return _("A step of this flow uses a sub-mode that was deleted.")
    return ""


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name.strip()
