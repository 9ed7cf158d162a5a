"""What happens to a message once, as it arrives: permanent scripts, macros and its state."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.scripts import Placement
from nagori.domain.state import State
from nagori.prompt.macros import expand
from nagori.prompt.stage import Stage
from nagori.prompt.story import state_after
from nagori.prompt.workings import Workings, placement_of
from nagori.scripting import mvu


class Arrival(Struct, frozen=True):
    message: Message
    globals: Mapping[str, Any]
    """The global variables as it leaves them."""


class _Watched(dict[str, Any]):
    """Variables that note which are set, since one may be set to the value that it had."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        super().__init__(variables)
        self._before, self._set = set(variables), set[str]()

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._set.add(name)

    def noted_in(self, state: State | None, message: Message) -> State | None:
        """In a scene, the user's lines and the opening set variables for all who hear them."""
        if state is None or message.actor or not message.witnesses:
            return state and replace(state, variables=dict(state.variables))
        names = {*state.assigned, *self._set, *(self._before - self.keys())}
        assigned = {name: name in state.variables for name in sorted(names)}
        return replace(state, variables=dict(state.variables), assigned=assigned)


def typed(stage: Stage, message: Message) -> Arrival:
    workings = Workings(stage)
    workings.macros.variables = watched = _Watched(stage.state.variables)
    text = workings.in_chat(workings.scripted(message.text, Placement.USER, "stored"))
    state = watched.noted_in(workings.state(), message)
    return Arrival(replace(message, text=text, state=state), workings.globals())


def greeted(stage: Stage, message: Message) -> Arrival:
    """A greeting as the card writes it, with the values that the story starts from."""
    workings = Workings(stage)
    workings.macros.variables = watched = _Watched(stage.state.variables)
    text = workings.macros.expand(workings.scripted(message.text, Placement.REPLY, "stored"))
    workings.macros.data = _starting_data(stage, text)
    text = workings.render(text, message.speaker).strip()
    state = watched.noted_in(workings.state(), message)
    return Arrival(replace(message, text=text, state=state), workings.globals())


def replied(stage: Stage, message: Message, begun: Message) -> Arrival:
    """A reply that has grown from `begun`. `stage` holds the state that its prompt left."""
    workings = Workings(stage)
    text, reasoning = message.text[len(begun.text) :], message.reasoning[len(begun.reasoning) :]
    if (stage.preset.names_behavior > 0 or message.actor) and not begun.text:
        # A model that reads names in front of messages tends to write its own.
        text = text.removeprefix(f"{message.speaker}: ")
    text = begun.text + workings.scripted(text, Placement.REPLY, "stored")
    reasoning = begun.reasoning + workings.scripted(reasoning, Placement.REASONING, "stored")
    if "stat_data" in (data := workings.macros.data):
        # A continuation may finish a command, so all of them run again from the values before.
        earlier = _data_before(stage) if begun.text else data
        commands = text if "stat_data" in earlier else text[len(begun.text) :]
        workings.macros.data = _updated(stage, data | earlier, commands)
    kept = replace(message, text=text, reasoning=reasoning, state=workings.state())
    return Arrival(kept, workings.globals())


def edited(stage: Stage, message: Message, text: str) -> Message:
    """`message` with new words. `stage` stands just before it."""
    workings = Workings(stage)
    workings.macros.variables = watched = _Watched(stage.state.variables)
    text = workings.in_chat(workings.scripted(text, placement_of(message), "stored", edited=True))
    state = message.state or stage.state
    before = stage.state
    if changes := {
        name: value
        for name, value in workings.macros.variables.items()
        if before.variables.get(name) != value and stage.keeps_variables
    }:
        state = replace(state, variables=state.variables | changes)
        state = watched.noted_in(state, message) or state
    if message.role == "assistant":
        old, new = (_data_after(stage, each) for each in (message.text, text))
        state = state if old == new else replace(state, data=new)
    is_same = state == (message.state or stage.state)
    return replace(message, text=text, state=message.state if is_same else state)


def _updated(stage: Stage, data: dict[str, Any], reply: str) -> dict[str, Any]:
    """The message variables after a reply's MVU commands."""
    is_on = stage.keeps_variables and "stat_data" in data
    return mvu.updated(data, reply, stage.on_fault) if is_on else data


def with_state(stage: Stage, state: State | None, **facts: Any) -> Stage:
    scene = replace(stage.scene, state=state or State(), **facts)
    return dataclasses.replace(stage, scene=scene, has_state=state is not None)


def with_starting_data(stage: Stage) -> Stage:
    """Give an MVU card its starting values in a chat that began without them."""
    if "stat_data" in stage.state.data or not stage.keeps_variables:
        return stage
    opening = stage.history.read(range(min(1, stage.length)))
    data = _starting_data(stage, "".join(it.text for it in opening if it.role == "assistant"))
    return with_state(stage, replace(stage.state, data=stage.state.data | data)) if data else stage


def _data_before(stage: Stage) -> dict[str, Any]:
    """The MVU values from before the last message's commands."""
    if stage.length == 1:
        return {}
    state = state_after(stage.history, stage.length - 1, {})
    return with_starting_data(with_state(stage, state, length=stage.length - 1)).state.data


def _data_after(stage: Stage, text: str) -> dict[str, Any]:
    return _updated(stage, stage.state.data, text) if stage.length else _starting_data(stage, text)


def _starting_data(stage: Stage, greeting: str) -> dict[str, Any]:
    books = [book for _reach, book in sorted(stage.books, key=lambda it: it[0] != "character")]
    if not (stage.keeps_variables and mvu.uses_mvu(books, greeting)):
        return {}
    return mvu.initial_data(books, greeting, lambda it: expand(it, stage.scene), stage.on_fault)
