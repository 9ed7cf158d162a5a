"""Members' messages as a model is shown them, and as the guard reads them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nagori.domain.chat import Message, Transcript
from nagori.domain.memory import Origin
from nagori.memory.excerpt import excerpt
from nagori.memory.facts.batches import Shut
from nagori.memory.facts.clauses import clauses_of
from nagori.memory.facts.guard import Passage
from nagori.memory.facts.terms import terms_of
from nagori.memory.groups.filing import writer_of
from nagori.memory.groups.roster import Roster
from nagori.prompt.tokens import estimate_tokens
from nagori.recall.entries import said_in

LONGEST_LINE = 1000
LONGEST_BATCH = 25
MOST_TOKENS = 3000
BACKLOG = 1000
"""Messages further from a chat's end are never learnt from."""


@dataclass(frozen=True)
class Line:
    chat: str
    message: Message

    @property
    def member(self) -> str:
        return writer_of(self.message)

    @cached_property
    def origin(self) -> Origin:
        return Origin.of(self.chat, self.message)

    @cached_property
    def text(self) -> str:
        """Without secrets."""
        return said_in(self.message, 4 * LONGEST_LINE)[:LONGEST_LINE]

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text)

    @cached_property
    def passage(self) -> Passage:
        return Passage(self.origin, self.message.at.date(), self.text, clauses_of(self.text))

    def spelled(self, roster: Roster, longest: int = LONGEST_LINE) -> str:
        """On one line, so that nothing in it can pass for another member's."""
        return f"{roster.label(self.member)}: {excerpt(self.text, (), longest)}"


def usable(chat: str, messages: Iterable[Message], shut: Shut) -> Iterator[Line]:
    said = (it for it in messages if writer_of(it) and it.text.strip() and not shut.hides(it))
    return (Line(chat, message) for message in said)


def unread_in(chat: str, transcript: Transcript, shut: Shut) -> list[Line]:
    latest, digests = range(len(transcript))[-BACKLOG:], transcript.digests
    unread = [at for at in latest if f"{digests[at] // 2:016x}" not in shut.read]
    return list(usable(chat, transcript.read(unread), shut))


def in_batches(lines: Sequence[Line], context: int) -> list[list[Line]]:
    batches: list[list[Line]] = []
    room = 0
    for line in lines:
        cost = estimate_tokens(line.text) + 12
        if not batches or cost > room or len(batches[-1]) == LONGEST_BATCH:
            batches.append([])
            room = min(MOST_TOKENS, context // 3)
        batches[-1].append(line)
        room -= cost
    return batches


def spell_batch(batch: Sequence[Line], roster: Roster, context: int) -> str:
    # One long message can be more than a very small context holds.
    return "\n".join(line.spelled(roster, min(LONGEST_LINE, context // 4)) for line in batch)
