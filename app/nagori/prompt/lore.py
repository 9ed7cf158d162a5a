"""The world entries that fire in a turn, sorted into the places where they go."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from nagori.domain.lore import Book, Entry, Position
from nagori.domain.scripts import Placement
from nagori.prompt.lines import Line, Span, Spans, filled, joined, text_of
from nagori.prompt.stage import Stage
from nagori.prompt.story import tally
from nagori.prompt.workings import Workings
from nagori.prompt.world.scene import Fired
from nagori.scripting.template_entries import Role, entry_condition, entry_role

_ENDS = ("before", "after")


def title_of(fired: Fired) -> str:
    entry = fired.entry
    return entry.comment or ", ".join(entry.key[:3]) or f"{fired.book} #{entry.uid}"


class Lore:
    def __init__(
        self,
        workings: Workings,
        fields: Mapping[str, str],
        messages: Callable[[int], Sequence[tuple[str, str]]],
    ) -> None:
        self._workings = workings
        self.fired: Sequence[Fired] = ()
        self._slots: defaultdict[Position, list[Span]] = defaultdict(list)
        self._depths: defaultdict[tuple[int, int], list[Span]] = defaultdict(list)
        self._ends: defaultdict[str, list[Span]] = defaultdict(list)
        if (stage := workings.stage).books:
            from nagori.prompt.world.scan import scan

            books = [(reach, self._usable(book)) for reach, book in stage.books]
            scene = stage.scanning(workings.macros, fields, messages)
            found = scan(books, stage.world, replace(scene, length=_length(stage)))
            self.fired, workings.timers = found.fired, found.timers
            self._place()

    def _usable(self, book: Book) -> Book:
        """The book with the entries switched that templates have a say in."""
        switched = frozenset(
            entry.uid
            for entry, role, condition in _templated(book)
            if entry.disable == self._takes_part(entry, role, condition)
        )
        return _with_switched(book, switched) if switched else book

    def _takes_part(self, entry: Entry, role: Role, condition: str) -> bool:
        # Authors disable the entries for the two ends, to keep them out of their ordinary place.
        is_on = role in _ENDS or (role == "lore" and not entry.disable)
        if not (is_on and condition):
            return is_on
        return self._workings.templates.holds(
            self._workings.macros.expand(condition), entry.comment
        )

    def _place(self) -> None:
        outlets: defaultdict[str, list[Span]] = defaultdict(list)
        for fired in sorted(self.fired, key=lambda fired: -fired.entry.order):
            entry = fired.entry
            depth = entry.depth if entry.position == Position.AT_DEPTH else None
            text = self._workings.scripted(fired.content, Placement.WORLD, "prompt", depth)
            if not text:
                continue
            span = Span(text, "world", title_of(fired))
            if (role := entry_role(entry)) in _ENDS:
                self._ends[role].insert(0, span)
            elif entry.position == Position.OUTLET:
                # SillyTavern fills these alone from the highest order down.
                outlets[entry.outlet_name].append(span)
            elif depth is None:
                self._slots[entry.position].insert(0, span)
            else:
                self._depths[depth, entry.role or 0].insert(0, span)
        self._workings.macros.outlets = {name: text_of(_lined(it)) for name, it in outlets.items()}

    def at(self, position: Position) -> Spans:
        return _lined(self._slots[position])

    def in_chat(self) -> Iterator[tuple[Spans, int, int]]:
        """Each injection's entries, role and depth."""
        return ((_lined(spans), role, depth) for (depth, role), spans in self._depths.items())

    def at_end(self, end: Literal["before", "after"]) -> list[Line]:
        """The entries that ask for the very start or the very end of the prompt."""
        spans = self._workings.rendered(self._ends[end])
        return filled([Line("system", _lined([span for span in spans if span.text])).placed(end)])


@lru_cache(maxsize=64)
def _templated(book: Book) -> list[tuple[Entry, Role, str]]:
    described = ((entry, entry_role(entry), entry_condition(entry)) for entry in book.entries)
    return [(entry, role, test) for entry, role, test in described if test or role != "lore"]


@lru_cache(maxsize=16)
def _with_switched(book: Book, uids: frozenset[int]) -> Book:
    entries = (replace(it, disable=not it.disable) if it.uid in uids else it for it in book.entries)
    return Book(book.name, tuple(entries))


def _lined(spans: Sequence[Span]) -> Spans:
    return joined((span,) for span in spans)


def _length(stage: Stage) -> int:
    """The visible messages. Counting them reads a whole chat once, so it waits for a timer."""
    entries = (entry for _reach, book in stage.books for entry in book.entries)
    is_timed = any(entry.sticky or entry.cooldown or entry.delay for entry in entries)
    return tally(stage.history, stage.length).visible if is_timed else stage.length
