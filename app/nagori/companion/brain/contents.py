"""What a brain's files say, as the items of a memory. All of this blocks."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.domain.memory import Item, Table
from nagori.domain.progress import Progress, Report, unreported
from nagori.formats.brain import blocks, memory_file, notes, soul
from nagori.formats.brain.folder import AGENT, LISTING, OWNER, TABLES, Files, text_of
from nagori.formats.brain.memory_file import UNDATED, MemoryFile, id_for, tidied
from nagori.formats.brain.soul import Soul
from nagori.formats.faults import FileFault
from nagori.memory import places, traits
from nagori.memory.files import paths

NOTES = "warm/notes.json"
"""For what another AI noted about a project or a source. It is recalled, not always in mind."""
PERSONA_ID = "nagori.persona"
"""The agent's persona travels as one more item, whose cells are its card's fields."""
REJECTED = "the owner rejected it"
ABOUT = "about_"
"""How the key of a FACT starts whose value is a whole sentence."""

Items = Mapping[str, Item]
Tables = tuple[Table, ...] | None
"""`None` for the stock tables, which each home has in its own language."""

_KINDS = {"user": (places.FOREVER, "custom"), "feedback": (places.FOREVER, "preference")}
_TABLE_PLACE = re.compile(r"tables/[^\n]{1,200}")


@dataclass
class Contents:
    items: dict[str, Item] = field(default_factory=dict)
    files: dict[str, tuple[str, MemoryFile]] = field(default_factory=dict)
    """By an item's id, its path and what the file there says."""
    souls: dict[str, Soul] = field(default_factory=lambda: {OWNER: Soul(), AGENT: Soul()})
    shown: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By an item's id, the soul and the passage that show it."""
    tables: Tables = None
    doubles: set[str] = field(default_factory=set)
    """The files that only repeat another."""
    faults: dict[str, str] = field(default_factory=dict)

    @property
    def boundaries(self) -> dict[str, str]:
        """Each such passage, and the soul that it is in."""
        found = ((it, path) for path, each in self.souls.items() for it in each.passages)
        return {it: path for it, path in found if it.startswith("::BOUNDARY{")}


def is_memory_file(path: str) -> bool:
    named = path.lower()
    return path.startswith("memory/") and named.endswith(".md") and named != LISTING.lower()


def persona_item(name: str, fields: Mapping[str, str]) -> Item:
    return tidied(Item(id=PERSONA_ID, place=AGENT, day=UNDATED, title=name, cells=dict(fields)))


class Reader:
    """Reads several versions of one brain, and parses a file that they share only once."""

    def __init__(self, known: Items, today: date, report: Report = unreported) -> None:
        self._known, self._today, self._report = known, today, report
        self._parsed: dict[bytes, MemoryFile] = {}

    def read(self, files: Files, is_memory: Callable[[str], bool] = is_memory_file) -> Contents:
        contents = Contents()
        wanted = [
            it for it in sorted(files) if it in (OWNER, AGENT, TABLES, LISTING) or is_memory(it)
        ]
        for done, path in enumerate(wanted):
            if done % 200 == 0:
                self._report(Progress(_("Reading the brain"), done, len(wanted)))
            try:
                self._take(path, files[path], contents)
            except UnicodeError:
                contents.faults[path] = _("It is not UTF-8 text.")
            except (FileFault, msgspec.DecodeError, RecursionError) as fault:
                contents.faults[path] = str(fault)
        for path, each in contents.souls.items():
            self._take_passages(path, each, contents)
        if (agent := contents.souls[AGENT]).persona or agent.version:
            contents.items[PERSONA_ID] = persona_item(agent.name, agent.persona)
        return contents

    def _take(self, path: str, data: bytes, contents: Contents) -> None:
        if path == TABLES:
            contents.tables = _tables_in(text_of(data))
        elif path == LISTING:
            found = notes.notes_in(text_of(data), is_listing=True)
            contents.items |= {it.id: self.settled(it, "") for it in found}
        elif path in contents.souls:
            contents.souls[path] = soul.read(text_of(data), is_agent=path == AGENT)
        else:
            if data not in self._parsed:
                self._parsed[data] = memory_file.read(text_of(data))
            self._file(path, self._parsed[data], contents)

    def _file(self, path: str, file: MemoryFile, contents: Contents) -> None:
        item = file.item
        if twin := contents.files.get(item.id):
            if twin[1].item.words == item.words:
                contents.doubles.add(path)
                return
            # One was made from a copy of the other. The first is still named for its id.
            if path.endswith(f"{id_for(item.id)[:8]}.md"):
                self._keep(path, file, item, contents)
                path, file = twin
            item = replace(file.item, id=id_for(item.id, file.item.words), replaces=())
        if item.id != PERSONA_ID and (item.words or file.is_ours):
            self._keep(path, file, item, contents)

    def _keep(self, path: str, file: MemoryFile, item: Item, contents: Contents) -> None:
        contents.items[item.id] = self.settled(item, file.kind)
        contents.files[item.id] = path, file

    def settled(self, item: Item, kind: str) -> Item:
        """With a day, and in a place that a memory can have."""
        if not (_TABLE_PLACE.fullmatch(item.place) or _is_file(item.place)):
            place, category = _KINDS.get(kind.lower(), (NOTES, ""))
            item = replace(item, place=place, category=item.category or category)
        if item.day == UNDATED:
            known = self._known.get(item.id)
            item = replace(item, day=known.day if known else self._today)
        return item

    def _is_reworded(self, item: Item) -> bool:
        """Whoever corrects a memory in its file may well rewrite its passage too."""
        return self._known.get(item.id, item).words != item.words

    def _take_passages(self, path: str, found: Soul, contents: Contents) -> None:
        passages = {id_for(it): it for it in found.passages}
        for id, mark in found.claims.items():
            if mark in passages:
                contents.shown[id] = path, passages[mark]
            elif id in contents.items and not self._is_reworded(contents.items[id]):
                del contents.items[id]
        claimed = set(found.claims.values())
        unclaimed = [it for mark, it in passages.items() if mark not in claimed]
        # A soul that was written afresh has lost its claims, and still says the same.
        held = {blocks.safe(it.text): id for id, it in contents.items.items()} if unclaimed else {}
        for passage in unclaimed:
            for item in items_of(passage, is_owner=path == OWNER):
                id = held.get(blocks.safe(item.text), item.id)
                contents.items.setdefault(id, self.settled(tidied(item), ""))
                contents.shown[id] = path, passage


@lru_cache(maxsize=1024)
def _is_file(place: str) -> bool:
    return paths.file_path(place) == place and place not in (paths.TABLES, *paths.INDEXES)


def _tables_in(text: str) -> Tables:
    tables = msgspec.json.decode(text, type=tuple[Table, ...])
    keys, numbers = {it.key for it in tables}, {it.number for it in tables}
    if not (0 < len(tables) == len(keys) == len(numbers) and all(it.columns for it in tables)):
        raise FileFault(_("Each table needs columns, and a key and a number of its own."))
    return tables


def items_of(passage: str, *, is_owner: bool) -> Iterator[Item]:
    """What a soul's passage says, in plain words. A boundary is no memory."""
    block = next(iter(blocks.parse(passage)), None)
    if block and block.name == "GENE":
        line = block.body[0]
        text, _bar, when = line[2:].partition("|when:")
        stated = traits.CONFIRMED * (block.value("conf") == "confirmed")
        subtype = traits.AVOID if line.startswith("A:") else stated
        text = _spaced(text).replace("⇒", " ⇒ ").removesuffix(f" ⇒ {REJECTED}")
        if text := " ".join(text.split()):
            yield traits.trait_item(text, UNDATED, when=_spaced(when), subtype=subtype)
    elif text := _said_by(block) if block else passage:
        is_profile = is_owner and (not block or block.name in ("FACT", "STATE"))
        category = "profile" if is_profile else "custom"
        place = places.of_fact(category)
        yield Item(id=id_for(text), place=place, day=UNDATED, text=text, category=category)


def _spaced(text: str) -> str:
    """Mem-Forever's traits are names, such as `brief_replies`."""
    return text.strip() if " " in text.strip() else text.strip().replace("_", " ")


def _said_by(block: blocks.Block) -> str:
    if block.name == "BOUNDARY":
        return ""
    if block.name == "FACT" and (value := block.value("value")):
        key = block.value("key")
        return value if not key or key.startswith(ABOUT) else f"{_spaced(key)}: {value}"
    if block.name == "LESSON" and block.body:
        return block.body[0]
    stated = [f"{key}: {block.value(key)}" for key in block.fields if block.value(key)]
    return ", ".join(stated) if stated or block.name == "STATE" else block.line
