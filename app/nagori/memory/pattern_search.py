"""Searching memories and messages for a `/pattern/` or a "quoted phrase", newest first."""

import re
import time
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from nagori.domain.chat import Message, Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.progress import Progress, Report, in_thread, unreported
from nagori.memory.archive import Archive, Found
from nagori.memory.kept_messages import KeptMessages, item_line, message_line
from nagori.memory.state import Memory
from nagori.scripting.js_regex import JsPattern, Runaway, characters
from nagori.store.shelf import Shelf

MOST_HITS = 200
MOST_MARKS = 20
LONGEST_PHRASE = 2000
LIMIT_SECONDS = 10.0
_REPORT_EVERY = 2000

FULL = N_("There are more. Narrow the search to reach further back.")
LATE = N_("Time ran out. This is what was found until then.")

_LITERAL = re.compile(r"/(.+)/([gimsu]*)", re.S)
_QUOTED = re.compile(
    r"""["“”„＂]([^"“”＂]+)["“”＂]|['‘’](.+)['’]|「([^」]+)」|『([^』]+)』|｢([^｣]+)｣|«([^»]+)»""",
    re.S,
)


class Pattern(NamedTuple):
    found_in: Callable[[str], list[str]]
    terms: Sequence[str] = ()
    """Only messages with all of these terms need be read."""


@dataclass
class Matches:
    found: list[Found] = field(default_factory=list)
    stopped: str = ""
    """`FULL` or `LATE`, if it did not reach the oldest message."""


def pattern_in(question: str) -> Pattern | None:
    """The pattern or phrase that the whole question spells. A faulty one is an error."""
    if found := _LITERAL.fullmatch(question.strip()):
        return Pattern(partial(_found_in, JsPattern(found[1], "".join({*found[2], *"gi"}))))
    found = _QUOTED.fullmatch(question.strip())
    if not found or not (written := found[found.lastindex or 0].strip()):
        return None
    if len(written) > LONGEST_PHRASE:
        message = _("A phrase can have at most {count} characters.")
        raise NagoriError(message.format(count=f"{LONGEST_PHRASE:,}"))
    from nagori.recall.phrases import Phrase

    phrase = Phrase(written)
    return Pattern(phrase.found_in, phrase.terms)


def _found_in(pattern: JsPattern, text: str) -> list[str]:
    return [characters(it[0]) for it in pattern.matches(pattern.subject(text)) if it[0]]


async def find_matches(
    pattern: Pattern,
    scope: Scope,
    memory: Memory,
    shelf: Shelf,
    archive: Archive,
    *,
    limit: int = MOST_HITS,
    report: Report = unreported,
) -> Matches:
    """What is hidden, forgotten or secret is left out, as it is from recall."""
    kept = await KeptMessages.of(scope, memory, shelf)
    likely = await archive.digests_with(pattern.terms, report) if pattern.terms else None
    return await in_thread(partial(_scan, pattern, kept, likely, limit), report)


def _scan(
    pattern: Pattern, kept: KeptMessages, likely: Set[int] | None, limit: int, report: Report
) -> Matches:
    matches, end = Matches(), time.monotonic() + LIMIT_SECONDS
    messages = sum(map(len, kept.transcripts.values())) if likely is None else len(likely)
    try:
        for done, found in enumerate(_tried(pattern, kept, likely), 1):
            if found and len(matches.found) >= limit:
                return Matches(matches.found, FULL)
            if found:
                matches.found.append(found)
            if time.monotonic() > end:
                return Matches(matches.found, LATE)
            if done % _REPORT_EVERY == 0:
                report(Progress(_("Searching"), done, len(kept.memory.live) + messages))
    except Runaway:
        if not matches.found:
            raise
        return Matches(matches.found, LATE)
    return matches


def _tried(pattern: Pattern, kept: KeptMessages, likely: Set[int] | None) -> Iterator[Found | None]:
    for item in kept.items():
        matched = _marks(pattern, item.words)
        yield Found(item_line(item, matched), None, True) if matched else None
    for chat, positions in kept.positions():
        transcript = kept.transcripts[chat]
        digests = transcript.digests
        wanted = positions if likely is None else [at for at in positions if digests[at] in likely]
        for position, message in zip(wanted, transcript.read(wanted), strict=True):
            # Masking costs more than matching, so it waits for a match or a tag.
            is_worth = not message.hidden and (
                "<" in message.text or pattern.found_in(message.text)
            )
            yield _quoted(pattern, chat, position, message) if is_worth else None


def _quoted(pattern: Pattern, chat: str, position: int, message: Message) -> Found | None:
    from nagori.recall.entries import said_in

    matched = _marks(pattern, text := said_in(message))
    return Found(message_line(chat, message, text, matched), position, True) if matched else None


def _marks(pattern: Pattern, text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(pattern.found_in(text)))[:MOST_MARKS]
