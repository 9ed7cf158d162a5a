"""Recalling for another tool, and remembering what it says."""

import asyncio
import re
from itertools import islice

from nagori.companion.companion import Companion
from nagori.companion.events import Notice
from nagori.companion.fact_finder import load_facts
from nagori.domain.chat import MAIN_UNIVERSE, Recalled, Scope, new_id, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import VIA, Add, Item
from nagori.memory.describing import kind_at
from nagori.memory.excerpt import excerpt
from nagori.memory.options import STRICT
from nagori.memory.places import project_mark, project_of
from nagori.memory.reasons import reasons
from nagori.memory.selection import distinct
from nagori.memory.state import Memory
from nagori.recall.masking import mask_secrets
from nagori.server.mcp.errands import Hit, Recall, Recollection, Remember, Remembered

EXCERPT_CHARACTERS = 1000
SPARE_HITS = 12
"""For those that repeat another, or belong to another project."""
TOAST_CHARACTERS = 80

_SIGN = re.compile(r"[+#<>=*/%$&|^~]")


def name_of(companion: Companion, scope: Scope) -> str:
    name = companion.characters[scope.character].name
    is_main = scope.universe == MAIN_UNIVERSE
    return name if is_main else f"{name} · {companion.universes.name_of(scope)}"


async def recall(companion: Companion, scope: Scope, errand: Recall) -> Recollection:
    archive = await companion.library.archive(scope.character)
    memory = await companion.memories.of(scope)
    await companion.vectors.prepare(scope)
    found = await archive.search(
        [errand.query],
        scope,
        now(),
        memory,
        limit=errand.limit + SPARE_HITS,
        items_only=companion.preferences.get(STRICT),
    )
    weak = {it.line for it in found if not it.strong}
    # One project's ways must not steer another.
    mark = project_mark(scope.project)
    lines = (it.line for it in found if not mark or project_of(it.line.place) in ("", mark))
    hits = [_hit(it, memory, is_weak=it in weak) for it in islice(distinct(lines), errand.limit)]
    return Recollection(name_of(companion, scope), now().date().isoformat(), hits)


def _hit(line: Recalled, memory: Memory, *, is_weak: bool) -> Hit:
    item = memory.items.get(line.item)
    return Hit(
        text=excerpt(line.text, line.matched, EXCERPT_CHARACTERS),
        date=line.at.date().isoformat(),
        kind=kind_at(line.place) if item else "message",
        by=str(item.extra.get(VIA, "")) if item else line.speaker,
        why=reasons(line),
        weak=is_weak,
        id=line.item,
        after=line.lead,
        corrected_to=mask_secrets(line.since),
    )


async def remember(companion: Companion, scope: Scope, errand: Remember) -> Remembered:
    await load_facts()
    from nagori.memory.facts.keeping import fact_item, typed

    today, memory = now().date(), await companion.memories.of(scope)
    text = await asyncio.to_thread(typed, errand.text, today)
    twins = await _twins(companion, scope, memory, text)
    if twin := next((it for it in twins if it.id in memory.live), None):
        return Remembered(name_of(companion, scope), "already_known", twin.id, twin.words)
    if any(it.trashed == "forgotten" for it in twins):
        raise NagoriError(_("The user asked for this to be forgotten. Only they can restore it."))
    replaces = (_replaceable(memory, errand.replaces),) if errand.replaces else ()
    extra = {VIA: errand.client}
    item = fact_item(new_id(), text, errand.category, today, replaces=replaces, extra=extra)
    # The suffix keeps a tool from passing for one of Nagori's own authors, such as "user".
    undo = await companion.memories.change(scope, Add(item), by=f"{errand.client} (MCP)")
    words = excerpt(text, (), TOAST_CHARACTERS)
    told = _("{tool} added to memory: {words}").format(tool=errand.client, words=words)
    companion.events.emit(Notice(told, undo=undo))
    return Remembered(name_of(companion, scope), "remembered", item.id, text)


async def _twins(companion: Companion, scope: Scope, memory: Memory, text: str) -> list[Item]:
    """The facts that say the same. Order and signs count, as in "A calls B", or C++ and C#."""
    from nagori.memory.facts.rivals import gist_of
    from nagori.memory.facts.statement import statement_of

    cast = await companion.facts.finder.cast(scope, memory)

    def mark(words: str) -> object:
        said = statement_of(words, cast)
        return gist_of(said), [it.term for it in said.words], _SIGN.findall(words)

    def find() -> list[Item]:
        wanted = mark(text)
        facts = (it for it in memory.items.values() if kind_at(it.place) == "fact")
        return [it for it in facts if mark(it.words) == wanted]

    return await asyncio.to_thread(find)


def _replaceable(memory: Memory, item_id: str) -> str:
    item = memory.live.get(item_id)
    if item is None or kind_at(item.place) != "fact" or item.pinned:
        raise NagoriError(_("Only a fact that still holds, and is not pinned, can be replaced."))
    return item.id
