"""The tools by which the model changes sub-mode, ends a step, or ends its task."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nagori.companion.modes import wording
from nagori.companion.modes.proofs import checked
from nagori.companion.modes.wording import given, handles, is_blocked, spec
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool, Turn
from nagori.domain.i18n import _
from nagori.domain.modes import COMPLETE_STEP, KITS, STEERING, Close, SubMode
from nagori.domain.pieces import Piece
from nagori.domain.tools import Ask, DeclinedError, DeniedError
from nagori.memory.excerpt import excerpt
from nagori.store.chat import Chat
from nagori.workspace.evidence import NoEvidenceError

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

_STATUS = ["completed", "blocked"]
_COMPLETE = spec(
    COMPLETE_STEP,
    "End this step of the flow. The evidence is checked.",
    "evidence",
    evidence="What shows that the step is done",
)
_FINISH = spec(
    "finish_task",
    "Say that the whole task is completed, or that you are blocked and need the user.",
    "status",
    status=_STATUS,
    summary="One sentence",
)
_REPORT = spec(
    "report_back", "End your task.", "status", "summary", status=_STATUS, summary="The whole report"
)
_NEED_HELP = spec("needHelp", "", summary="")


@dataclass
class Steerer:
    companion: "Companion"

    def pieces(self, turn: Turn) -> list[Piece]:
        duty, texts = turn.duty, []
        if duty.delegate:
            texts.append(wording.DELEGATE)
        elif turn.mode == "work":
            texts.append(wording.AT_WORK)
        if sub_mode := duty.sub_mode:
            texts.append(f"{wording.SUB_MODE.format(name=sub_mode.name)}\n{sub_mode.instructions}")
        if flow := duty.flow:
            names = (self.companion.modes.sub_mode(it.sub_mode).name for it in flow.steps)
            proof = wording.PROOFS[flow.steps[duty.step].proof]
            place = {"number": duty.step + 1, "flow": flow.name, "steps": " > ".join(names)}
            texts.append(wording.STEP.format(proof=proof, **place))
        texts += [wording.UNTIL_DONE] * duty.until_done
        text = "\n\n".join(each.strip() for each in texts)
        piece = Piece(text=text, origin=STEERING, segment="above", label=_("Modes"), order=58)
        return [piece] * bool(text)

    def tools(self, turn: Turn) -> list[Tool]:
        duty = turn.duty
        help_wanted = Tool(_NEED_HELP, _need_help, "summary", is_listed=False)
        if duty.delegate:
            return [Tool(_REPORT, _finish, "summary", ("report",)), help_wanted]
        tools = []
        if duty.flow:
            tools.append(Tool(_COMPLETE, self._complete, "evidence", ("completionVerify",)))
        elif duty.sub_mode:
            others = [
                it for it in self.companion.modes.offered_in(turn.mode) if it != duty.sub_mode
            ]
            about = "Move to another sub-mode, when the work calls for it: "
            about += ", ".join(handles(others))
            switch = spec("switch_sub_mode", about, "sub_mode", sub_mode="Its name", reason="Why")
            tools += [Tool(switch, self._switch, "sub_mode", ("subModeSwitch",))] * bool(others)
        if duty.until_done or duty.flow:
            tools += [Tool(_FINISH, _finish, "summary", ("stopContinue", "report")), help_wanted]
        return tools

    def _chat(self, turn: Turn) -> Chat:
        return self.companion.replies.live[turn.chat].chat

    async def _switch(self, call: Call) -> str:
        modes, turn, present = self.companion.modes, call.turn, call.turn.duty.sub_mode
        assert present
        wanted = modes.sub_mode_named(given(call, "sub_mode", is_required=True))
        call.show(title=_("Switch to “{name}”").format(name=wanted.name))
        if turn.mode not in wanted.modes or wanted.id == present.id:
            raise NagoriError("Choose another of the sub-modes that were listed.")
        if gains := self._gains(present, wanted):
            title = _("Switch to “{name}”, which can do more?").format(name=wanted.name)
            reason = excerpt(given(call, "reason"), (), 300)
            await call.ask(Ask(kind="tool", title=title, detail=f"{gains}\n\n{reason}".strip()))
        await modes.shift(self._chat(turn), wanted.id, reply=call.reply)
        return _close(call, "shifted", f"Your next reply is in the sub-mode {wanted.name}.")

    def _gains(self, present: SubMode, wanted: SubMode) -> str:
        kits = (kit for kit in wanted.kits if kit not in present.kits)
        gains = [f"+ {_(KITS.get(kit, kit))}" for kit in kits]
        usual, modes = self.companion.sources.for_replies, self.companion.modes
        old, new = (modes.source_for(it, usual) for it in (present, wanted))
        sends = _("+ Send this chat to {source} ({model})").format(source=new.name, model=new.model)
        return "\n".join(gains + [sends] * (new != old))

    async def _complete(self, call: Call) -> str:
        companion, turn, duty = self.companion, call.turn, call.turn.duty
        assert duty.flow
        assert duty.sub_mode
        step, name = duty.flow.steps[duty.step], duty.sub_mode.name
        call.show(title=_("End the step “{name}”").format(name=name))
        cited = given(call, "evidence", is_required=True)
        reply = companion.replies.live[turn.chat].message
        try:
            found = await asyncio.to_thread(
                checked, step.proof, cited, turn, reply, companion.projects
            )
        except NoEvidenceError as error:
            raise NagoriError(
                f"The step is not done: {error}. {wording.PROOFS[step.proof]}"
            ) from None
        stated = _("Stated, not checked: {evidence}")
        shown = (_("Checked: {evidence}") if found else stated).format(evidence=found or cited)
        if step.needs_approval:
            await self._approval(call, shown)
        await companion.modes.go_to_step(self._chat(turn), duty.step + 1, call.reply)
        call.show(title=f"{name} · {excerpt(shown, (), 160)}")
        is_last = duty.step + 1 == len(duty.flow.steps)
        return _close(call, "completed" if is_last else "shifted", "The step is done.")

    async def _approval(self, call: Call, evidence: str) -> None:
        duty = call.turn.duty
        assert duty.flow
        steps = duty.flow.steps[duty.step : duty.step + 2]
        name, *later = (self.companion.modes.sub_mode(it.sub_mode).name for it in steps)
        title = _("Accept “{name}” and finish the flow?").format(name=name)
        if later:
            title = _("Accept “{name}” and go on to “{next}”?").format(name=name, next=later[0])
        try:
            await call.ask(Ask(kind="tool", title=title, detail=evidence))
        except DeniedError as error:
            # With nothing to act on, the model could only ask again.
            if not (isinstance(error, DeclinedError) and error.words):
                duty.closed, duty.account = "blocked", str(error)
            raise


def _close(call: Call, how: Close, told: str) -> str:
    call.turn.duty.closed = how
    return f"{told} {wording.CLOSED}"


async def _finish(call: Call) -> str:
    if is_blocked(call):
        return await _need_help(call)
    duty = call.turn.duty
    call.show(title=_("Report that it is done"))
    if duty.flow:
        raise NagoriError("The flow is not finished. Call complete_step, with evidence.")
    duty.account = given(call, "summary")
    return _close(call, "completed", "Noted.")


async def _need_help(call: Call) -> str:
    call.show(title=_("Report that it is blocked"))
    call.turn.duty.account = given(call, "summary")
    return _close(call, "blocked", "Noted.")
