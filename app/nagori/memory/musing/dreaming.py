"""One day's dream: a model proposes lines, and code decides how little of the whole may change."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from nagori.domain.memory import Add, Change, Dream, Item
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.facts.terms import terms_of
from nagori.memory.musing.biography import AUTHOR, LONGEST_LINE, by_standing, dreamt_on, part_of
from nagori.memory.musing.material import SAME_SHARE, Material, without_citation
from nagori.memory.selection import DENIAL
from nagori.memory.sharing import share_out
from nagori.memory.state import Memory
from nagori.memory.tending.backlog import Heard
from nagori.memory.tending.periods import basis_of
from nagori.prompt.tokens import estimate_tokens

MOST_NEW_LINES = 6
MOST_DOUBTED_LINES = 2
"""A small model puts what matters first, and then retells every message."""
MOST_REWRITTEN = 3
LINES_PER_REWRITE = 4
"""A day may rewrite one line in so many, though always one and never over `MOST_REWRITTEN`."""
KEPT_SHARE = 0.3
"""Of a line's topics, what its new wording must keep. Otherwise it is a line of its own."""
BORROWED = 2
"""So many topics that only an older line has show that a new one drew on it."""
MOST_SHOWN_TOKENS = 1500
MOST_PROPOSALS = 40

_PARTS = {
    "ritual": re.compile("ritual|habit|routine|习惯|習慣|仪式|儀式|日課", re.I),
    "joke": re.compile("joke|玩笑|梗|冗談|ネタ", re.I),
    "milestone": re.compile("milestone|里程碑|大事|節目", re.I),
    "person": re.compile("person|who|you|user|about|其人|人物|是[谁誰]", re.I),
}
_LABEL = re.compile(r"\A[\[【]([^\]】]{1,40})[\]】][\s:：]*")
_BARE_LABEL = re.compile(
    r"\A(B\d{1,4}(?:[, ]+B\d{1,4})*|person|rituals?|(?:inside )?jokes?|milestones?)\s*[:：]\s*",
    re.I,
)
_NUMBER = re.compile(r"\bB(\d{1,4})\b", re.I)


def dreams_in(changes: Iterable[Change]) -> dict[date, Dream]:
    """The last of each day."""
    steps = (step for change in changes if change.by == AUTHOR for step in change.steps)
    return {step.day: step for step in steps if isinstance(step, Dream)}


def undreamt(memory: Memory, heard: Heard, dreams: Mapping[date, Dream]) -> list[date]:
    """Oldest first. A day that came with an imported memory has only its summary."""

    def has_news(day: date) -> bool:
        count, last = heard.get(day, (0, 0))
        return not (dream := dreams.get(day)) or count > dream.heard or last > dream.last

    return sorted(filter(has_news, heard.keys() | memory.days.keys()))


@dataclass(frozen=True)
class Proposal:
    text: str
    part: str
    """Empty if the model named none."""
    rewrites: Sequence[int]
    cited: Sequence[int]


def proposals_in(lines: Sequence[str]) -> Iterator[Proposal]:
    heading = ""
    for line in lines[:MOST_PROPOSALS]:
        label = ""
        while found := _LABEL.match(line) or _BARE_LABEL.match(line):
            label, line = f"{label} {found[1]}", line[found.end() :]
        text, cited = without_citation(line)
        if not text or text[-1] in ":：":
            heading = _part_in(label or text)
        elif len(text) <= LONGEST_LINE and any(map(str.isalnum, text)):
            rewrites = [int(number) for number in _NUMBER.findall(label)]
            yield Proposal(text, _part_in(label) or heading, rewrites, cited)


def _part_in(label: str) -> str:
    return next((part for part, pattern in _PARTS.items() if pattern.search(label)), "")


def _denies(text: str) -> bool:
    return bool(DENIAL.search(text))


def _is_reworded(line: Item, text: str) -> bool:
    return terms_of(text) <= terms_of(line.words) and _denies(text) == _denies(line.words)


@dataclass
class Dreamer:
    """It blocks, and serves one request."""

    day: date
    material: Material
    _shown: dict[int, Item] = field(default_factory=dict)
    _topics: dict[str, Set[str]] = field(default_factory=dict)

    def _about(self, line: Item) -> Set[str]:
        if line.mark not in self._topics:
            self._topics[line.mark] = self.material.topics(line.words)
        return self._topics[line.mark]

    @cached_property
    def _talked_of(self) -> Set[str]:
        summary = self.material.summary
        told = [it.text[:1000] for it in self.material.messages[-200:] if it.role == "user"]
        return self.material.topics(" ".join([*told, summary.words if summary else ""]))

    def spell(self, memory: Memory, tokens: int) -> str:
        """However long the biography is: the lines nearest to the day, then the best founded."""

        def nearness(line: Item) -> float:
            return len(self._about(line) & self._talked_of) / max(1, len(self._about(line)))

        def spelled(number: int, line: Item) -> str:
            words = self.material.names.filled(excerpt(line.words, (), LONGEST_LINE))
            return f"[B{number}] [{part_of(line)}] {words}"

        ranked = sorted(by_standing(memory.at(places.BIOGRAPHY)), key=nearness, reverse=True)
        room = min(tokens, MOST_SHOWN_TOKENS)
        [chosen] = share_out([ranked], room, lambda it: estimate_tokens(spelled(99, it)) + 1)
        self._shown = dict(enumerate(sorted(chosen, key=lambda line: line.day), 1))
        return "\n".join(spelled(*each) for each in self._shown.items()) or "—"

    def steps(self, lines: Sequence[str], memory: Memory, *, is_doubted: bool) -> list[Add]:
        """Only additions: a rewritten line stays as history, and returns if the new one fails."""
        held = {line.id: line for line in memory.at(places.BIOGRAPHY)}
        written = (it for it in memory.items.values() if it.place == places.BIOGRAPHY)
        deleted = [it for it in written if it.trashed in ("deleted", "forgotten")]
        new_left, rewrites_left = self._allowance(memory)
        made: list[Item] = []
        for proposal in proposals_in(lines):
            topics = self.material.topics(proposal.text)
            if not self._is_founded(proposal, topics, is_doubted=is_doubted):
                continue
            if any(self._says(it, topics) for it in (*deleted, *made)):
                continue
            olds = self._rewritten(proposal, topics, held)
            repeated = [it for it in held.values() if self._says(it, topics)]
            # A correction differs in a word or two, which would pass for a repeat.
            if any(it not in olds or _is_reworded(it, proposal.text) for it in repeated):
                continue
            if len(olds) > rewrites_left or not (olds or new_left > 0):
                continue
            new_left, rewrites_left = new_left - (not olds), rewrites_left - len(olds)
            made.append(self._line(proposal, topics, olds))
            for old in olds:
                del held[old.id]
        return list(map(Add, made[:MOST_DOUBTED_LINES] if is_doubted else made))

    def _allowance(self, memory: Memory) -> tuple[int, int]:
        """The new lines and the rewrites that are left to this day, however often it is dreamt."""
        days = dreamt_on(memory)
        own = (memory.items[id] for id, day in days.items() if day == self.day)
        sound = [it for it in own if it.id not in memory.stale and not it.trashed]
        others = sum(days.get(it.id) != self.day for it in memory.at(places.BIOGRAPHY))
        rewrites = max(1, min(MOST_REWRITTEN, others // LINES_PER_REWRITE))
        return (
            MOST_NEW_LINES - sum(not line.replaces for line in sound),
            max(0, rewrites - sum(len(line.replaces) for line in sound)),
        )

    def _is_founded(self, proposal: Proposal, topics: Set[str], *, is_doubted: bool) -> bool:
        """A line with no label may be a remark, so like a small model's it must echo the day."""
        if self.material.is_quoted(proposal.text) or not topics:
            return False
        is_trusted = not is_doubted and bool(proposal.part or proposal.rewrites)
        return is_trusted or self.material.bears_out(proposal.text)

    def _says(self, line: Item, topics: Set[str]) -> bool:
        return len(topics & self._about(line)) >= SAME_SHARE * len(topics)

    def _rewritten(self, proposal: Proposal, topics: Set[str], held: dict[str, Item]) -> list[Item]:
        """The lines that it names or takes in whole. Never a pin, or what the user wrote."""
        named = [self._shown[it] for it in proposal.rewrites if it in self._shown]
        marks = {(line.id, line.mark) for line in named}

        def is_rewritten(line: Item) -> bool:
            known = self._about(line)
            share = len(known & topics) / max(1, len(known))
            return share >= KEPT_SHARE if (line.id, line.mark) in marks else share == 1 < len(known)

        free = (it for it in held.values() if not it.pinned and (it.basis or it.quotes))
        return list(filter(is_rewritten, free))

    def _line(self, proposal: Proposal, topics: Set[str], olds: Sequence[Item]) -> Item:
        material = self.material
        news = set(topics).difference(*map(self._about, olds))
        unheard = news - material.heard
        drawn_on = [it for it in self._shown.values() if len(self._about(it) & unheard) >= BORROWED]
        cited = [number for number in proposal.cited if number in material.shown]
        # A word that no source has is a paraphrase, of any of them unless the model says which.
        is_traced = cited or not unheard.difference(*map(self._about, drawn_on))
        near = material.about(news)
        sources = [*cited, *near] if is_traced and (cited or near) else [*near, *material.shown]
        return Item(
            place=places.BIOGRAPHY,
            day=min((old.day for old in olds), default=self.day),
            text=proposal.text,
            category=proposal.part or (part_of(olds[0]) if olds else "person"),
            weight=1 + sum(old.weight for old in olds),
            replaces=tuple(old.id for old in olds),
            basis=basis_of([*olds, *drawn_on, *material.notes(sources)]),
            quotes=material.quotes(sources),
        )
