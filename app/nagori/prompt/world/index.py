"""What is worked out once for each book, so that a scan visits only entries that might fire."""

import re
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from msgspec import Struct

from nagori.domain.lore import Book, Entry
from nagori.prompt.world.clues import clues_of
from nagori.scripting.js_regex import parse_literal

FIELDS = (
    "persona_description",
    "character_description",
    "character_personality",
    "character_depth_prompt",
    "scenario",
    "creator_notes",
)
ACTIVATE, DONT_ACTIVATE = "@@activate", "@@dont_activate"

# A macro, or text that could span two passages.
_OPAQUE = re.compile(r"\{\{|<\w+>|[\n\x01]")


class Key(Struct, frozen=True):
    text: str
    clues: tuple[str, ...] = ()
    """Folded texts of which one must occur for the key to match. With none, it is always tried."""
    plain: bool = False
    """Whether it is only text, and its own single clue."""


class Candidate(Struct, frozen=True, eq=False):
    book: str
    entry: Entry
    content: str
    decorators: tuple[str, ...]
    keys: tuple[Key, ...]
    secondary: tuple[Key, ...]
    fields: tuple[str, ...]
    groups: tuple[str, ...]

    @property
    def id(self) -> str:
        return f"{self.book}.{self.entry.uid}"

    @property
    def title(self) -> str:
        return self.entry.comment.strip() or ", ".join(self.entry.key) or f"#{self.entry.uid}"

    @property
    def dynamic(self) -> bool:
        return bool(self.entry.condition and self.entry.condition.tests)


class Index:
    def __init__(self, book: Book) -> None:
        entries = sorted(book.entries, key=lambda entry: entry.uid)
        self.candidates = [_candidate(book.name, entry) for entry in entries]
        self.places = {one: place for place, one in enumerate(self.candidates)}
        self.levels = {int(entry.delay_until_recursion) for entry in book.entries} - {0}
        self.timed = [one for one in self.candidates if one.entry.sticky or one.entry.cooldown]
        enabled = [one for one in self.candidates if not one.entry.disable]
        self.depth = max((one.entry.scan_depth or 0 for one in enabled), default=0)
        self.fields = {name for one in enabled for name in one.fields}
        self.wakeful = [one for one in enabled if _needs_no_clue(one)]
        self.woken_by: dict[str, list[Candidate]] = {}
        for one in enabled:
            for clue in {clue for key in one.keys for clue in key.clues}:
                self.woken_by.setdefault(clue, []).append(one)
        secondary = {clue for one in enabled for key in one.secondary for clue in key.clues}
        self.clues_in = _finder(secondary.union(self.woken_by))


_indexes: WeakKeyDictionary[Book, Index] = WeakKeyDictionary()


def index_of(book: Book) -> Index:
    if book not in _indexes:
        _indexes[book] = Index(book)
    return _indexes[book]


def fold(text: str) -> str:
    """Caseless UTF-8, a character to a byte. A part of a text folds to a part of its folding."""
    # The automaton tries a state's edges one by one, and Chinese keys would give it thousands.
    return text.casefold().encode(errors="replace").decode("latin-1")


def split_decorators(content: str) -> tuple[tuple[str, ...], str]:
    """The `@@` lines that count, and the content without any of them."""
    decorators, falling_back = [], False
    while content.startswith("@@"):
        line, _newline, content = content.partition("\n")
        if line.startswith("@@@"):
            if not falling_back:
                continue
            line = line[1:]
        falling_back = not line.startswith((ACTIVATE, DONT_ACTIVATE))
        decorators.append(line.strip())
    return tuple(decorators), content


def _candidate(book: str, entry: Entry) -> Candidate:
    decorators, content = split_decorators(entry.content)
    groups = filter(None, re.split(r",\s*", entry.group)) if entry.group else ()
    return Candidate(
        book,
        entry,
        content,
        decorators,
        keys=tuple(map(_key, entry.key)),
        secondary=tuple(map(_key, entry.keysecondary)),
        fields=tuple(name for name in FIELDS if getattr(entry, f"match_{name}")),
        groups=tuple(dict.fromkeys(groups)),
    )


def _key(text: str) -> Key:
    trimmed = text.strip()
    if not trimmed or _OPAQUE.search(trimmed):
        return Key(text)
    if pattern := parse_literal(trimmed):
        return Key(trimmed, tuple(map(fold, clues_of(pattern.source, pattern.flags))))
    return Key(trimmed, (fold(trimmed),), plain=True)


def _needs_no_clue(one: Candidate) -> bool:
    return (
        one.entry.constant
        or ACTIVATE in one.decorators
        or (one.dynamic and not one.keys)
        or any(key.text and not key.clues for key in one.keys)
    )


def _finder(keys: set[str]) -> Callable[[str], Iterable[str]]:
    """A function that gives those of `keys` that occur in a text, each once."""
    try:
        from ahocorasick import Automaton
    except ImportError:  # There is no wheel for Windows on ARM.
        return lambda text: [key for key in keys if key in text]
    if not keys:
        return lambda text: ()
    automaton = Automaton()
    for key in keys:
        automaton.add_word(key, key)
    automaton.make_automaton()
    return lambda text: {key for _end, key in automaton.iter(text)}
