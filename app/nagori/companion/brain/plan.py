"""Working out one sync: what the memory takes in, and what the folder is to hold. It blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from msgspec.structs import replace

from nagori.companion.brain.belongings import Belongings
from nagori.companion.brain.carried import (
    all_carried,
    carried,
    persona_of,
    steps_to,
    tables_of,
    taken_back,
    with_persona,
)
from nagori.companion.brain.contents import PERSONA_ID, Contents, Items, Reader, Tables
from nagori.companion.brain.filing import Filing
from nagori.companion.brain.layout import Layout
from nagori.companion.brain.links import Agreed
from nagori.companion.brain.merging import clash, merge, merge_tables, picked, without_twins
from nagori.companion.brain.versions import Versions
from nagori.companion.handoffs.stock import Stock, is_page, stock_of
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Change, Define, Item
from nagori.domain.people import Card
from nagori.domain.progress import Report
from nagori.formats.brain import guides, soul, vault
from nagori.formats.brain.folder import (
    AGENT,
    CONFLICTS,
    INDEX,
    LISTING,
    LOG,
    OWNER,
    TABLES,
    Files,
    text_of,
)
from nagori.formats.brain.memory_file import id_for, name_for
from nagori.formats.brain.soul import Soul
from nagori.memory.discretion import discreet
from nagori.memory.state import Memory
from nagori.store.files import readable_json


@dataclass(frozen=True)
class Plan:
    change: Change
    card: Card
    files: Files
    agreed: Agreed
    received: int
    sent: int
    warnings: tuple[str, ...]


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def _differing(one: Items, other: Items) -> int:
    """Being recalled is not a change that a user would count."""

    def gist(item: Item | None) -> Item | None:
        return item and replace(item, last_recalled=None)

    ids = (one.keys() | other.keys()) - {PERSONA_ID}
    return sum(gist(one.get(id)) != gist(other.get(id)) for id in ids)


class Planner:
    """The folder is joined with the remote first, and then the memory with both."""

    def __init__(self, own: Belongings, versions: Versions, report: Report) -> None:
        self._own, self._versions, self._report = own, versions, report
        self._agreed = versions.agreed
        self._base = {item.id: item for item in self._agreed.items}
        reader = Reader({**own.memory.items, **self._base}, own.today, report)
        self._all = (versions.fork, versions.ours, versions.theirs)
        self._fork, self._ours, self._theirs = map(reader.read, self._all)
        self._set_aside: list[Item] = []
        self._rivals: list[tuple[str, bytes]] = []

    def plan(self, handed: Stock) -> Plan:
        """`handed` has the hand-offs as the last sync left them."""
        own, warnings = self._own, [*self._unreadable(), *self._restored()]
        shared = self._merged(self._fork.items, self._ours.items, self._theirs.items)
        shared = {id: it for id, it in shared.items() if id not in own.memory.fold.erased}
        held = all_carried(own.memory, own.today, self._report)
        held[PERSONA_ID] = self._persona(shared)
        wanted = self._without_the_gone(self._merged(self._base, held, shared))
        wanted = without_twins(wanted, held, shared, self._base)
        tables = self._tables()
        change, after = self._change(wanted, held, tables)
        items = self._outcome(after, wanted, held)
        layout = self._layout(items, tables, after)
        filing = Filing(self._other_files(handed), own.pages, handed, self._agreed.held)
        filing.run()
        self._rivals += filing.rivals
        files = filing.files | layout.files(self._report)
        files |= self._conflicts(layout)
        received, sent = _differing(held, items), _differing(shared, items)
        files[LOG] = self._log(received, sent)
        card = with_persona(own.card, held[PERSONA_ID], items[PERSONA_ID])
        agreed = replace(
            self._agreed,
            items=tuple(items.values()),
            tables=tables,
            card=persona_of(card).cells,
            owner=id_for(repr(own.owner)),
            boundaries=tuple(sorted({*self._agreed.boundaries, *filing.own.boundaries})),
            held=tuple(filing.own.boundaries),
        )
        return Plan(change, card, files, agreed, received, sent, (*warnings, *filing.warnings))

    def _restored(self) -> Iterator[str]:
        if paths := self._versions.restored:
            names = ", ".join(paths[:3]) + ", …" * (len(paths) > 3)
            yield _(
                "These were empty, or their folder was gone, so they were put back: {files}"
            ).format(files=names)

    def _unreadable(self) -> Iterator[str]:
        """Such a file is no deletion. The memory's own version is written, and it is set aside."""
        for contents, files in self._earlier:
            for path, cause in contents.faults.items():
                self._rivals.append((path, files[path]))
                self._mend(contents, path)
                yield f"{path}: {cause}"

    def _mend(self, contents: Contents, path: str) -> None:
        if path == TABLES:
            contents.tables = self._agreed.tables
        elif path not in (OWNER, AGENT):
            # Its id cannot be read, so an older version or its name says whose file it was.
            reader = Reader(self._base, self._own.today)
            for files in (self._versions.fork, self._versions.head.files):
                older = reader.read({path: files[path]} if path in files else {})
                contents.items = older.items | contents.items
            named = (it for it in self._base.values() if id_for(it.id)[:8] in path)
            contents.items = {it.id: it for it in named} | contents.items

    @property
    def _earlier(self) -> list[tuple[Contents, Files]]:
        """The remote's wording of a file is preferred, so that two homes settle on one."""
        return [(self._theirs, self._all[2]), (self._ours, self._all[1])]

    def _merged(self, base: Items, ours: Items, theirs: Items) -> dict[str, Item]:
        items, set_aside = merge(base, ours, theirs)
        self._set_aside += set_aside
        return items

    def _persona(self, shared: Items) -> Item:
        """The brain's, with the edits made here since. Linking two that differ changes neither."""
        own, known = persona_of(self._own.card), self._base.get(PERSONA_ID)
        theirs = shared.get(PERSONA_ID, own)
        if not known:
            return replace(own, title=theirs.title or own.title, cells=own.cells | theirs.cells)
        names = (it for it in soul.PERSONA if own.cells.get(it) != self._agreed.card.get(it))
        cells = known.cells | {name: own.cells.get(name, "") for name in names}
        return replace(known, cells={name: text for name, text in cells.items() if text})

    def _without_the_gone(self, wanted: dict[str, Item]) -> dict[str, Item]:
        """What was taken back here stays so, however it finds its way home."""
        memory = self._own.memory
        gone = {*taken_back(self._own.changes, memory), *memory.stale}
        if self._agreed.commit:
            self._set_aside += [item for id, item in wanted.items() if id in gone]
        else:
            gone |= memory.items.keys() - memory.live.keys()
        return {id: item for id, item in wanted.items() if id not in gone}

    def _tables(self) -> Tables:
        memory = self._own.memory
        three = (self._fork.tables, self._ours.tables, self._theirs.tables)
        shared, first = merge_tables(*three, memory.language)
        tables, second = merge_tables(
            self._agreed.tables, tables_of(memory), shared, memory.language
        )
        self._rivals += [(TABLES, readable_json(it)) for it in (first, second) if it]
        return tables or tables_of(memory)

    def _change(self, wanted: Items, held: Items, tables: Tables) -> tuple[Change, Memory]:
        memory = self._own.memory
        is_redesigned = tables and tables != tables_of(memory)
        defining = [Define(tables, memory.tables)] if tables and is_redesigned else []
        steps = (*defining, *steps_to(wanted, held, memory, self._own.today))
        # As the ledger will store it, so that the folder says exactly what the memory does.
        change = discreet(Change(by="sync", steps=steps), memory)
        return change, memory.after(*change.steps)

    def _outcome(self, after: Memory, wanted: Items, held: Items) -> dict[str, Item]:
        before, today = self._own.memory.live, self._own.today
        items = {
            id: held[id] if item is before.get(id) else carried(item, after, today)
            for id, item in after.live.items()
        }
        persona = wanted[PERSONA_ID]
        return items | {PERSONA_ID: replace(persona, title=persona.title or self._own.card.name)}

    def _layout(self, items: Items, tables: Tables, memory: Memory) -> Layout:
        three = (self._fork, self._ours, self._theirs)
        kept = {
            passage: path
            for passage, path in (self._ours.boundaries | self._theirs.boundaries).items()
            if picked(*(passage in it.boundaries for it in three))
        }
        owner: Soul = picked(*(Soul(*it.souls[OWNER][:2]) for it in three))
        is_edited = self._agreed.owner not in ("", id_for(repr(self._own.owner)))
        owner = self._own.owner if is_edited or not (owner.name or owner.persona) else owner
        return Layout(items, tables, owner, memory, self._own.today, self._earlier, kept)

    def _other_files(self, handed: Stock) -> dict[str, bytes]:
        made = {OWNER, AGENT, LISTING, LOG, TABLES}
        for contents in (self._ours, self._theirs):
            made |= {*(path for path, _file in contents.files.values()), *contents.faults}
            made |= contents.doubles
        files = guides.standing_files()
        for path in sorted((self._all[1].keys() | self._all[2].keys()) - made):
            fork, ours, theirs = (it.get(path) for it in self._all)
            if not (clash(fork, ours, theirs) and ours and theirs):
                data = ours or theirs if clash(fork, ours, theirs) else picked(fork, ours, theirs)
            elif is_page(path):
                # What can be read of either is joined already. `Filing` sets the other aside.
                data = ours if stock_of({path: ours}, handed).faults else theirs
            elif vault.is_vault(path):
                data, files[vault.name_beside(path, theirs)] = ours, theirs
            elif path == vault.RECIPIENTS:
                data = b"".join(
                    it + b"\n" for it in dict.fromkeys((ours + b"\n" + theirs).splitlines()) if it
                )
            else:
                data = ours
                self._rivals += [(path, theirs)] * (path != INDEX)
            files |= {} if data is None else {path: data}
        return files

    def _conflicts(self, layout: Layout) -> dict[str, bytes]:
        for item in self._set_aside:
            if item.id == PERSONA_ID:
                text = soul.write_agent(Soul(item.title, item.cells, version=1), self._own.today)
                self._rivals.append((AGENT, text.encode()))
            else:
                self._rivals.append((f"memory/{name_for(item)}.md", layout.written(item)))
        return {
            f"{CONFLICTS}{digest(data)[:8]}/{path}": data
            for path, data in self._rivals
            if not path.startswith(CONFLICTS)
        }

    def _log(self, received: int, sent: int) -> bytes:
        """It gives only counts, so that nothing that is taken back stays legible in it."""
        logs = list(dict.fromkeys(files[LOG] for files in self._all[:0:-1] if LOG in files))
        if len(logs) == 1 and not sent:
            return logs[0]
        line = f"{self._own.at:%H:%M} Nagori wrote {sent} and took in {received}."
        entry = [guides.log_entry(self._own.today, line)] if sent or not logs else []
        try:
            return guides.joined_logs(*map(text_of, logs), *entry).encode()
        except UnicodeError:
            raise NagoriError(f"{LOG}: {_('It is not UTF-8 text.')}") from None
