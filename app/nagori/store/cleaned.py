"""Which of a chat's cleanings and summaries hold on its kept path."""

import zlib
from collections.abc import Set

from nagori.domain.cleaning import USER, Cleaned, Summary
from nagori.store.chat import Chat


def cleaned_in(
    chat: Chat, length: int, *, forgotten: Set[str] = frozenset(), making: str = USER
) -> Cleaned:
    """For a reply after `length` messages. The reply that is `making` counts as kept."""
    upkeep = chat.upkeep
    if not (upkeep.cleanings or upkeep.summaries):
        return Cleaned()
    hiders = {cleaning.by for cleaning in upkeep.cleanings}
    counting = {USER, making} | {by for by in hiders if is_before(chat, by, length)}
    floors = (it.floor for it in reversed(upkeep.cleanings) if it.by in counting)
    floor = next((chat.position(it) for it in floors if is_before(chat, it, length)), 0) or 0
    summary = standing_summary(chat, length, forgotten)
    summed = span_of(chat, summary).stop if summary else 0
    return Cleaned(upkeep.holders, counting, max(floor, summed), summary)


def is_before(chat: Chat, message_id: str, length: int) -> bool:
    position = chat.position(message_id)
    return position is not None and position < length


def standing_summary(chat: Chat, length: int, forgotten: Set[str]) -> Summary | None:
    """The newest that is still true, and leaves at least the last message to be answered."""
    for summary in reversed(chat.upkeep.summaries):
        span = span_of(chat, summary)
        is_unchanged = span and span.stop < length and seal_of(chat, span) == summary.seal
        if is_unchanged and set(among(chat, span, forgotten)) <= set(summary.left_out):
            return summary
    return None


def span_of(chat: Chat, summary: Summary) -> range:
    """Empty if either end is no longer kept."""
    since, through = chat.position(summary.since), chat.position(summary.through)
    return range(0) if since is None or through is None else range(since, through + 1)


def sealed(chat: Chat, span: range, text: str, forgotten: Set[str]) -> Summary:
    """A summary of these messages as they are now."""
    ends = chat.id_at(span[0]), chat.id_at(span[-1])
    return Summary(text, *ends, seal_of(chat, span), among(chat, span, forgotten))


def seal_of(chat: Chat, span: range) -> int:
    """It changes when any of these messages is edited, deleted, hidden or swiped."""
    return zlib.crc32(chat.digest_bytes(span))


def among(chat: Chat, span: range, ids: Set[str]) -> tuple[str, ...]:
    return tuple(sorted(id for id in ids if (at := chat.position(id)) is not None and at in span))
