"""Steps two to four of a turn: collect the pieces, rebuild the prompt, and record it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import msgspec

from nagori.companion.attachments import Attachments
from nagori.companion.characters import Characters
from nagori.companion.events import Events
from nagori.companion.jobs import explained
from nagori.companion.library import Library
from nagori.companion.options import PRESET, REPLY_TOKENS
from nagori.companion.personas import Personas
from nagori.companion.preferences import Preferences
from nagori.companion.presets import COMPACT, preset_for
from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature, Room, Turn
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.domain.pieces import Piece
from nagori.prompt.layout import Plan, Prompt, finish_prompt, plan_prompt
from nagori.prompt.macros import MacroScene
from nagori.prompt.tokens import estimate_tokens
from nagori.store.chat import Chat


@dataclass
class Prompter:
    features: list[Feature]
    preferences: Preferences
    characters: Characters
    personas: Personas
    library: Library
    attachments: Attachments
    events: Events

    @property
    def enabled(self) -> list[Feature]:
        return [feature for feature in self.features if self.preferences.get(feature.switch)]

    @property
    def tags(self) -> list[str]:
        """Of every feature: switching one off must not uncover its tags in old replies."""
        return [tag for feature in self.features for tag in feature.tags]

    async def turn(self, chat: Chat, length: int, source: Source) -> Turn:
        return Turn(
            chat=chat.id,
            scope=chat.info.scope,
            character=self.characters[chat.character],
            persona=self.personas.current,
            history=chat.transcript(),
            length=length,
            now=now(),
            compact=preset_for(self.preferences.get(PRESET), source).id == COMPACT,
            settings=self.preferences,
            last_seen=await self._last_seen(chat, length),
        )

    async def _last_seen(self, chat: Chat, length: int) -> datetime | None:
        earlier = [chat[position] for position in range(max(0, length - 6), length - 1)]
        times = [message.at for message in earlier if message.role == "user"]
        for other in (await self.library.shelf(chat.character)).summaries.values():
            if other.id != chat.id and other.scope == chat.info.scope and other.last_heard:
                times.append(other.last_heard)
        return max(times, default=None)

    async def plan(self, turn: Turn, source: Source, context: int, prefill: str = "") -> Plan:
        pieces: list[Piece] = []
        for feature in self.enabled:
            pieces += await self._collect(feature, partial(feature.pieces, turn))
        return await asyncio.to_thread(
            plan_prompt,
            preset=preset_for(self.preferences.get(PRESET), source),
            scene=_scene(turn, source),
            history=turn.history,
            length=turn.length,
            pieces=pieces,
            context=context - estimate_tokens(prefill),
            reply_tokens=self.preferences.get(REPLY_TOKENS),
            attached=partial(self.attachments.content, turn.character.id),
        )

    async def finish(self, turn: Turn, plan: Plan) -> Prompt:
        notes: list[Piece] = []
        for feature in self.enabled:
            used = sum(estimate_tokens(note.text) + 8 for note in notes)
            room = Room(plan.note_tokens - used - 8, plan.first_visible)
            notes += await self._collect(feature, partial(feature.notes, turn, room))
        return finish_prompt(plan, notes, compact=turn.compact)

    async def preview(self, chat: Chat, source: Source) -> Prompt:
        """The next prompt without this turn's notes, to show how full the context is."""
        turn = await self.turn(chat, len(chat), source)
        plan = await self.plan(turn, source, source.context)
        return finish_prompt(plan, (), compact=turn.compact)

    async def _collect(
        self, feature: Feature, hook: Callable[[], Awaitable[Sequence[Piece]]]
    ) -> Sequence[Piece]:
        try:
            # Checked here, where a wrong value can still be blamed on its feature.
            return msgspec.convert(msgspec.to_builtins(await hook()), list[Piece])
        except Exception as error:
            self.events.fault(feature_fault(feature, error))
            return ()


def feature_fault(feature: Feature, error: Exception) -> NagoriError:
    message = _("The feature “{feature}” failed: {cause}")
    return NagoriError(message.format(feature=_(feature.title), cause=explained(error)))


def _scene(turn: Turn, source: Source) -> MacroScene:
    last_message = "".join(message.text for message in turn.latest(1))
    idle = turn.now - turn.last_seen if turn.last_seen else None
    card = turn.character.card
    return MacroScene(card, turn.persona, turn.now, source.model, turn.chat, last_message, idle)
