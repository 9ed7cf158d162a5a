"""Laying items out as a brain's files. A file that says the right thing is left as it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from nagori.companion.brain.carried import columns_of, kind_of
from nagori.companion.brain.contents import (
    ABOUT,
    PERSONA_ID,
    REJECTED,
    Contents,
    Items,
    Tables,
    items_of,
)
from nagori.companion.brain.merging import wording
from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.domain.progress import Progress, Report, unreported
from nagori.formats.brain import blocks, guides, memory_file, secrets, soul
from nagori.formats.brain.folder import AGENT, LISTING, OWNER, TABLES, Files
from nagori.formats.brain.memory_file import MemoryFile, hook_of, id_for, name_for, tidied
from nagori.formats.brain.soul import Soul
from nagori.memory import places, traits
from nagori.memory.sheets import Names
from nagori.memory.state import Memory
from nagori.store.files import readable_json


@dataclass
class Layout:
    items: Items
    tables: Tables
    owner: Soul
    """Only its name and persona count."""
    memory: Memory
    today: date
    earlier: Sequence[tuple[Contents, Files]] = ()
    """The versions that are there already, the one to prefer first."""
    boundaries: Mapping[str, str] = field(default_factory=dict)

    def files(self, report: Report = unreported) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        entries, taken = [], set[str]()
        for done, item in enumerate(self._ranked):
            if done % 200 == 0:
                report(Progress(_("Exporting memory"), done, len(self._ranked)))
            path, data = self._file_of(item)
            if path.casefold() in taken:
                path = f"memory/{id_for(item.id)}.md"
            taken.add(path.casefold())
            files[path] = data
            entries.append((str(item.day), path.partition("/")[2], hook_of(item)))
        files[LISTING] = guides.listing(entries).encode()
        files |= {TABLES: readable_json(self.tables)} if self.tables else {}
        return files | {path: self._soul_file(path) for path in (OWNER, AGENT)}

    @cached_property
    def _ranked(self) -> list[Item]:
        """Other AIs read only the start of a long listing."""

        def rank(item: Item) -> tuple[object, ...]:
            is_lasting = kind_of(item) in ("user", "feedback")
            first = (item.pinned, item.place == places.PROFILE, is_lasting)
            return *first, item.day, item.id

        held = (item for id, item in self.items.items() if id != PERSONA_ID)
        return sorted(held, key=rank, reverse=True)

    def _file_of(self, item: Item) -> tuple[str, bytes]:
        found = [(*it.files[item.id], files) for it, files in self.earlier if item.id in it.files]
        for path, file, files in found:
            if file.item == item:
                return path, files[path]
        if not found:
            return f"memory/{name_for(item)}.md", self.written(item)
        path, file, _files = found[0]
        return path, self.written(item, file)

    def written(self, item: Item, old: MemoryFile | None = None) -> bytes:
        names = Names(self.items[PERSONA_ID].title, self.owner.name or "the owner")
        columns = {key: names.filled(it) for key, it in columns_of(item, self.memory).items()}
        kind, fields = (old.kind, old.fields) if old else ("", {})
        return memory_file.write(MemoryFile(item, kind or kind_of(item), fields, columns)).encode()

    def _soul_file(self, path: str) -> bytes:
        shown = {id: passage for id, where, passage in self._passages() if where == path}
        passages = [
            *shown.values(),
            *(it for it, where in self.boundaries.items() if where == path),
        ]
        persona = self.items[PERSONA_ID]
        name, about = (persona.title, persona.cells) if path == AGENT else self.owner[:2]
        claims = {id: id_for(passage) for id, passage in shown.items()}
        new = Soul(name, about, list(dict.fromkeys(passages)), claims)
        olds = [(it.souls[path], files[path]) for it, files in self.earlier if path in files]
        for old, data in olds:
            if _gist(old) == _gist(new):
                return data
        if path == OWNER:
            return soul.write_owner(new).encode()
        versions = (old.version + (old.persona != about) for old, _data in olds)
        return soul.write_agent(new._replace(version=max([1, *versions])), self.today).encode()

    def _passages(self) -> Iterator[tuple[str, str, str]]:
        """For each item that a soul shows: its id, that soul's path, and the passage."""
        for item in reversed(self._ranked):
            kept = (
                it.shown[item.id]
                for it, _files in self.earlier
                if item.id in it.shown and _still_says(it.shown[item.id][1], item)
            )
            where, passage = next(kept, None) or (OWNER, _passage_for(item))
            if passage and not secrets.scan(passage):
                yield item.id, where, passage


def _gist(it: Soul) -> tuple[object, ...]:
    return it.name, it.persona, set(it.passages), it.claims


def _still_says(passage: str, item: Item) -> bool:
    """Another's passage stays until the memory is reworded. Ours are always made afresh."""
    if passage.startswith((f"::FACT{{key:{ABOUT}", "::GENE{owner_")):
        return False
    said = map(tidied, items_of(passage, is_owner=True))
    return any((wording(it), it.subtype) == (wording(item), item.subtype) for it in said)


def _passage_for(item: Item) -> str:
    if item.place == places.PROFILE and item.words:
        fields = {"key": ABOUT + id_for(item.id)[:8], "value": item.words, "conf": "confirmed"}
        return blocks.write("FACT", fields)
    if item.place != traits.PLACE or not item.text:
        return ""
    conf, text = "confirmed" if item.subtype else "tentative", blocks.safe(item.text)
    line = f"A:{text}⇒{REJECTED}" if item.subtype == traits.AVOID else f"T:{text}"
    line += f"|when:{blocks.safe(item.title)}" * bool(item.title)
    return blocks.write("GENE", {"conf": conf, "scope": "global"}, f"owner_{conf}", [line])
