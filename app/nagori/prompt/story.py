"""What a chat's log says of the story so far, found without reading all of a long one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from nagori.domain.chat import Message, Transcript
from nagori.domain.state import AuthorsNote, State

T = TypeVar("T")

LOOK_BACK = 100
"""Messages searched for a state or a last word. A chat that has state has it on every new one."""

SCENE_LOOK_BACK = 2000
"""A member of a scene carries its state in its own lines, and may be silent for long."""

_BLOCK = 512
_MOST_TALLIES = 20_000


class Tally(Struct, frozen=True):
    visible: int = 0
    from_user: int = 0


_tallies: dict[int, Tally] = {}


@dataclass(frozen=True)
class Held:
    """The `Transcript` of messages that are in memory."""

    messages: Sequence[Message] = ()

    @property
    def digests(self) -> Sequence[int]:
        return [hash((each.id, each.role, each.hidden, each.text)) for each in self.messages]

    def __len__(self) -> int:
        return len(self.messages)

    def read(self, positions: Iterable[int]) -> Iterator[Message]:
        return (self.messages[position] for position in positions)


def backwards(history: Transcript, length: int) -> Iterator[Message]:
    return history.read(range(length - 1, -1, -1))


def metadata_of(header: Mapping[str, Any]) -> dict[str, Any]:
    return object_at(header, "chat_metadata")


def object_at(holder: Mapping[str, Any], key: str) -> dict[str, Any]:
    found = holder.get(key)
    return found if isinstance(found, dict) else {}


def leniently(fields: Mapping[str, Any], shape: type[T]) -> T:
    """Another app's fields as `shape`, with the default for each that makes no sense."""
    sound = {}
    for key, value in fields.items():
        with suppress(msgspec.ValidationError):
            msgspec.convert({key: value}, shape, strict=False)
            sound[key] = value
    return msgspec.convert(sound, shape, strict=False)


def note_in(metadata: Mapping[str, Any]) -> AuthorsNote:
    return leniently(metadata, AuthorsNote)


def data_of(message: Message) -> dict[str, Any]:
    """The message's own variables, whether Nagori or another app stored them."""
    if message.state:
        return message.state.data
    match message.extra.get("variables"):
        case dict(data) | [dict(data)]:
            return data
    return {}


def starting_state(metadata: Mapping[str, Any]) -> State:
    timers = object_at(metadata, "timedWorldInfo")
    return State(object_at(metadata, "variables"), {}, timers if any(timers.values()) else {})


def state_after(history: Transcript, length: int, metadata: Mapping[str, Any]) -> State | None:
    """The state after the first `length` messages; `None` if the chat has never had any."""
    data: dict[str, Any] = {}
    heard: list[State] = []
    for message in _bearers_of_state(history, length):
        if (state := message.state) is None:
            data = data or data_of(message)
        elif state.is_partial:
            heard.insert(0, state)
        else:
            return reduce(
                State.then, heard, State(state.variables, data or state.data, state.timers)
            )
    start = msgspec.structs.replace(starting_state(metadata), data=data)
    return reduce(State.then, heard, start) if heard or start != State() else None


def _bearers_of_state(history: Transcript, length: int) -> Iterator[Message]:
    """Newest first. What a member of a scene only heard does not count towards `LOOK_BACK`."""
    left = LOOK_BACK
    for message in islice(backwards(history, length), SCENE_LOOK_BACK):
        yield message
        left -= message.role == "assistant" or not message.witnesses
        if not left:
            return


def tally(history: Transcript, length: int) -> Tally:
    """Count the first `length` messages. Each block of them is read once, until it changes."""
    if len(_tallies) > _MOST_TALLIES:
        _tallies.clear()
    visible = from_user = 0
    digests = history.digests
    for start in range(0, length, _BLOCK):
        stop = min(start + _BLOCK, length)
        key = hash(tuple(digests[start:stop]))
        if (block := _tallies.get(key)) is None:
            kinds = [(each.hidden, each.role) for each in history.read(range(start, stop))]
            block = _tallies[key] = Tally(
                sum(not hidden for hidden, _role in kinds),
                sum(role == "user" for _hidden, role in kinds),
            )
        visible += block.visible
        from_user += block.from_user
    return Tally(visible, from_user)
