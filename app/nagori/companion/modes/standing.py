"""Where a chat stands, read from its kept path. A plain chat needs no more than this."""

from nagori.domain.chat import Mode
from nagori.domain.modes import Shift
from nagori.store.chat import Chat


def mode_of(chat: Chat) -> Mode:
    scope = chat.info.scope
    if not scope.is_owners:
        return "chat"
    return chat.info.mode or ("code" if scope.project else "chat")


def may_go_on(chat: Chat) -> bool:
    """Whether one reply may lead to another."""
    course = chat.info.course
    return course.until_done or bool(course.shifts)


def kept_shifts(chat: Chat, length: int | None = None, making: str = "") -> list[Shift]:
    """Those that count after `length` messages, by default all, and the reply being made."""
    end = len(chat) if length is None else length

    def counts(shift: Shift) -> bool:
        position = chat.position(shift.reply)
        return shift.reply in ("", making) or (position is not None and position < end)

    return list(filter(counts, chat.info.course.shifts))
