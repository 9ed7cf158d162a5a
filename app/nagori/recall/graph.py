"""Who and what is mentioned together: nodes weighted by mentions, links by surprise."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from nagori.recall.entries import Floats, Ints
from nagori.recall.names import Kind, Mention, key_for
from nagori.recall.variants import unify
from nagori.recall.words import fold, runs_of

NAME_SHARE = 0.3
NOUN_SHARE = 0.25
"""Of a word's mentions, how many must show it to be a name or a noun."""
LEAST_LIFT = 1.5
"""How many times more often than by chance two nodes must meet to be linked."""
UNSEEN_TEXTS = 20
"""Counted in, so that in a memory of two messages a meeting is still a surprise."""
NAME_WEIGHT = 3.0
SHORTEST_NICKNAME = 3


class Node(NamedTuple):
    key: str
    label: str
    kind: Kind
    mentions: int
    """How many texts have it."""
    weight: float


def _is_speaker(key: str, is_name: bool, speakers: Collection[str]) -> bool:
    """Mel is Melanie, but a car is not Caroline."""
    is_short = is_name and len(key) >= SHORTEST_NICKNAME
    return key in speakers or (is_short and any(name.startswith(key) for name in speakers))


def _kind_of_name(kinds: Counter[Kind], total: int) -> Kind:
    """A name is rarely told to be a person's or a place's, so a few such mentions decide."""
    kind: Kind = "person" if kinds["person"] >= kinds["place"] else "place"
    return kind if kinds[kind] > max(kinds["thing"], total / 10) else "thing"


def _node(key: str, votes: Counter[Mention], texts: int, speakers: Collection[str]) -> Node | None:
    total = votes.total()
    named = sum(count for it, count in votes.items() if it.is_name)
    kinds: Counter[Kind] = Counter()
    for mention, count in votes.items():
        kinds[mention.kind] += count * bool(mention.kind)
    is_name = named >= NAME_SHARE * total
    if _is_speaker(key, is_name, speakers) or not (is_name or kinds.total() >= NOUN_SHARE * total):
        return None
    kind = _kind_of_name(kinds, total) if is_name else kinds.most_common(1)[0][0]
    label = max(votes, key=lambda it: (it.is_name == is_name, bool(it.kind), votes[it])).written
    # A word that came up once may be a passing one, or no noun at all.
    weight = (texts - 0.7) ** 0.5 * (NAME_WEIGHT if is_name else 1 if kind == "thing" else 1.3)
    return Node(key, label, kind, texts, weight)


class Graph:
    """Text `texts[n]` has the mention `mentions[found[n]]`. Making one blocks."""

    def __init__(
        self,
        mentions: Sequence[Mention],
        texts: Ints,
        found: Ints,
        count: int,
        speakers: Collection[str],
    ) -> None:
        self._count = count
        votes: defaultdict[str, Counter[Mention]] = defaultdict(Counter)
        tally, keys = np.bincount(found, minlength=len(mentions)), np.zeros(len(mentions), np.int64)
        numbers: dict[str, int] = {}
        for at in np.flatnonzero(tally).tolist():
            key = key_for(mentions[at].written)
            votes[key][mentions[at]] = int(tally[at])
            keys[at] = numbers.setdefault(key, len(numbers))
        width = max(len(numbers), 1)
        pairs = np.sort(texts.astype(np.int64) * width + keys[found])
        holders, held = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
        spread = np.bincount(held, minlength=width).tolist()
        names = {key_for(part) for name in speakers for part in (name, *runs_of(name))}
        made = (_node(key, votes[key], spread[at], names) for key, at in numbers.items())
        self.nodes = sorted(filter(None, made), key=lambda node: (-node.weight, node.key))
        """The strongest first. Elsewhere a node is its place in this list."""
        self.places = {node.key: at for at, node in enumerate(self.nodes)}
        renumbered = np.array([self.places.get(key, -1) for key in numbers], np.int32)[held]
        self._texts, self._held = holders[renumbered >= 0], renumbered[renumbered >= 0]
        self._mentions = np.array([node.mentions for node in self.nodes], float)

    def matching(self, sought: str) -> list[int]:
        """The nodes whose names have `sought`, an exact one first."""
        part, exact = unify(fold(sought)), key_for(sought)
        found = (at for at, it in enumerate(self.nodes) if part in it.key or it.key == exact)
        return sorted(found, key=lambda at: self.nodes[at].key != exact)

    def texts_with(self, node: int) -> Ints:
        texts: Ints = self._texts[self._held == node]
        return texts

    def strengths(self, node: int) -> Floats:
        """Its link to every node: zero where they meet no more often than chance would have it."""
        has = np.zeros(self._count, bool)
        has[self.texts_with(node)] = True
        met = np.bincount(self._held[has[self._texts]], minlength=len(self.nodes))
        lift = met * (self._count + UNSEEN_TEXTS) / (self._mentions * self._mentions[node])
        strengths: Floats = met * np.log(np.maximum(lift / LEAST_LIFT, 1))
        strengths[node] = 0
        return strengths

    def neighbours(self, node: int) -> list[int]:
        """The most closely linked first. Of equal links, that to the stronger node comes first."""
        strengths = self.strengths(node)
        linked = np.flatnonzero(strengths)
        worth = strengths[linked] * np.array([self.nodes[at].weight for at in linked]) ** 0.5
        return [int(at) for at in linked[np.argsort(-worth, kind="stable")]]
