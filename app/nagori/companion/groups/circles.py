"""Finding and reading the memories of groups and of people other than the owner."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nagori.domain.audiences import read_audience
from nagori.domain.chat import Scope, Transcript
from nagori.memory.groups.roster import Roster
from nagori.memory.state import Memory

if TYPE_CHECKING:
    from nagori.companion.companion import Companion
    from nagori.memory.facts.batches import Shut

NAMES_WITHIN = 1000
LONGEST_QUOTE = 160


@dataclass(frozen=True)
class Circle:
    """One audience's memory and chats at one moment. Any thread may read it."""

    scope: Scope
    memory: Memory
    transcripts: dict[str, Transcript]
    roster: Roster
    shut: Shut


async def scopes_of(companion: Companion, character: str) -> dict[Scope, str]:
    """Each with its title, the one that spoke last first."""
    shelf = await companion.library.shelf(character)
    chats = sorted(shelf.summaries.values(), key=lambda it: it.last_at, reverse=True)
    titles: dict[Scope, str] = {}
    for chat in chats:
        if audience := read_audience(chat.scope.audience):
            titles.setdefault(chat.scope, chat.title or audience.id)
    return titles


async def scopes_on(companion: Companion, platform: str) -> dict[Scope, str]:
    """Of every character, since a bot may have been another one before."""
    found = [
        await scopes_of(companion, it.id)
        for it in list(companion.characters.all)
        if await companion.library.may_be_on(it.id, platform)
    ]
    titled = (each for scopes in found for each in scopes.items())
    return {scope: title for scope, title in titled if scope.audience.startswith(f"{platform}:")}


async def circle_of(companion: Companion, scope: Scope) -> Circle:
    from nagori.companion.fact_finder import load_facts

    await load_facts()
    from nagori.memory.facts.batches import Shut

    shelf, memories = await companion.library.shelf(scope.character), companion.memories
    chats = [it for it in shelf.summaries.values() if it.scope == scope]
    chats.sort(key=lambda it: it.last_at)
    transcripts: dict[str, Transcript] = {
        it.id: (await shelf.open(it.id)).transcript() for it in chats
    }
    memory, forgotten = await memories.of(scope), (await memories.history(scope)).forgotten
    reserved = [companion.characters[scope.character].name]

    def read() -> Circle:
        latest = (it.read(range(len(it))[-NAMES_WITHIN:]) for it in transcripts.values())
        roster = Roster(memory.items.values(), (it for each in latest for it in each), reserved)
        return Circle(scope, memory, transcripts, roster, Shut.of(memory, forgotten))

    return await asyncio.to_thread(read)


async def quotes_in(circle: Circle, known: Set[str]) -> dict[str, str]:
    """The messages that its items rest on, by mark, but for those that are `known`."""
    from nagori.memory.groups.lines import Line

    origins = (origin for item in circle.memory.items.values() for origin in item.origins)
    wanted = {int(origin.mark, 16) for origin in origins if origin.mark not in known}

    def read() -> Iterator[Line]:
        for chat, transcript in circle.transcripts.items() if wanted else ():
            found = [at for at, digest in enumerate(transcript.digests) if digest // 2 in wanted]
            yield from (Line(chat, message) for message in transcript.read(found))

    return await asyncio.to_thread(
        lambda: {it.origin.mark: it.spelled(circle.roster, LONGEST_QUOTE) for it in read()}
    )
