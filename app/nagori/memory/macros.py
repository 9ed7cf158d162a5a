"""The macros that memory's prompts have besides SillyTavern's."""

from collections.abc import Iterable

from nagori.domain.chat import Message
from nagori.domain.features import Turn
from nagori.memory.excerpt import excerpt

HISTORY_MESSAGES = 5
LONGEST_MESSAGE = 1000

UNFILLED = (
    *("p1_retrieval", "p1_act", "p8_results", "chat_search_results", "table_edit_failures"),
    *("scheduler_due", "approval_results", "contextSummary"),
)
"""Imported entries name these. What Nagori has for them goes below the history by itself."""


def spell_messages(messages: Iterable[Message], longest: int = LONGEST_MESSAGE) -> str:
    """As `Name: text`, without bookkeeping or secrets."""
    from nagori.recall.entries import said_in

    said = ((it.speaker, excerpt(said_in(it, 20 * longest), (), longest)) for it in messages)
    return "\n\n".join(f"{speaker}: {text}" for speaker, text in said if text)


def turn_macros(turn: Turn) -> dict[str, str]:
    last = (turn.last_seen or turn.now).astimezone(turn.now.tzinfo)
    return dict.fromkeys(UNFILLED, "") | {
        "chat_history": spell_messages(turn.latest(HISTORY_MESSAGES)),
        "current_date": turn.now.date().isoformat(),
        "lastdate": last.date().isoformat(),
        "lasttime": f"{last:%H:%M}",
    }
