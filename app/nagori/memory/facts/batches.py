"""Which messages are still to be searched for facts, and how a model is shown them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain

from nagori.domain.chat import Message, Transcript
from nagori.domain.memory import Origin
from nagori.memory.facts import cues
from nagori.memory.facts.clauses import clauses_of
from nagori.memory.facts.guard import Passage
from nagori.memory.facts.terms import says_something, script_of
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens
from nagori.recall.entries import said_in
from nagori.recall.words import fold

LONGEST_MESSAGE = 4000
LONGEST_QUESTION = 200
SHORT_ANSWER = 120
MOST_MESSAGES = 12
MOST_TOKENS = 3000

EARLIER_VISIT = timedelta(minutes=30)
RECENT_MESSAGES = 80
RECENT_DAYS = 4
"""Only days on which the user wrote count, so that a long absence loses nothing.

What is older is a backlog, which is searched only when the user asks.
"""

_WRITE_IN = {"zh": "请用中文记录。", "ja": "日本語で書いてください。"}


@dataclass(frozen=True)
class Heard:
    """A message of the user's, with what came just before it."""

    chat: str
    message: Message
    asked: Message | None = None
    previous: Message | None = None

    @property
    def origin(self) -> Origin:
        return Origin.of(self.chat, self.message)


@dataclass(frozen=True)
class Shut:
    """The messages that are not to be searched."""

    read: Set[str]
    withheld: Set[str]
    forgotten: Set[str]

    @classmethod
    def of(cls, memory: Memory, forgotten: Set[str]) -> "Shut":
        return cls(memory.read, {origin.mark for origin in memory.withheld}, forgotten)

    def hides(self, message: Message) -> bool:
        is_withheld = bool(self.withheld) and Origin.of("", message).mark in self.withheld
        return message.hidden or message.off_record or message.id in self.forgotten or is_withheld

    def leaves(self, heard: Heard) -> bool:
        return heard.origin.mark not in self.read and not self.hides(heard.message)


def _heard(chat: str, messages: Iterable[Message], shut: Shut) -> Iterator[Heard]:
    asked = previous = None
    for message in messages:
        usable = None if shut.hides(message) else message
        if message.role == "user":
            if message.text.strip():
                yield Heard(chat, message, asked, previous)
            asked, previous = None, usable
        elif message.role == "assistant" or message.actor:
            asked = usable


def _in_order(found: Iterable[Heard]) -> list[Heard]:
    """Oldest first, and once each, however many branches hold it."""
    return sorted({it.origin.mark: it for it in found}.values(), key=lambda it: it.message.at)


def unread_in(chats: Mapping[str, Transcript], shut: Shut) -> list[Heard]:
    found = (_heard(id, it.read(range(len(it))), shut) for id, it in chats.items())
    return _in_order(filter(shut.leaves, chain.from_iterable(found)))


def count_unread(chats: Iterable[Transcript], shut: Shut, said: dict[int, str]) -> int:
    """`said` has the id of each message of the user's by its digest, so that it is read once."""
    unread: set[str] = set()
    for chat in chats:
        new = [position for position, digest in enumerate(chat.digests) if digest not in said]
        for position, message in zip(new, chat.read(new), strict=True):
            is_said = message.role == "user" and bool(message.text.strip())
            is_said = is_said and not (message.hidden or message.off_record)
            said[chat.digests[position]] = message.id if is_said else ""
        digests = (it for it in chat.digests if said[it] and said[it] not in shut.forgotten)
        unread.update(f"{digest // 2:016x}" for digest in digests)
    return len(unread.difference(shut.read, shut.withheld))


def fresh_in(chats: Mapping[str, Transcript], shut: Shut, now: datetime) -> list[Heard]:
    """What was said or edited since the last search, without imports and backlogs."""
    answered = [_answered(*chat, shut) for chat in chats.items()]
    days = {now.date(), *(it.message.at.date() for it in chain.from_iterable(answered))}
    since = sorted(days)[-RECENT_DAYS:][0]
    return _in_order(chain.from_iterable(_fresh(it, shut, since) for it in answered))


def is_due(fresh: Sequence[Heard], interval: int, now: datetime) -> bool:
    """Once there are enough, some are left from an earlier visit, or the user says to remember."""
    return len(fresh) >= interval or any(
        now - it.message.at > EARLIER_VISIT
        or cues.REMEMBER.search(it.message.text[:LONGEST_MESSAGE])
        for it in fresh
    )


def _answered(chat: str, transcript: Transcript, shut: Shut) -> list[Heard]:
    """Of the latest messages, those that were answered here, or have been searched."""
    latest = list(transcript.read(range(len(transcript))[-RECENT_MESSAGES:]))
    # Only a reply that was made here has an ending.
    answered = {message.parent for message in latest if message.ending}
    heard = _heard(chat, latest, shut)
    return [it for it in heard if it.message.id in answered or it.origin.mark in shut.read]


def _fresh(answered: Sequence[Heard], shut: Shut, since: date) -> list[Heard]:
    fresh, is_behind = [], False
    for heard in reversed(answered):
        is_behind = is_behind or heard.origin.mark in shut.read
        is_new = heard.message.at.date() >= since and not is_behind
        if shut.leaves(heard) and (is_new or heard.message.revision):
            fresh.append(heard)
    return fresh[::-1]


def in_batches(unread: Iterable[Heard], context: int) -> Iterator[list[Heard]]:
    batch: list[Heard] = []
    room = most = min(MOST_TOKENS, context // 3)
    for heard in unread:
        cost = estimate_tokens(heard.message.text[:LONGEST_MESSAGE]) + 60
        if batch and (cost > room or len(batch) == MOST_MESSAGES):
            yield batch
            batch, room = [], most
        batch.append(heard)
        room -= cost
    if batch:
        yield batch


def tokens_of(batch: Iterable[Heard]) -> int:
    """Roughly, without reading its grammar."""
    said = (f"{it.message.speaker}: {it.message.text[:LONGEST_MESSAGE]}" for it in batch)
    return estimate_tokens("\n".join(said))


def _passage(chat: str, message: Message, text: str) -> Passage:
    return Passage(Origin.of(chat, message), message.at.date(), text, clauses_of(text))


def passage_of(heard: Heard) -> Passage:
    text = said_in(heard.message, LONGEST_MESSAGE)
    previous = question = None
    if heard.previous:
        previous = _passage(heard.chat, heard.previous, said_in(heard.previous, LONGEST_MESSAGE))
    if heard.asked and len(text) <= SHORT_ANSWER and (asked := question_in(heard.asked)):
        question = _passage(heard.chat, heard.asked, asked)
    clauses = clauses_of(text, previous.clauses if previous else ())
    return Passage(heard.origin, heard.message.at.date(), text, clauses, question, previous)


def question_in(reply: Message) -> str:
    """Its last question. The rest of a reply may be recalled or made up, so it is never used."""
    sentences = cues.SENTENCE_END.split(said_in(reply)[-LONGEST_MESSAGE:])
    asked = [it.strip() for it in sentences if it.rstrip().endswith(("?", "？"))]
    last = asked[-1].rpartition("！")[2] if asked else ""
    return last if len(last) <= LONGEST_QUESTION else ""


def may_hold_facts(passage: Passage) -> bool:
    """Greetings, questions and requests are not worth a model's time."""
    stated = [clause for clause in passage.clauses if clause.mood == "stated"]
    agrees = passage.question and cues.YES.match(fold(passage.text))
    return bool(agrees) or any(says_something(clause.text) for clause in stated)


def macros_for(batch: Sequence[Heard], passages: Sequence[Passage], context: int) -> dict[str, str]:
    """For the facts preset; none if there is nothing to ask about."""
    lines = []
    for heard, passage in zip(batch, passages, strict=True):
        if may_hold_facts(passage):
            lines += [f"({passage.question.text})"] if passage.question else []
            lines.append(f"{heard.message.speaker}: {' '.join(passage.text.split())}")
    # One long message can be more than a very small context holds.
    text = "\n".join(lines)
    text = text[: len(text) * (context // 2) // max(estimate_tokens(text), context // 2)]
    scripts = {script_of(it.text) for it in passages if may_hold_facts(it)}
    language = "" if "" in scripts else _WRITE_IN["ja" if "ja" in scripts else "zh"]
    return {"messages": text, "language": language} if text else {}
