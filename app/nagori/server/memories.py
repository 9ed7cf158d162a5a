"""The routes for what a character remembers of the owner."""

import asyncio
from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from nagori.companion.fact_finder import load_facts
from nagori.companion.facts import Result
from nagori.companion.tokens import Token
from nagori.domain.chat import new_id, now
from nagori.domain.i18n import _
from nagori.domain.memory import VIA, Add, Edit, Item
from nagori.memory.describing import Kind, kind_at
from nagori.memory.reasons import reasons
from nagori.server.access import Served, needs
from nagori.server.refusals import RefusalError
from nagori.server.shapes import STRICT, Body, Listed, Paged, Scoped, Text

router = APIRouter(prefix="/v1/memories", tags=["Memories"], dependencies=STRICT)
READ, WRITE = [needs("memory:read")], [needs("memory:write")]

MOST_HITS = 50

Category = Literal["profile", "preference", "event", "relation", "topic", "custom"]


class Memory(BaseModel):
    id: str
    kind: str = Field(description="Such as `fact`, `row`, `task`, `note`, `summary` or `journal`.")
    text: str
    category: str
    day: date
    pinned: bool

    @classmethod
    def of(cls, it: Item) -> "Memory":
        kind = kind_at(it.place)
        return cls(
            id=it.id, kind=kind, text=it.words, category=it.category, day=it.day, pinned=it.pinned
        )


class Hit(BaseModel):
    text: str
    why: str
    at: datetime
    speaker: str | None
    chat: str | None = Field(description="Its id, if the hit is a message.")
    memory: str | None = Field(description="Its id, unless the hit is a message.")


class Hits(BaseModel):
    data: list[Hit]


class NewFact(Body):
    text: Text
    category: Category = "custom"
    pinned: bool = False


class MemoryChange(Body):
    text: Text | None = Field(None, description="Only for a fact.")
    category: Category | None = Field(None, description="Only for a fact.")
    pinned: bool | None = None


class Outcome(BaseModel):
    message: str
    added: list[str] = Field(description="The ids of new memories.")

    @classmethod
    def of(cls, result: Result) -> "Outcome":
        return cls(
            message=result.said, added=[it.id for each in result.changes for it in each.added()]
        )


async def _item(companion: Served, scope: Scoped, memory: str) -> Item:
    if item := (await companion.memories.of(scope)).live.get(memory):
        return item
    message = _("There is no memory with the id {id}.").format(id=memory[:200])
    raise RefusalError(404, "memory_not_found", message)


Held = Annotated[Item, Depends(_item)]


async def _as_fact(text: str) -> str:
    await load_facts()
    from nagori.memory.facts.keeping import typed

    return await asyncio.to_thread(typed, text, now().date())


@router.get("", dependencies=READ)
async def list_memories(
    companion: Served, scope: Scoped, paging: Paged, kind: Kind | None = None
) -> Listed[Memory]:
    """Those that count now, newest first."""
    memory = await companion.memories.of(scope)

    def listed() -> Listed[Memory]:
        items = [it for it in memory.live.values() if kind in (None, kind_at(it.place))]
        return paging.each(sorted(items, key=lambda it: it.day)[::-1], Memory.of)

    return await asyncio.to_thread(listed)


@router.post("", status_code=201)
async def add_memory(
    companion: Served, scope: Scoped, token: Annotated[Token, needs("memory:write")], fact: NewFact
) -> Memory:
    """A fact. Passwords, keys and card numbers are refused."""
    text = await _as_fact(fact.text)
    from nagori.memory.facts.keeping import fact_item

    item = fact_item(
        new_id(), text, fact.category, now().date(), pinned=fact.pinned, extra={VIA: token.name}
    )
    await companion.memories.change(scope, Add(item), by=f"{token.name} (API)")
    return Memory.of(item)


@router.get("/search", dependencies=READ)
async def search_memories(
    companion: Served,
    scope: Scoped,
    query: Annotated[str, Query(min_length=1, max_length=2000)],
    limit: Annotated[int, Query(ge=1, le=MOST_HITS)] = 10,
) -> Hits:
    """The recall that a turn uses, over memories and earlier messages."""
    summaries = (await companion.library.shelf(scope.character)).summaries
    in_projects = {id for id, it in summaries.items() if it.scope.project}
    wanted = MOST_HITS if in_projects else limit
    lines = (it.line for it in await companion.memories.search([query], scope, now(), limit=wanted))
    found = [it for it in lines if it.item or it.chat not in in_projects][:limit]
    return Hits(
        data=[
            Hit(
                text=it.text,
                why=reasons(it),
                at=it.at,
                speaker=it.speaker or None,
                chat=it.chat or None,
                memory=it.item or None,
            )
            for it in found
        ]
    )


@router.post("/summarise", dependencies=WRITE)
async def summarise_memories(companion: Served, scope: Scoped) -> Outcome:
    """Have the model draw facts from the messages that it has not read yet."""
    return Outcome.of(await companion.facts.find(scope))


@router.post("/clean", dependencies=WRITE)
async def clean_memories(companion: Served, scope: Scoped) -> Outcome:
    """Merge duplicate facts, and move those that are over or have faded to the trash."""
    return Outcome.of(await companion.facts.tidy(scope))


@router.get("/{memory}", dependencies=READ)
async def get_memory(item: Held) -> Memory:
    return Memory.of(item)


@router.patch("/{memory}", dependencies=WRITE, status_code=204)
async def change_memory(companion: Served, scope: Scoped, item: Held, change: MemoryChange) -> None:
    steps = [] if change.pinned is None else [Edit(item.id, pinned=change.pinned)]
    if (change.text is not None or change.category) and kind_at(item.place) != "fact":
        message = _("Only a fact's text can be changed here.")
        raise RefusalError(400, "invalid_request", message)
    if change.category:
        steps.append(Edit(item.id, category=change.category))
    if change.text is not None:
        steps.append(Edit(item.id, text=await _as_fact(change.text)))
    if steps:
        await companion.memories.change(scope, *steps)


@router.delete("/{memory}", dependencies=WRITE, status_code=204)
async def forget_memory(companion: Served, scope: Scoped, item: Held) -> None:
    """It goes to the trash, and the messages that told of it are kept out of recall."""
    await companion.facts.forget(scope, [item])
