"""The feature itself. The tools and python-pptx load with the first turn in work mode."""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from itertools import islice

from nagori.domain.chat import Message, Transcript
from nagori.domain.decks import Deck
from nagori.domain.features import Feature, Room, Tool, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece
from nagori.domain.settings import Setting
from nagori.prompt.story import backwards
from nagori.store.home import Home
from nagori.workspace.projects import Projects

LOOK_BACK = 500

THEME = Setting("slides.theme", N_("Theme"), "paper")
"""The one that the owner chose last, which new decks take."""


def _has_decks(turn: Turn) -> bool:
    return turn.scope.is_owners and turn.mode == "work" and turn.duty.allows(Slides.id)


def latest_reply(history: Transcript, length: int) -> Message | None:
    """The one that holds the deck. Only kept messages count, so a swipe takes a change back."""
    messages = islice(backwards(history, length), LOOK_BACK)
    return next((it for it in messages if it.deck and not it.hidden), None)


def _latest(turn: Turn) -> Deck | None:
    """This blocks."""
    reply = latest_reply(turn.history, turn.length + turn.is_continuing)
    return reply.deck if reply else None


class Slides(Feature):
    id, title = "slides", N_("Slide decks")
    help = N_("In work mode, lets the character outline and write PowerPoint decks.")

    def __init__(self, home: Home, projects: Projects) -> None:
        self._home, self._projects = home, projects

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        if not _has_decks(turn):
            return ()
        await asyncio.to_thread(import_module, f"{__package__}.drafting")
        from nagori.features.slides.drafting import Draft
        from nagori.slides.studio import Studio

        if self.id not in turn.shared:
            studio, deck = (
                Studio(self._home, turn.character.id),
                await asyncio.to_thread(_latest, turn),
            )
            turn.shared[self.id] = Draft(studio, self._projects, deck, turn.settings.get(THEME))
        draft: Draft = turn.shared[self.id]
        return draft.tools()

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        """The history holds no tool results, so the model would not know its own deck."""
        if not (_has_decks(turn) and (deck := await asyncio.to_thread(_latest, turn))):
            return ()

        def describe() -> str:
            from nagori.features.slides.wording import contents
            from nagori.prompt.tool_rounds import abridged
            from nagori.slides.studio import Studio

            return abridged(contents(Studio(self._home, turn.character.id), deck), room.tokens // 2)

        text = await asyncio.to_thread(describe)
        return [Piece(text=text, origin=self.id, segment="below", order=17)]
