"""Searching memories and messages with a `/pattern/`, newest first."""

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from nagori.domain.chat import Message, Recalled, Scope, Transcript
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, in_thread
from nagori.memory.item_index import noon_of
from nagori.memory.state import Memory
from nagori.scripting.js_regex import JsPattern, characters
from nagori.store.shelf import Shelf

MOST_HITS = 200
MOST_MARKS = 20
LIMIT_SECONDS = 10.0
_REPORT_EVERY = 1000

_LITERAL = re.compile(r"/(.+)/([gimsu]*)", re.S)


@dataclass
class Matches:
    lines: list[Recalled] = field(default_factory=list)
    is_whole: bool = True
    """False if it stopped at its limit of hits or of time."""


def pattern_in(question: str) -> JsPattern | None:
    """The pattern that the question spells, for any letter case. A faulty one is an error."""
    found = _LITERAL.fullmatch(question)
    return JsPattern(found[1], "".join({*found[2], *"gi"})) if found else None


async def find_matches(
    pattern: JsPattern, scope: Scope, memory: Memory, shelf: Shelf, report: Report
) -> Matches:
    """What is hidden, forgotten or secret is left out, as it is from recall."""
    chats = [it for it in shelf.summaries.values() if it.scope.circle == scope.circle]
    chats.sort(key=lambda it: it.last_at, reverse=True)
    transcripts = {it.id: (await shelf.open(it.id)).transcript() for it in chats}
    return await in_thread(lambda relay: _scan(pattern, memory, transcripts, relay), report)


def _scan(
    pattern: JsPattern, memory: Memory, transcripts: Mapping[str, Transcript], report: Report
) -> Matches:
    matches, end = Matches(), time.monotonic() + LIMIT_SECONDS
    total = len(memory.live) + sum(map(len, transcripts.values()))
    for done, line in enumerate(_tried(pattern, memory, transcripts), 1):
        if done % _REPORT_EVERY == 0:
            report(Progress(_("Searching"), done, total))
        if time.monotonic() > end or (line and len(matches.lines) == MOST_HITS):
            matches.is_whole = False
            break
        if line:
            matches.lines.append(line)
    return matches


def _tried(
    pattern: JsPattern, memory: Memory, transcripts: Mapping[str, Transcript]
) -> Iterator[Recalled | None]:
    for item in sorted(memory.live.values(), key=lambda item: item.day, reverse=True):
        if matched := _matched(pattern, item.words):
            line = Recalled("", "", "", noon_of(item.day), item.words, matched=matched)
            yield replace(line, item=item.id, place=item.place)
        else:
            yield None
    # Branches share messages, which are listed once.
    passed = {int(origin.mark, 16) for origin in memory.withheld}
    for chat, transcript in transcripts.items():
        marks = [digest // 2 for digest in transcript.digests]
        positions = [at for at in reversed(range(len(marks))) if marks[at] not in passed]
        passed.update(marks)
        for message in transcript.read(positions):
            yield _quoted(pattern, chat, message)


def _quoted(pattern: JsPattern, chat: str, message: Message) -> Recalled | None:
    from nagori.recall.entries import said_in

    if message.hidden or not (matched := _matched(pattern, text := said_in(message))):
        return None
    return Recalled(chat, message.id, message.speaker, message.at, text, message.revision, matched)


def _matched(pattern: JsPattern, text: str) -> tuple[str, ...]:
    found = (characters(match[0]) for match in pattern.matches(pattern.subject(text)))
    return tuple(dict.fromkeys(filter(None, found)))[:MOST_MARKS]
