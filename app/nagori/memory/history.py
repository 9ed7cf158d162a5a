"""One universe's changes, and which of them count."""

from collections.abc import Iterable, Iterator, Set

from msgspec.structs import replace

from nagori.domain.memory import Add, Change, Edit, Forget, Origin, Redo, Undo
from nagori.memory.places import ECHOES


class History:
    def __init__(self, changes: Iterable[Change] = ()) -> None:
        self.changes: list[Change] = []
        """As they were made, whether or not they count."""
        self.undone: set[str] = set()
        self.named: dict[str, Origin] = {}
        """Every message that something rests on, by its mark."""
        self.of_reply: dict[str, Change] = {}
        """What each wording of a reply did, by its mark."""
        self.first_of_reply: dict[str, Change] = {}
        """By the reply's id."""
        self._slots: dict[str, list[Change]] = {}
        self._forgetting: list[tuple[str, str]] = []
        self._pinning: list[tuple[str, str]] = []
        for change in changes:
            self.add(change)

    def add(self, change: Change) -> None:
        self.changes.append(change)
        self._slots.setdefault(change.slot, []).append(change)
        quoted = (quote for item in change.added() for quote in item.quotes)
        self.named |= {origin.mark: origin for origin in (*change.sources, *quoted)}
        for source in change.sources if change.by == "reply" else ():
            self.of_reply[source.mark] = change
            self.first_of_reply.setdefault(source.message, change)
        for step in change.steps:
            match step:
                case Undo(slot):
                    self.undone.add(slot)
                case Redo(slot):
                    self.undone.discard(slot)
                case Forget(origin):
                    self._forgetting.append((change.slot, origin.message))
                case Edit(item, pinned=True):
                    self._pinning.append((change.slot, item))

    def in_slot(self, slot: str) -> list[Change]:
        return self._slots.get(slot, [])

    @property
    def forgotten(self) -> set[str]:
        """The ids of the messages that are to be treated as never said."""
        return {message for slot, message in self._forgetting if slot not in self.undone}

    def marks_of(self, messages: Set[str]) -> set[str]:
        named = self.named.items() if messages else ()
        return {mark for mark, origin in named if origin.message in messages}

    def counting(self, lost: Set[str], before: str = "") -> Iterator[Change]:
        """In the order in which they apply, up to the slot `before`."""
        pins = {item for slot, item in self._pinning if slot not in self.undone}
        for slot, changes in self._slots.items():
            if slot == before:
                return
            for change in () if slot in self.undone else changes:
                if not (lost and any(source.mark in lost for source in change.sources)):
                    yield change
                elif pins:
                    yield from _pinned_echoes(change, pins, lost)


def _pinned_echoes(change: Change, pins: Set[str], lost: Set[str]) -> Iterator[Change]:
    """A pin rests on its own messages, or failing those on all but the newest that were read."""
    for echo in (it for it in change.added() if it.id in pins and it.place == ECHOES):
        sources = echo.quotes or change.sources[1:]
        if sources and not any(source.mark in lost for source in sources):
            yield replace(change, sources=sources, steps=(Add(replace(echo, replaces=())),))
