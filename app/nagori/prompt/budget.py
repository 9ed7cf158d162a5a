"""How a model's context is shared out."""

from msgspec import Struct

from nagori.domain.errors import PromptTooLongError
from nagori.domain.i18n import _
from nagori.prompt.tokens import MESSAGE_TOKENS

NOTE_TOKENS = 800
NOTE_EDGES = 8 * MESSAGE_TOKENS
"""Kept beside the notes' room, so that whoever writes notes counts only their text."""
_SHORT_REPLY = 512


class Budget(Struct, frozen=True):
    history: int
    notes: int
    reply: int


def share_context(*, context: int, reply: int, fixed: int, newest: int) -> Budget:
    """Share out what the `fixed` text leaves, so that the `newest` message is sure to fit.

    When it is long the reply gives way first, down to a short one, and then the notes do.
    """
    free = context - fixed - NOTE_EDGES
    short_reply = min(reply, _SHORT_REPLY, context // 8)
    _require_room(free - short_reply, context=context, fixed=fixed, newest=newest)
    notes = min(NOTE_TOKENS, context // 10, free - short_reply - newest)
    reply = max(short_reply, min(reply, free // 2, free - notes - newest))
    return Budget(history=free - notes - reply, notes=notes, reply=reply)


def share_exactly(*, context: int, reply: int, fixed: int, newest: int) -> Budget:
    """SillyTavern's way: no room for notes, and a reply that never gives way."""
    free = context - reply - fixed
    _require_room(free, context=context, fixed=fixed, newest=newest)
    return Budget(history=free, notes=0, reply=reply)


def _require_room(room: int, *, context: int, fixed: int, newest: int) -> None:
    if room <= 0:
        message = _(
            "The character, persona and preset take about {tokens} tokens, too many for this "
            "model's context of {context}. Shorten them, choose the compact preset, or use a "
            "larger context."
        )
        raise PromptTooLongError(message.format(tokens=fixed, context=context))
    if newest > room:
        message = _(
            "The newest message takes about {tokens} tokens with its attachments, and this "
            "model's context has room for {room}. Shorten it, send it in parts, or use a larger "
            "context."
        )
        raise PromptTooLongError(message.format(tokens=newest, room=room))
