"""Variables as SillyTavern's logs hold them: the chat's in the header, each swipe's in a list."""

from itertools import zip_longest
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import Swipes
from nagori.domain.state import State
from nagori.prompt.story import data_of, metadata_of, starting_state


def with_own_states(line: Swipes, header: dict[str, Any]) -> Swipes:
    """Hand each swipe its entry in the list, which an imported line keeps on one of them."""
    listed = line.kept.extra.get("variables")
    if line.kept.state or not isinstance(listed, list) or len(line.messages) == 1:
        return line
    start, entries = starting_state(metadata_of(header)), dict(enumerate(listed))
    messages = (
        replace(message, state=replace(start, data=data))
        if (data := entries.get(at)) and isinstance(data, dict)
        else message
        for at, message in enumerate(line.messages)
    )
    return Swipes(tuple(messages), line.chosen)


def with_listed_variables(line: Swipes) -> Swipes:
    """The reverse of `with_own_states`."""
    if not any(message.state and message.state.data for message in line.messages):
        return line
    listed, imported = list(map(data_of, line.messages)), line.kept.extra.get("variables")
    if isinstance(imported, list) and all(
        (old or {}) == (new or {}) for old, new in zip_longest(imported, listed)
    ):
        return line
    messages = (
        replace(
            message,
            extra={key: value for key, value in message.extra.items() if key != "variables"}
            | ({"variables": listed} if message is line.kept else {}),
        )
        for message in line.messages
    )
    return Swipes(tuple(messages), line.chosen)


def with_current_values(header: dict[str, Any], state: State) -> dict[str, Any]:
    metadata = metadata_of(header)
    start = starting_state(metadata)
    changes = {"variables": state.variables} if state.variables != start.variables else {}
    changes |= {"timedWorldInfo": state.timers} if state.timers != start.timers else {}
    return header | {"chat_metadata": metadata | changes} if changes else header
