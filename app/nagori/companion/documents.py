"""One kind of a home's documents: its presets, its world books or its regex scripts."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from nagori.companion.events import DocumentsChanged, Events
from nagori.domain.chat import new_id
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.documents import Document, Kind, document_path, read_documents
from nagori.store.files import move, read_json, readable_json, replace_file
from nagori.store.home import Home
from nagori.store.trash import keep_copy


class Documents:
    def __init__(self, home: Home, kind: Kind, events: Events) -> None:
        self.kind: Kind = kind
        self._home = home
        self._events = events
        self._by_id: dict[str, Document] = {}
        self._writing = asyncio.Lock()

    async def load(self) -> None:
        documents, faults = await asyncio.to_thread(read_documents, self._home, self.kind)
        self._by_id = {document.id: document for document in documents}
        for fault in faults:
            self._events.fault(fault)
        self._events.emit(DocumentsChanged(self.kind))

    @property
    def all(self) -> list[Document]:
        return sorted(self._by_id.values(), key=lambda each: (each.name.casefold(), each.id))

    def get(self, document_id: str) -> Document | None:
        return self._by_id.get(document_id)

    def named(self, name: str) -> Document | None:
        renamed = (each for each in self.all if name and each.known_as == name)
        return next((each for each in self.all if each.name == name), None) or next(renamed, None)

    async def save(self, document: Document) -> Document:
        """Store a document. One without an id is new, and gets one."""
        if not document.name.strip():
            raise NagoriError(_("Give it a name."))
        document = replace(document, id=document.id or new_id(), name=document.name.strip())
        if (before := self.get(document.id)) and before.name != document.name:
            document = replace(document, known_as=before.known_as or before.name)
        path = document_path(self._home, self.kind, document.id)
        async with self._writing:
            if before and _parts(before) - _parts(document):
                await asyncio.to_thread(keep_copy, self._home, path)
            await asyncio.to_thread(lambda: replace_file(path, readable_json(document)))
            self._by_id[document.id] = document
        self._events.emit(DocumentsChanged(self.kind))
        return document

    async def throw_away(self, document_id: str) -> Callable[[], Awaitable[object]]:
        """Move a document to the trash, and return the way to undo that."""
        path = document_path(self._home, self.kind, document_id)
        async with self._writing:
            trashed = await asyncio.to_thread(self._home.throw_away, path)
            del self._by_id[document_id]
        self._events.emit(DocumentsChanged(self.kind))
        return lambda: self.take_back(trashed)

    async def take_back(self, trashed: Path) -> None:
        """An earlier version changes places with the present one."""
        path = document_path(self._home, self.kind, trashed.stem)
        async with self._writing:
            document = await asyncio.to_thread(read_json, trashed, Document)
            if path.exists():
                await asyncio.to_thread(keep_copy, self._home, path)
            await asyncio.to_thread(move, trashed, path)
            self._by_id[trashed.stem] = replace(document, id=trashed.stem)
        self._events.emit(DocumentsChanged(self.kind))


def _parts(document: Document) -> set[str]:
    """Names its entries, scripts and prompts."""
    held = (document.data.get(name) for name in ("entries", "scripts", "prompts"))
    listed = (part.values() if isinstance(part, dict) else part or () for part in held)
    parts = (it for each in listed for it in each if isinstance(it, dict))
    return {
        str(it.get("uid", it.get("id", it.get("identifier", at)))) for at, it in enumerate(parts)
    }
