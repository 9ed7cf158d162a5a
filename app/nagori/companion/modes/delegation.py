"""Handing a task to another sub-mode or model, which sees only its brief."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nagori.companion.jobs import explained
from nagori.companion.modes.errands import Errand, Unswept
from nagori.companion.modes.wording import given, handles, spec
from nagori.companion.prompting import Prompter
from nagori.companion.tool_calls import Toolbox
from nagori.domain.chat import Message, new_id, now
from nagori.domain.cleaning import Cleaned
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool, Turn
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.domain.modes import DELEGATE, STEERING, Duty, SubMode
from nagori.domain.tags import THOUGHT_TAGS, without_tags
from nagori.domain.tools import Ask
from nagori.prompt.story import Held

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

DEEPEST = 2
MOST_TASKS = 8
"""In one reply, counting those that delegates hand on."""
WITHHELD = ("todo", "schedules")
"""The to-do list is the chat's own, and only the user's words may lead to a schedule."""

_PROGRESS = spec("progress", "", message="", step="", total="")


@dataclass
class Delegator:
    companion: "Companion"

    def tools(self, turn: Turn) -> Sequence[Tool]:
        if turn.duty.depth >= DEEPEST or (turn.compact and not turn.duty.sub_mode):
            return ()
        targets = ", ".join(handles(self.companion.modes.offered_in(turn.mode)))
        about = (
            f"Hand a self-contained task to a helper in one of these sub-modes: {targets}. "
            "It sees only the task, has no tool that you lack, and reports back."
        )
        arguments = {"task": "All that it needs to know", "target": "The sub-mode"}
        if len(sources := self.companion.sources.all) > 1:
            arguments["source"] = f"Only for another model: {', '.join(it.name for it in sources)}"
        return [Tool(spec(DELEGATE, about, "task", **arguments), self._run, "task", ("delegate",))]

    async def _run(self, call: Call) -> str:
        companion, parent = self.companion, call.turn
        sender = companion.replies.live[parent.chat]
        uses = sender.message.tool_uses
        task, target = given(call, "task", is_required=True), given(call, "target")
        sub_mode = companion.modes.sub_mode_named(target) if target else parent.duty.sub_mode
        name = sub_mode.name if sub_mode else _("Helper")
        call.show(title=_("Delegate to “{name}”").format(name=name))
        if target and sub_mode and parent.mode not in sub_mode.modes:
            raise NagoriError("Choose one of the sub-modes that were listed.")
        if sum(use.tool == DELEGATE for use in uses) > MOST_TASKS:
            raise NagoriError(f"A reply may delegate at most {MOST_TASKS} tasks. Do it yourself.")
        source = await self._source(call, sub_mode, task)
        call.show(delegate=f"{name} · {source.model or source.name}")
        duty = Duty(sub_mode, meter=parent.duty.meter, delegate=name, depth=parent.duty.depth + 1)
        turn = _briefed(parent, task, duty)
        errand = Errand(
            sender.chat,
            sender.position,
            # With the sender's id, its changes to files are in the sender's checkpoint.
            Message(id=sender.message.id, role="assistant", speaker=name, at=now(), text=""),
            companion.events,
            turn=turn,
            sender=sender,
            under=len(uses) - 1,
            tell=lambda progress: call.show(result=progress),
        )
        try:
            await self._work(errand, turn, source, parent.duty)
        except Exception as error:
            duty.closed, duty.account = "blocked", str(explained(error))
        finally:
            # Whatever may have steered the delegate reaches its parent in the report.
            parent.pages, parent.screens = {**parent.pages, **turn.pages}, turn.screens
            parent.caution = turn.caution or parent.caution
            parent.has_read_web |= turn.has_read_web
        status, report = self._report(errand, duty)
        call.show(verdict=status)
        return f"Status: {status}{_lacks(sub_mode, parent.duty)}\n{report}"

    def _report(self, errand: Errand, duty: Duty) -> tuple[str, str]:
        hidden = (*self.companion.prompter.block_tags, *THOUGHT_TAGS)
        spoken = without_tags(errand.last_words or errand.message.text, hidden).strip()
        words = duty.account or spoken
        if duty.closed:
            return duty.closed, words
        if errand.message.ending == "stop" and errand.last_words:
            return "completed", words
        return "blocked", f"{_('It was cut off before it reported.')}\n{words}".strip()

    async def _source(self, call: Call, sub_mode: SubMode | None, task: str) -> Source:
        """The owner may keep a chat local, so a source that they did not choose for it asks."""
        companion, usual = self.companion, call.turn.duty.source
        assert usual
        chosen = companion.modes.source_for(sub_mode, usual)
        if (name := given(call, "source")) in ("", chosen.name):
            return chosen
        if not (source := companion.sources.named(name)):
            raise NagoriError(f"There is no source called {name}.")
        if source.name != usual.name:
            title = _("Send this task, and what it reads, to {source}?").format(source=name)
            await call.ask(Ask(kind="tool", title=title, detail=task))
        return source

    async def _work(self, errand: Errand, turn: Turn, source: Source, parent: Duty) -> None:
        companion, maker = self.companion, self.companion.replies.maker
        connection, source = await maker.connect(source, {turn.character.id})
        turn.duty.source, turn.context = source, source.context
        turn.compact = companion.prompter.is_compact(turn.scope, turn.duty, source)
        prompter = self._prompter(parent)
        tools = [
            tool
            for tool in await prompter.tools(turn)
            if tool.kit == STEERING or (tool.spec.name in parent.kits and tool.kit not in WITHHELD)
        ]
        tools.append(Tool(_PROGRESS, _progress, "message", is_listed=False, kit=STEERING))
        box = Toolbox(tools, turn, errand, companion.approvals, source)
        plan = await prompter.plan(errand.chat, turn, source, share=box.prompt_share)
        prompt = await prompter.finish(turn, plan)
        errand.sweep = Unswept(errand.chat, turn, errand.message, plan, source.context, ())
        await box.work(connection, box.equip(maker.request(prompt)), prompt)

    def _prompter(self, parent: Duty) -> Prompter:
        """With only the features that gave the parent tools: no memory, and no recall."""
        prompter, kits = self.companion.prompter, {*parent.kits.values(), "files"}
        features = [it for it in prompter.features if it.id in kits and it.id not in WITHHELD]
        return dataclasses.replace(prompter, features=features, venues={})


def _lacks(sub_mode: SubMode | None, parent: Duty) -> str:
    """Or a sender that may not write would hand the writing to one delegate after another."""
    lacked = [kit for kit in (sub_mode.kits if sub_mode else ()) if not parent.allows(kit)]
    return f" (like you, it had no tools for: {', '.join(lacked)})" * bool(lacked)


def _briefed(parent: Turn, task: str, duty: Duty) -> Turn:
    """It keeps the parent's chat, scope and cautions, so approvals and boundaries are the same."""
    brief = Message(id=new_id(), role="user", speaker=parent.character.name, at=now(), text=task)
    return dataclasses.replace(
        parent,
        history=Held([brief]),
        length=1,
        duty=duty,
        sheets=(),
        is_continuing=False,
        sifted=None,
        recollection=None,
        cleaned=Cleaned(),
    )


async def _progress(call: Call) -> str:
    count = "/".join(filter(None, (given(call, "step"), given(call, "total"))))
    call.show(title=f"{count} {given(call, 'message')}".strip()[:200])
    return "Shown."
