"""Putting a chat in a mode, a sub-mode or a flow, and what follows from that for a reply."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.events import ChatChanged
from nagori.companion.modes.catalogue import Catalogue
from nagori.companion.modes.delegation import Delegator
from nagori.companion.modes.loops import Loops
from nagori.companion.modes.standing import kept_shifts, mode_of
from nagori.companion.modes.steering import Steerer
from nagori.companion.modes.wording import handles
from nagori.domain.chat import Mode, now
from nagori.domain.cleaning import USER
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
        self.sub_modes = Catalogue(home, "sub_modes", SubMode, *parts)
        self.flows = Catalogue(home, "flows", Flow, *parts)
        self.steerer, self.delegator = Steerer(companion), Delegator(companion)
        self.loops = Loops(companion)

    async def load(self) -> None:
        await self.sub_modes.load()
        await self.flows.load()

    def offered_in(self, mode: Mode) -> list[SubMode]:
        return [it for it in self.sub_modes.all if mode in it.modes]

    def flows_for(self, chat: Chat) -> list[Flow]:
        ids = {it.id for it in self.offered_in(mode_of(chat))}
        usable = (it for it in self.flows.all if it.steps and _has_means(chat, it))
        return [it for it in usable if all(step.sub_mode in ids for step in it.steps)]

    def is_in_flow(self, chat: Chat) -> bool:
        flow, shifts = chat.info.course.flow, kept_shifts(chat)
        return bool(flow and shifts and shifts[-1].step < len(flow.steps))

    def sub_mode(self, sub_mode_id: str) -> SubMode:
        """One that is gone has no tools, since nobody can say which it had."""
        return self.sub_modes.get(sub_mode_id) or SubMode(id=sub_mode_id, name=_("Deleted"))

    def sub_mode_named(self, name: str) -> SubMode:
        if found := self.sub_modes.named(name):
            return found
        message = _("There is no sub-mode called {name}. There are: {names}.")
        names = ", ".join(handles(self.sub_modes.all))
        raise NagoriError(message.format(name=name, names=names))

    def flow_named(self, name: str) -> Flow:
        if (flow := self.flows.named(name)) and flow.steps:
            return flow
        message = _("There is no flow called {name}. There are: {names}.")
        names = ", ".join(it.name for it in self.flows.all)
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
        await self._turn_to(chat, mode, Course(shifts=shifts, until_done=until_done))

    async def begin_flow(self, chat: Chat, name: str) -> None:
        await self.load()
        flow = self.flow_named(name)
        if not _has_means(chat, flow):
            raise NagoriError(_("The flow “{name}” needs a project.").format(name=flow.name))
        first, *_rest = (self.sub_mode_named(step.sub_mode) for step in flow.steps)
        course = replace(chat.info.course, flow=flow, shifts=(Shift(at=now(), sub_mode=first.id),))
        await self._turn_to(chat, _suited(chat, None, first), course)

    async def _turn_to(self, chat: Chat, mode: Mode, course: Course) -> None:
        # A reply under way would keep the tools that it began with.
        await self._companion.replies.stop(chat.id)
        await self._describe(chat, mode=mode, course=course)
        self.loops.dismiss(chat.id)

    async def set_until_done(self, chat: Chat, on: bool) -> None:
        mode = "work" if on and mode_of(chat) == "chat" else chat.info.mode
        await self._describe(chat, mode=mode, course=replace(chat.info.course, until_done=on))
        self.loops.dismiss(chat.id)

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
            self.loops.dismiss(chat.id)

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
        if length and making not in ("", USER):
            is_new = chat.position(making) is None
            duty.is_unprompted = is_new and chat[length - 1].role == "assistant"
        if run := self.loops.running(chat.id, making):
            duty.meter, duty.caution, duty.has_read_web = run.meter, run.caution, run.has_read_web
        for shift in kept_shifts(chat, length, making)[-1:]:
            duty.sub_mode = self.sub_mode(shift.sub_mode)
            duty.step, duty.since = shift.step, shift.at
            duty.flow = course.flow if course.flow and shift.step < len(course.flow.steps) else None
        return duty

    async def follow_source(self, old_name: str, new_name: str) -> None:
        await self.load()
        for sub_mode in self.sub_modes.all:
            if sub_mode.source == old_name:
                await self.sub_modes.save(replace(sub_mode, source=new_name))

    def source_for(self, sub_mode: SubMode | None, usual: Source) -> Source:
        """Another source never stands in for a missing one, which may have been kept local."""
        if sub_mode is None:
            return usual
        source = self._companion.sources.named(sub_mode.source) if sub_mode.source else usual
        if source is None:
            message = _("The sub-mode “{name}” uses the source {source}, which no longer exists.")
            raise NagoriError(message.format(name=sub_mode.name, source=sub_mode.source))
        return replace(source, model=sub_mode.model or source.model)


def _has_means(chat: Chat, flow: Flow) -> bool:
    return bool(chat.info.scope.project) or all(
        step.proof not in ("file", "command") for step in flow.steps
    )


def _suited(chat: Chat, wanted: Mode | None, sub_mode: SubMode) -> Mode:
    usual: Mode = "code" if chat.info.scope.project else "work"
    for mode in (wanted,) if wanted else (mode_of(chat), usual, *sub_mode.modes):
        if mode in sub_mode.modes:
            return mode
    raise NagoriError(
        _("The sub-mode “{name}” is not part of that mode.").format(name=sub_mode.name)
    )
