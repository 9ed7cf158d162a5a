"""The copy of the tables and the hot layer that stands above a chat's history.

Providers cache the start of a prompt, so the copy is kept for as long as what has changed since
can be said in a few lines.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain

from msgspec import Struct

from nagori.memory import places
from nagori.memory.hot import Sections, choose_hot, dated, hot_tokens, spell_hot
from nagori.memory.sheets import Names, spell_changes, spell_tables
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens

MOST_TABLE_TOKENS = 12_000
MOST_NEWS_TOKENS = 300

_ROUTINE = {"reply", "recall", "facts", "P1", "echoes", "journal", "biography"}
"""What anyone else changes may be meant to vanish, so it makes a new copy."""


class Terms(Struct, frozen=True):
    """All that a briefing depends on besides the memory."""

    today: date
    names: Names
    context: int
    has_tables: bool = True
    to_edit: bool = True
    floor: int = 0
    """Where a summary lets the history start. When that moves, the cache is lost anyway."""


@dataclass(frozen=True)
class Briefing:
    """Reading it takes a moment, so that belongs in a thread."""

    memory: Memory
    terms: Terms

    @cached_property
    def tables(self) -> str:
        terms, sheets = self.terms, self.memory.sheets if self.terms.has_tables else ()
        tokens = min(MOST_TABLE_TOKENS, terms.context // 5)
        return spell_tables(sheets, terms.names, tokens, to_edit=terms.to_edit)

    @cached_property
    def sections(self) -> Sections:
        terms, tokens = self.terms, hot_tokens(self.terms.context)
        return choose_hot(self.memory, terms.today, tokens, with_task_rows=not terms.has_tables)

    @cached_property
    def hot(self) -> str:
        return spell_hot(self.sections, self.terms.names)

    def news(self, memory: Memory, terms: Terms) -> str | None:
        """What `memory` adds to this copy; `None` if it is time for a new one."""
        if terms != self.terms or not self._still_holds(memory):
            return None
        if memory is self.memory:
            return ""
        facts = [
            terms.names.filled(dated(item))
            for item in memory.facts
            if item.id not in self.memory.items and places.layer_of(item.place) == "hot"
        ]
        parts = ["\n".join(["Newly learned:", *facts])] if facts else []
        if terms.has_tables and (rows := self._changed_rows(memory)):
            parts.append(f"Table rows that are new or changed since the copy above:\n{rows}")
        news = "\n".join(parts)
        # A small model is better served by one copy than by a warm cache.
        most = min(MOST_NEWS_TOKENS, terms.context // 20) if terms.to_edit else 0
        return news if estimate_tokens(news) <= most else None

    def _still_holds(self, memory: Memory) -> bool:
        old, known = self.memory, len(self.memory.changes)
        shown = chain.from_iterable(self.sections)
        return (
            memory.changes[:known] == old.changes
            and all(change.by in _ROUTINE for change in memory.changes[known:])
            and (memory.tables, memory.stale) == (old.tables, old.stale)
            and all(it.id in memory.live and memory.live[it.id].mark == it.mark for it in shown)
        )

    def _changed_rows(self, memory: Memory) -> str:
        def has_shifted(key: str) -> bool:
            old, new = ([row.id for row in it.rows(key)] for it in (self.memory, memory))
            return new[: len(old)] != old

        return spell_changes(self.memory.sheets, memory.sheets, self.terms.names, has_shifted)
