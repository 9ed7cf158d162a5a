"""What a prompt is told of those who speak or are mentioned, and of the group's topics."""

from collections.abc import Sequence
from datetime import date

from nagori.domain.chat import Message
from nagori.domain.memory import Item
from nagori.memory.excerpt import excerpt
from nagori.memory.groups.filing import (
    GROUP,
    member_of,
    others_in,
    place_of,
    strongest_first,
    writer_of,
)
from nagori.memory.groups.roster import Roster
from nagori.memory.sharing import share_out
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens

TALK = 12
"""Those who speak or are mentioned in this many last messages are in the conversation."""
MOST_PEOPLE = 6
MOST_TOPICS = 8
LONGEST_LINE = 300


def brief(
    memory: Memory, messages: Sequence[Message], reserved: Sequence[str], today: date, tokens: int
) -> tuple[str, set[str]]:
    """The text, and the ids of the items in it."""
    roster = Roster(memory.items.values(), messages, reserved)
    present = _present(messages[-TALK:], roster)
    held = {it: strongest_first(memory.at(place_of(it)), today) for it in (*present, GROUP)}
    del held[GROUP][MOST_TOPICS:]
    for item in memory.live.values():
        if member_of(item) not in present and set(others_in(item)).intersection(present):
            held.setdefault(member_of(item), []).append(item)

    def heading(member: str) -> str:
        return f"From {roster.label(member)}:" if member else "The group's topics and notes:"

    def line(item: Item) -> str:
        return f"- {excerpt(roster.words_of(item), (), LONGEST_LINE)} ({item.day})"

    def cost(item: Item) -> int:
        is_first = held[member_of(item)][0] is item
        return estimate_tokens(line(item) + f"\n{heading(member_of(item))}" * is_first) + 2

    warning = _attribution(messages[-1], roster) if present else ""
    room = tokens - estimate_tokens(warning)
    shares = dict(zip(held, share_out(held.values(), room, cost), strict=True))
    spelled = ("\n".join([heading(id), *map(line, items)]) for id, items in shares.items() if items)
    told = {item.id for items in shares.values() for item in items}
    return "\n".join([*spelled, warning]).strip(), told


def _attribution(last: Message, roster: Roster) -> str:
    """Where the history alone could mislead: a shared name, or a line in another's."""
    if not (writer := writer_of(last)):
        return ""
    name, is_shared, _end = (label := roster.label(writer)).partition("#")
    if is_shared:
        return f"The last message is from {label}, who is not {name}."
    return f"Every line of the last message is from {label}." if "\n" in last.text else ""


def _present(messages: Sequence[Message], roster: Roster) -> list[str]:
    """The last speaker first, then whom they mention, and so on back."""
    said = [it for it in reversed(messages) if writer_of(it)]
    members = (id for it in said for id in (writer_of(it), *roster.named_in(it.text)))
    return list(dict.fromkeys(members))[:MOST_PEOPLE]
