"""Putting a chat in a mode, a sub-mode or a flow, and what follows from that for a reply."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.documents import Documents
from nagori.companion.events import ChatChanged
from nagori.companion.modes.catalogue import Catalogue
from nagori.companion.modes.standing import kept_shifts, mode_of
from nagori.domain.chat import Mode, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.domain.modes import Course, Duty, Flow, Shift, SubMode
from nagori.store.chat import Chat

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

MOST_SHIFTS = 64
"""A chat's header is written again with each."""


class Modes:
    def __init__(self, companion: "Companion") -> None:
        self._companion = companion
        home, events = companion.home, companion.events
        parts = (lambda: companion.staging.language, events)
        self.sub_modes = Catalogue(Documents(home, "sub_modes", events), SubMode, *parts)
        self.flows = Catalogue(Documents(home, "flows", events), Flow, *parts)

    async def load(self) -> None:
        await self.sub_modes.load()
        await self.flows.load()

    def offered_in(self, mode: Mode) -> list[SubMode]:
        return [it for it in self.sub_modes.all if mode in it.modes]

    def flows_in(self, mode: Mode) -> list[Flow]:
        ids = {it.id for it in self.offered_in(mode)}
        usable = (it for it in self.flows.all if it.steps)
        return [it for it in usable if all(step.sub_mode in ids for step in it.steps)]

    def sub_mode(self, sub_mode_id: str) -> SubMode:
        """One that is gone has no tools, since nobody can say which it had."""
        return self.sub_modes.get(sub_mode_id) or SubMode(id=sub_mode_id, name=_("Deleted"))

    def sub_mode_named(self, name: str) -> SubMode:
        if found := self.sub_modes.named(name):
            return found
        message = _("There is no sub-mode called {name}. There are: {names}.")
        names = ", ".join(it.id if it.id.isalpha() else it.name for it in self.sub_modes.all)
        raise NagoriError(message.format(name=name, names=names))

    async def choose(self, chat: Chat, mode: Mode | None = None, sub_mode: str = "") -> None:
        """The owner's choice, which ends any flow. Without a mode, one that suits is taken."""
        await self.load()
        shifts: tuple[Shift, ...] = ()
        if sub_mode:
            chosen = self.sub_mode_named(sub_mode)
            mode, shifts = _suited(chat, mode, chosen), (Shift(at=now(), sub_mode=chosen.id),)
        mode = mode or mode_of(chat)
        until_done = chat.info.course.until_done and mode != "chat"
        await self._describe(chat, mode=mode, course=Course(shifts=shifts, until_done=until_done))

    async def begin_flow(self, chat: Chat, name: str) -> None:
        await self.load()
        if not (flow := self.flows.named(name)) or not flow.steps:
            message = _("There is no flow called {name}. There are: {names}.")
            names = ", ".join(it.name for it in self.flows.all)
            raise NagoriError(message.format(name=name, names=names))
        first, *_rest = (self.sub_mode_named(step.sub_mode) for step in flow.steps)
        course = replace(chat.info.course, flow=flow, shifts=(Shift(at=now(), sub_mode=first.id),))
        await self._describe(chat, mode=_suited(chat, None, first), course=course)

    async def set_until_done(self, chat: Chat, on: bool) -> None:
        mode = "work" if on and mode_of(chat) == "chat" else chat.info.mode
        await self._describe(chat, mode=mode, course=replace(chat.info.course, until_done=on))

    async def shift(self, chat: Chat, sub_mode: str, *, step: int = 0, reply: str = "") -> None:
        made = Shift(reply=reply, at=now(), sub_mode=sub_mode, step=step)
        first, *later = (*chat.info.course.shifts, made)
        shifts = (first, *later[-MOST_SHIFTS:])
        await self._describe(chat, course=replace(chat.info.course, shifts=shifts))

    async def go_to_step(self, chat: Chat, step: int, reply: str = "") -> None:
        """Past the last step, the flow is finished and the chat stays in that step's sub-mode."""
        if flow := chat.info.course.flow:
            sub_mode = flow.steps[min(step, len(flow.steps) - 1)].sub_mode
            await self.shift(chat, sub_mode, step=step, reply=reply)

    async def _describe(self, chat: Chat, **changes: object) -> None:
        if not chat.info.scope.is_owners:
            raise NagoriError(_("This chat is with someone else, so it can only be read."))
        await chat.describe(**changes)
        (await self._companion.library.shelf(chat.character)).note(chat)
        self._companion.events.emit(ChatChanged(chat.character, chat.id))

    def duty(self, chat: Chat, length: int | None = None, making: str = "") -> Duty:
        """Of a reply after `length` messages. `load` comes first."""
        course = chat.info.course
        duty = Duty(until_done=course.until_done)
        for shift in kept_shifts(chat, length, making)[-1:]:
            duty.sub_mode = self.sub_mode(shift.sub_mode)
            duty.step, duty.since = shift.step, shift.at
            duty.flow = course.flow if course.flow and shift.step < len(course.flow.steps) else None
        return duty

    def source_for(self, sub_mode: SubMode | None, usual: Source) -> Source:
        """Another source never stands in for a missing one, which may have been kept local."""
        if sub_mode is None:
            return usual
        source = self._companion.sources.named(sub_mode.source) if sub_mode.source else usual
        if source is None:
            message = _("The sub-mode “{name}” uses the source {source}, which no longer exists.")
            raise NagoriError(message.format(name=sub_mode.name, source=sub_mode.source))
        return replace(source, model=sub_mode.model or source.model)


def _suited(chat: Chat, wanted: Mode | None, sub_mode: SubMode) -> Mode:
    usual: Mode = "code" if chat.info.scope.project else "work"
    for mode in (wanted,) if wanted else (mode_of(chat), usual, *sub_mode.modes):
        if mode in sub_mode.modes:
            return mode
    raise NagoriError(
        _("The sub-mode “{name}” is not part of that mode.").format(name=sub_mode.name)
    )
