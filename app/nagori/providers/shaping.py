"""Reshapes a prompt into an order of roles that the model accepts.

Text never leaves its turn, so a prompt that grows keeps its beginning, and its cache.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.model import Image, PromptMessage, Role, ToolCall
from nagori.providers.quirks import Json, Quirks

OPENING = PromptMessage("user", "[The conversation begins.]")
GO_ON = PromptMessage("user", "[Go on.]")
ACKNOWLEDGEMENT = PromptMessage("assistant", "…")
UNSEEN_IMAGE = "[A picture that you cannot see.]"
MOST_CACHE_MARKS = 4


class Turn(Struct, frozen=True):
    """What is sent as one message: one of the prompt's, or neighbours of one role and name."""

    role: Role
    parts: tuple[PromptMessage, ...]

    @property
    def name(self) -> str:
        return self.parts[0].name

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if part.text.strip())

    @property
    def images(self) -> list[Image]:
        return [image for part in self.parts for image in part.images]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for part in self.parts for call in part.tool_calls]

    @property
    def sealed(self) -> list[Json]:
        return [item for part in self.parts for item in part.sealed]


def shape(messages: Iterable[PromptMessage], quirks: Quirks) -> list[Turn]:
    """The messages without blanks: one for one if the order is free, else alternating."""
    kept = _without_blanks(messages)
    kept = kept if quirks.names else list(map(_with_name_in_text, kept))
    kept = list(_with_images_from_user(kept if quirks.images else _without_old_images(kept)))
    kept = _with_cache_marks(kept, MOST_CACHE_MARKS if quirks.cache_marks else 0)
    is_free = quirks.free_order and quirks.system_role
    if not is_free:
        kept = list(_alternating(kept, quirks))
    if all(message.role == "system" for message in kept):
        kept.append(OPENING)
    elif kept[-1].role == "assistant" and (quirks.prefill or not is_free):
        # Left last, the message would be refused, or continued where a new one is wanted.
        kept.append(GO_ON)
    return [Turn(message.role, (message,)) for message in kept] if is_free else _grouped(kept)


def _without_blanks(messages: Iterable[PromptMessage]) -> list[PromptMessage]:
    kept: list[PromptMessage] = []
    for message in messages:
        if message.text.strip() or message.images or message.tool_calls or message.answers:
            kept.append(message)
        elif message.ends_stable and kept:
            kept[-1] = replace(kept[-1], ends_stable=True)
    return kept


def _with_name_in_text(message: PromptMessage) -> PromptMessage:
    if not message.name:
        return message
    return replace(message, name="", text=f"{message.speaker or message.name}: {message.text}")


def _without_old_images(messages: list[PromptMessage]) -> list[PromptMessage]:
    """An old picture must not block a chat for good. A new one stays, so the user hears why."""
    latest = next((message for message in reversed(messages) if message.role == "user"), None)
    return [
        replace(message, images=(), text=f"{UNSEEN_IMAGE} {message.text}".strip())
        if message.images and message is not latest
        else message
        for message in messages
    ]


def _with_images_from_user(messages: list[PromptMessage]) -> Iterator[PromptMessage]:
    """Only the user may show images, and nothing may come between a round of tool results."""
    waiting: tuple[Image, ...] = ()
    for message in messages:
        if waiting and message.role != "tool":
            yield PromptMessage("user", "", images=waiting)
            waiting = ()
        if message.role == "user":
            yield message
            continue
        waiting += message.images
        if message.text.strip() or message.tool_calls or message.answers:
            yield replace(message, images=())
    if waiting:
        yield PromptMessage("user", "", images=waiting)


def _with_cache_marks(messages: list[PromptMessage], most: int) -> list[PromptMessage]:
    """Keep the first mark, which outlives changes to the history, and the latest ones."""
    marked = [place for place, message in enumerate(messages) if message.ends_stable]
    kept = {*marked[:1], *marked[1 - most :]} if most else set()
    return [replace(message, ends_stable=place in kept) for place, message in enumerate(messages)]


def _alternating(messages: list[PromptMessage], quirks: Quirks) -> Iterator[PromptMessage]:
    """Leading system text, then turns that start with the user's. Later system text joins those."""
    leading = list(takewhile(lambda it: quirks.system_role and it.role == "system", messages))
    rest = messages[len(leading) :]
    yield from leading
    previous: Role = "system"
    for message in _with_notes_first(rest) if quirks.notes_first else rest:
        if message.role == "system":
            message = replace(message, role="user", text=f"[{message.text.strip()}]")
        if (previous, message.role) == ("system", "assistant"):
            yield OPENING
        elif (previous, message.role) == ("tool", "user"):
            yield ACKNOWLEDGEMENT
        yield message
        previous = message.role


def _with_notes_first(messages: list[PromptMessage]) -> Iterator[PromptMessage]:
    for _from_user, turn in groupby(messages, lambda message: message.role in ("user", "system")):
        yield from sorted(turn, key=lambda message: message.role == "user")


def _grouped(messages: list[PromptMessage]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        joins = turns and (turns[-1].role, turns[-1].name) == (message.role, message.name)
        earlier = turns.pop().parts if joins else ()
        turns.append(Turn(message.role, (*earlier, message)))
    return turns
