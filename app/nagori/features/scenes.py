"""Telling a member of a scene where it is, and with whom."""

from collections.abc import Callable, Sequence

from nagori.domain.features import Feature, Turn
from nagori.domain.i18n import N_
from nagori.domain.people import Character
from nagori.domain.pieces import Piece

RULES = (
    "This is a group scene. Each line by someone else begins with their name. You are {name}, and "
    "know only what was said while you were there."
)
NUDGE = "[Here now: {present}. Write the next reply as {name} alone, with no name in front.]"


class SceneBriefing(Feature):
    id = "scene"
    title = N_("Group scene")

    def __init__(self, character: Callable[[str], Character | None]) -> None:
        self._character = character

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        scene = self._character(turn.scene)
        if not (scene and scene.cast):
            return ()
        name, user = turn.character.name, turn.persona.name
        present = [user, *(it.name for it in map(self._character, scene.cast.hearing) if it)]
        setting = scene.card.scenario.replace("{{user}}", user)
        rules = f"{RULES.format(name=name)}\n{setting}".strip()
        nudge = NUDGE.format(present=", ".join(present), name=name)
        return [
            Piece(text=rules, origin=self.id, segment="above", order=50),
            Piece(text=nudge, origin=self.id, segment="below", order=50),
        ]
