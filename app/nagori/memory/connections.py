"""The graph of one memory: its kept messages and its items, and the views of it that are drawn."""

import re
import threading
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from nagori.domain.chat import Recalled
from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.domain.progress import Progress, Report, unreported
from nagori.memory.kept_messages import KeptMessages, item_line, message_line
from nagori.recall.entries import said_in
from nagori.recall.graph import Graph, Node
from nagori.recall.names import Kind, Mention, key_for, mentions_in, names_nothing
from nagori.recall.words import LONGEST_TEXT

MOST_NODES = 40
MOST_NEIGHBOURS = 18
LINKS_EACH = 2
MOST_LINES = 100
LONGEST_NAME = 30
_REPORT_EVERY = 500

_COLUMNS: dict[str, Kind] = dict.fromkeys(("who", "present", "owner"), "person")
_COLUMNS |= dict.fromkeys(("place", "home"), "place")
_NAMES: dict[str, Kind] = dict.fromkeys(("inventory", "gear", "factions"), "thing")
_NAMES |= dict.fromkeys(("characters", "relations", "cast", "colleagues", "party"), "person")
"""What the column `name` holds, by table."""
_SEPARATOR = re.compile(r"\s*(?:[,;/&，、；]|\band\b)\s*")


@dataclass(frozen=True)
class View:
    nodes: list[Node]
    """The centre, if there is one, and then the others in the order in which they deserve room."""
    links: dict[tuple[int, int], float]
    """By places in `nodes`."""
    centre: Node | None
    lines: list[Recalled]
    """What mentions the centre: memories, then messages."""


def _is_name(cell: str) -> bool:
    is_word = len(cell) <= LONGEST_NAME and "{{" not in cell and any(map(str.isalpha, cell))
    return is_word and not names_nothing(cell)


def _mentions_of(item: Item) -> Iterator[Mention]:
    yield from mentions_in(item.title)
    yield from mentions_in(item.text or ("" if item.cells else item.words))
    for column, cell in item.cells.items():
        kind = _NAMES.get(item.table) if column == "name" else _COLUMNS.get(column)
        for part in _SEPARATOR.split(cell.strip()) if kind else [cell]:
            if kind and _is_name(part):
                yield Mention(part, kind, True)
            else:
                yield from mentions_in(part)


class Connections:
    """The graph at one moment. Its methods block, and any thread may call them."""

    def __init__(
        self, graph: Graph, kept: KeptMessages, items: list[Item], chats: dict[str, list[int]]
    ) -> None:
        self.graph, self._kept, self._items = graph, kept, items
        self._chats = list(chats.items())
        self._firsts = list(accumulate(map(len, chats.values()), initial=len(items)))

    def view(self, centre: str = "", kind: str = "", sought: str = "") -> View:
        """The neighbours of the node whose key is `centre`, or else the strongest nodes."""
        graph = self.graph
        middle = graph.places.get(centre)
        listed = graph.matching(sought) if middle is None else graph.neighbours(middle)
        listed = [at for at in listed if kind in ("", graph.nodes[at].kind)]
        shown = listed[:MOST_NODES] if middle is None else [middle, *listed[:MOST_NEIGHBOURS]]
        nodes, links = [graph.nodes[at] for at in shown], self._links(shown, middle is not None)
        if middle is None:
            return View(nodes, links, None, [])
        return View(nodes, links, nodes[0], self._lines(middle, {node.key for node in nodes}))

    def _links(self, shown: list[int], is_centred: bool) -> dict[tuple[int, int], float]:
        """Each node's strongest few, since all of them would be a thicket."""
        links = {}
        for one, node in enumerate(shown):
            strengths = self.graph.strengths(node)[shown]
            most = len(shown) if is_centred and not one else LINKS_EACH
            for other in np.argsort(-strengths, kind="stable")[:most].tolist():
                if strengths[other]:
                    links[min(one, other), max(one, other)] = float(strengths[other])
        return links

    def _lines(self, node: int, keys: Collection[str]) -> list[Recalled]:
        def marks(mentions: Iterable[Mention]) -> tuple[str, ...]:
            words = dict.fromkeys(it.written for it in mentions if key_for(it.written) in keys)
            return tuple(sorted(words, key=lambda it: key_for(it) != self.graph.nodes[node].key))

        texts = self.graph.texts_with(node)
        items = [self._items[at] for at in texts[texts < len(self._items)][: MOST_LINES // 2]]
        said = []
        for text in texts[texts >= len(self._items)][: MOST_LINES - len(items)].tolist():
            number = bisect_right(self._firsts, text) - 1
            chat, positions = self._chats[number]
            [message] = self._kept.transcripts[chat].read([positions[text - self._firsts[number]]])
            words = said_in(message)
            said.append(message_line(chat, message, words, marks(mentions_in(words))))
        said.sort(key=lambda line: line.at, reverse=True)
        return [item_line(item, marks(_mentions_of(item))) for item in items] + said


class Connector:
    """Reads each message and item once, however often the graph is made or the work cancelled."""

    def __init__(self) -> None:
        self._numbers: dict[Mention, int] = {}
        self._read: dict[Hashable, bytes] = {}
        """The numbers of the mentions in each message, by its digest, and in each item."""
        self._speakers: Counter[str] = Counter()
        self._lock = threading.Lock()

    def connect(
        self,
        kept: KeptMessages,
        pair: Collection[str],
        report: Report = unreported,
        newest: int | None = None,
    ) -> Connections:
        """Blocks. The `pair` and the two who speak most are left out: all is linked to them."""
        items, chats = kept.items()[:newest], {}
        for chat, positions in kept.positions():
            chats[chat] = positions[:newest]
            newest = None if newest is None else newest - len(chats[chat])
        names: list[Hashable] = [(item.id, item.mark) for item in items]
        for chat, positions in chats.items():
            names += map(kept.transcripts[chat].digests.__getitem__, positions)
        with self._lock:
            unread = sum(name not in self._read for name in names)
            for done, (name, mentions) in enumerate(self._unread(kept, items, chats), 1):
                numbers = (self._numbers.setdefault(it, len(self._numbers)) for it in mentions)
                self._read[name] = array("i", numbers).tobytes()
                if done % _REPORT_EVERY == 0:
                    report(Progress(_("Finding connections"), done, unread))
            if newest is None:
                self._read = {name: self._read[name] for name in names}
            held, known = [self._read[name] for name in names], list(self._numbers)
            speakers = {*pair, *(name for name, _count in self._speakers.most_common(2))}
        found = np.frombuffer(b"".join(held), np.intc)
        sizes = np.fromiter(map(len, held), np.intp, len(held)) // found.itemsize
        graph = Graph(known, np.repeat(np.arange(len(held)), sizes), found, len(held), speakers)
        return Connections(graph, kept, items, chats)

    def _unread(
        self, kept: KeptMessages, items: list[Item], chats: dict[str, list[int]]
    ) -> Iterator[tuple[Hashable, Iterable[Mention]]]:
        for item in items:
            if (item.id, item.mark) not in self._read:
                yield (item.id, item.mark), _mentions_of(item)
        for chat, positions in chats.items():
            transcript = kept.transcripts[chat]
            digests = transcript.digests
            unread = [at for at in positions if digests[at] not in self._read]
            for at, message in zip(unread, transcript.read(unread), strict=True):
                self._speakers[message.speaker] += 1
                text = "" if message.hidden else said_in(message, LONGEST_TEXT)
                yield digests[at], mentions_in(text)
