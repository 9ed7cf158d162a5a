"""The steps by which a user forgets a memory with all that gives it away, or restores it."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date
from itertools import takewhile

from nagori.domain.chat import Message
from nagori.domain.memory import (
    Add,
    Change,
    Edit,
    Item,
    Origin,
    Release,
    Restore,
    Step,
    Trash,
    Withhold,
)
from nagori.memory import places
from nagori.memory.facts import cues
from nagori.memory.facts.terms import is_date, says_something, terms_of, wordings
from nagori.memory.state import Memory
from nagori.recall.entries import said_in
from nagori.recall.lexicon import everyday_stems
from nagori.recall.words import fold

LONGEST_READ = 20_000

Told = Set[frozenset[str]]
"""The terms of each clause of a message."""

_CLAUSE_END = re.compile(f"{cues.SENTENCE_END.pattern}|{cues.CLAUSE_END.pattern}")


@dataclass(frozen=True)
class Telling:
    """The turn in which something was learned."""

    told: Sequence[tuple[Origin, Message]]
    """The user's messages, if there were any."""
    replies: Sequence[tuple[Origin, Message]]
    """With those that were swiped away, which may be swiped back."""
    written: Sequence[Change]
    """What those replies did to memory."""


def with_parts(items: Iterable[Item], memory: Memory) -> list[Item]:
    """The items as they stand now, and the facts that any of them joined into one."""
    current = [memory.items[item.id] for item in items if item.id in memory.items]
    joined = (it for it in current if places.holds_facts(it.place))
    parts = [memory.items[id] for item in joined for id in item.basis if id in memory.items]
    return list({item.id: item for item in (*current, *parts)}.values())


def sources_of(items: Sequence[Item], memory: Memory) -> dict[str, list[Origin]]:
    """By item, the messages that taught it, and the replies that last wrote each of its cells."""
    writers: dict[str, dict[str, tuple[Origin, ...]]] = {item.id: {} for item in items}
    for change in memory.changes:
        for step in change.steps if change.by == "reply" else ():
            if isinstance(step, Edit) and step.cells and step.item in writers:
                writers[step.item] |= dict.fromkeys(step.cells, change.sources)
    return {
        item.id: [*item.origins, *(it for its in writers[item.id].values() for it in its)]
        for item in items
    }


class Forgetter:
    """For the `chosen` ids. Any two memories may share `names`, the user's and the character's."""

    def __init__(self, memory: Memory, chosen: Set[str], names: Iterable[str]) -> None:
        self._chosen = chosen
        self._memory, self._names = memory, terms_of(" ".join(names))
        self._taught: dict[str, list[Item]] = {}
        for item in memory.items.values():
            for origin in () if item.trashed else item.origins:
                self._taught.setdefault(origin.mark, []).append(item)

    def steps(
        self, item: Item, sources: Iterable[Origin], tellings: Sequence[Telling]
    ) -> list[Step]:
        """They follow the item's own `Trash`, which is how `restoring` finds them."""
        withheld, along = list(sources), list[Step]()
        for telling in tellings:
            withheld += [origin for origin, _message in telling.told]
            withheld += [origin for origin, reply in telling.replies if _echoes(reply, item)]
            for step, origins in self._repeats(item, telling):
                along += [] if step in along else [step]
                withheld += origins
        return [Trash(item.id, "forgotten"), *map(Withhold, dict.fromkeys(withheld)), *along]

    def _repeats(self, item: Item, telling: Telling) -> Iterator[tuple[Step, Sequence[Origin]]]:
        said = "\n".join(said_in(it, LONGEST_READ) for _origin, it in telling.told)
        told = {terms_of(clause) for clause in _CLAUSE_END.split(fold(said))}
        marks = [origin.mark for origin, _message in (*telling.told, *telling.replies)]
        others = [(it, it.origins) for mark in marks for it in self._taught.get(mark, ())]
        for change in telling.written:
            absent = (it for it in change.added() if it.id not in self._memory.items)
            others += [(it, change.sources) for it in absent]
            for edit in change.steps:
                if isinstance(edit, Edit) and edit.item not in self._chosen:
                    undone = self._taken_back(edit, change, item, told)
                    yield from [(Edit(edit.item, cells=undone), change.sources)] * bool(undone)
        for other, origins in others:
            if other.id not in self._chosen and self._is_alike(item.words, other.words, told):
                yield Trash(other.id, "forgotten", item.id), origins

    def _taken_back(self, edit: Edit, change: Change, item: Item, told: Told) -> dict[str, str]:
        """A row that was only updated stays, with what its cells held before."""
        if not (row := self._memory.items.get(edit.item)):
            return {}
        is_away = any(source.mark in self._memory.lost for source in change.sources)
        standing = (it for it in (edit.cells or {}).items() if is_away or it in row.cells.items())
        keys = [key for key, cell in standing if self._is_alike(item.words, cell, told)]
        before = _cells_before(change, edit, self._memory) if keys else {}
        return {key: before.get(key, "") for key in keys}

    def _is_alike(self, one: str, other: str, told: Told) -> bool:
        """Whether most of one is in the other, or both retell the same clause in shared words."""
        ones, others = self._topics(one), self._topics(other)
        shared = ones & others
        if 2 * len(shared) > min(len(ones), len(others)):
            return True
        return any(shared & clause for clause in _nearest(ones, told) & _nearest(others, told))

    def _topics(self, text: str) -> Set[str]:
        terms = {it for it in terms_of(text) - self._names if not is_date(it)}
        return terms - everyday_stems() - wordings().verbs or terms


def _nearest(topics: Set[str], told: Told) -> Told:
    most = max((len(topics & clause) for clause in told), default=0)
    return {clause for clause in told if len(topics & clause) == most}


def _echoes(reply: Message, item: Item) -> bool:
    """Whether a reply repeats enough of a memory to give it away."""
    said = terms_of(said_in(reply, LONGEST_READ))
    return any(map(says_something, said & terms_of(item.words)))


def _cells_before(change: Change, edit: Edit, memory: Memory) -> dict[str, str]:
    cells: dict[str, str] = {}
    for earlier in takewhile(lambda it: it.id != change.id, memory.changes):
        for step in earlier.steps:
            if isinstance(step, Add) and step.item.id == edit.item:
                cells |= step.item.cells
            elif isinstance(step, Edit) and step.item == edit.item:
                cells |= step.cells or {}
    return cells


def restoring(items: Sequence[Item], memory: Memory, today: date) -> Iterator[Step]:
    for item in with_parts([it for it in items if _is_trashed(it, memory)], memory):
        if item.trashed:
            yield Restore(item.id)
            yield from _unforgetting(item, memory)
        if item.until and item.until < today:
            yield Edit(item.id, until=None)
    wanted = {item.id for item in items}
    for newer in memory.items.values():
        if wanted.intersection(newer.replaces):
            yield Edit(newer.id, replaces=tuple(it for it in newer.replaces if it not in wanted))


def _is_trashed(item: Item, memory: Memory) -> bool:
    return bool(memory.items.get(item.id, item).trashed)


def _unforgetting(item: Item, memory: Memory) -> Iterator[Step]:
    trashing = Trash(item.id, "forgotten")
    changes = reversed(memory.changes) if item.trashed == "forgotten" else ()
    change = next((it for it in changes if trashing in it.steps), None)
    if change is None:
        return
    for step in change.steps[change.steps.index(trashing) + 1 :]:
        match step:
            case Withhold(origin):
                yield Release(origin)
            case Trash(other, along_with=item.id):
                yield Restore(other)
            case Edit(other, dict(cells)) if row := memory.items.get(other):
                before = _cells_before(change, step, memory)
                untouched = (key for key, cell in cells.items() if row.cells.get(key) == cell)
                yield Edit(other, cells={key: before.get(key, "") for key in untouched})
            case Trash():
                return
