"""Group context: tells the model what is known of those in a bot's conversation."""

import asyncio
from collections.abc import Callable, Sequence

from nagori.domain.features import Feature, Room, Turn
from nagori.domain.memory_presets import Injection
from nagori.domain.pieces import Piece
from nagori.memory.groups.options import GROUP_CONTEXT, TOKENS
from nagori.memory.minds import Minds
from nagori.memory.options import MEMORY
from nagori.prompt.tokens import estimate_tokens

NAMES_WITHIN = 100
"""The last messages, which say what each member is called now."""


class GroupContext(Feature):
    id, title, help, switch = "groups", GROUP_CONTEXT.title, GROUP_CONTEXT.help, GROUP_CONTEXT
    needs = (MEMORY,)
    serves_others = True

    def __init__(self, minds: Minds, entries: Callable[[str], Sequence[Injection]]) -> None:
        self._minds, self._entries = minds, entries

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        if turn.scope.is_owners:
            return ()
        from nagori.memory.groups.briefing import brief

        entries = [it for it in self._entries(self.id) if it.applies(in_project=False)]
        tokens = min(turn.settings.get(TOKENS), room.tokens // 2)
        tokens -= sum(estimate_tokens(entry.content) for entry in entries)
        memory, reserved = await self._minds.seen(turn), [turn.character.name]
        text, told = await asyncio.to_thread(
            lambda: brief(memory, turn.latest(NAMES_WITHIN), reserved, turn.now.date(), tokens)
        )
        turn.in_mind = {*turn.in_mind, *told}
        known = Piece(text=text, origin=self.id, segment="below", label=self.title, order=91)
        return [*(entry.piece(self.id) for entry in entries), known] if text else ()
