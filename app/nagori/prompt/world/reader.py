"""The text that a scan looks through, and the keys found in it."""

import string
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.domain.lore import WorldSettings
from nagori.prompt.world.index import Candidate, Index, Key, fold
from nagori.prompt.world.scene import WorldScene
from nagori.scripting.js_regex import Runaway, parse_literal

MAX_DEPTH = 1000
"""No scan goes further back than this many messages, as in SillyTavern."""

_JOINER = "\n\x01"
_WORD = frozenset(string.ascii_letters + string.digits + "_")


class Passage(Struct, frozen=True):
    kind: Literal["message", "field", "entry", "all"]
    name: str
    text: str
    lower: str
    depth: int = 0
    """1 for the newest message."""


class Hit(Struct, frozen=True):
    key: str
    passage: Passage
    in_name: bool = False
    """It is in no message's words, only in a speaker's name."""


class Reader:
    """Reads each passage once, however many entries and passes ask about it."""

    def __init__(self, indexes: Sequence[Index], settings: WorldSettings, scene: WorldScene):
        self.depth = settings.depth
        self.reads_entries = True
        """Whether the content of fired entries counts in this pass."""
        self.recursed: list[str] = []
        self._indexes, self._settings, self._scene = indexes, settings, scene
        self._fetched: Sequence[tuple[str, str]] = ()
        self._messages: list[str] = []
        self._found: dict[str, list[Passage]] = {}
        self._woken: list[Candidate] = []
        self._wholes: dict[tuple[int, tuple[str, ...]], Passage] = {}
        self._runaways: set[str] = set()
        for name in sorted({name for index in indexes for name in index.fields}):
            self._read("field", name, scene.fields.get(name, ""))

    def begin_pass(self, *, reads_entries: bool) -> list[Candidate]:
        """Return the entries with a key in what has been read since the last pass."""
        self.reads_entries = reads_entries
        self._wholes.clear()
        self._read_messages(max([self.depth, *(index.depth for index in self._indexes)]))
        woken, self._woken = self._woken, []
        return woken

    def add_entries(self, contents: Sequence[tuple[str, str]]) -> None:
        """Add one pass's fired entries, as (title, content)."""
        if text := "\n".join(content for _title, content in contents):
            self.recursed.append(text)
            for title, content in contents:
                self._read("entry", title, content)

    def find(self, key: Key, candidate: Candidate) -> Hit | None:
        if key.clues and self._found.keys().isdisjoint(key.clues):
            return None
        if not key.plain:
            return self._find_in_whole(key, candidate)
        passages = self._in_view(self._found[key.clues[0]], candidate)
        return self._first_with(key.text, passages, candidate)

    def _find_in_whole(self, key: Key, candidate: Candidate) -> Hit | None:
        expanded = key.text and self._scene.expand(key.text)
        if not expanded or (text := expanded.strip()) in self._runaways:
            return None
        whole = self._whole(candidate)
        if not (pattern := parse_literal(text)):
            return self._first_with(text, [whole], candidate)
        try:
            return Hit(text, whole) if pattern.test(whole.text) else None
        except Runaway:
            self._runaways.add(text)
            fault = _("The key {key} of “{entry}” in “{book}” took too long and was skipped.")
            self._scene.on_fault(fault.format(key=text, entry=candidate.title, book=candidate.book))
            return None

    def _first_with(self, key: str, passages: Iterable[Passage], one: Candidate) -> Hit | None:
        exact = own_or(one.entry.case_sensitive, self._settings.case_sensitive)
        whole_word = own_or(one.entry.match_whole_words, self._settings.match_whole_words)
        whole_word = whole_word and len(key.split()) < 2
        needle = key if exact else key.lower()
        holds = _has_word if whole_word else str.__contains__
        named: Hit | None = None
        for passage in passages:
            text = passage.text if exact else passage.lower
            if not holds(text, needle):
                continue
            has_name = passage.kind == "message" and self._settings.include_names
            edge = len(passage.name)
            if not (has_name and holds(text[:edge], needle)) or holds(text[edge:], needle):
                return Hit(key, passage)
            named = named or Hit(key, passage, in_name=True)
        return named

    def _depth_of(self, candidate: Candidate) -> int:
        depth = candidate.entry.scan_depth
        return min(self.depth if depth is None else depth, MAX_DEPTH)

    def _in_view(self, passages: list[Passage], candidate: Candidate) -> Iterator[Passage]:
        depth = self._depth_of(candidate)
        for passage in passages if depth > 0 else ():
            match passage.kind:
                case "message" if passage.depth <= depth:
                    yield passage
                case "field" if passage.name in candidate.fields:
                    yield passage
                case "entry" if self.reads_entries:
                    yield passage

    def _whole(self, candidate: Candidate) -> Passage:
        """All that the entry sees, laid out as SillyTavern's regex keys expect it."""
        depth = self._depth_of(candidate)
        view = depth, candidate.fields
        if view not in self._wholes:
            parts = [
                "\x01" + _JOINER.join(self._messages[:depth]),
                *filter(None, map(self._scene.fields.get, candidate.fields)),
                *(self.recursed if self.reads_entries else ()),
            ]
            text = _JOINER.join(parts) if depth > 0 else ""
            self._wholes[view] = Passage("all", "", text, text.lower())
        return self._wholes[view]

    def _read_messages(self, count: int) -> None:
        count = min(count, self._scene.length, MAX_DEPTH)
        if count > len(self._fetched):
            # Doubling keeps a scan that deepens a message at a time from being quadratic.
            self._fetched = self._scene.messages(max(count, 2 * len(self._fetched)))
        for name, text in self._fetched[len(self._messages) : count]:
            line = (f"{name}: {text}" if self._settings.include_names else text).strip()
            self._messages.append(line)
            self._read("message", name, line, len(self._messages))

    def _read(
        self, kind: Literal["message", "field", "entry"], name: str, text: str, depth: int = 0
    ) -> None:
        passage = Passage(kind, name, text, text.lower(), depth)
        folded = fold(text)
        for index in self._indexes:
            for clue in index.clues_in(folded):
                self._found.setdefault(clue, []).append(passage)
                self._woken += index.woken_by.get(clue, ())


def own_or(own: bool | None, shared: bool) -> bool:
    return shared if own is None else own


def _has_word(text: str, word: str) -> bool:
    """Whether `word` occurs with no ASCII letter, digit or underscore on either side."""
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if text[at - 1 : at] not in _WORD and text[end : end + 1] not in _WORD:
            return True
        at = text.find(word, at + 1)
    return False
