"""Cues: while a character is shown as the pet or as a portrait, tells the model how to move it."""

from collections.abc import Mapping, Sequence

from nagori.domain.features import Feature, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece

MOST_CUES = 40
MOST_CUES_FOR_SMALL_MODELS = 10


class Cues(Feature):
    id = "cues"
    leaves_no_trace = True
    title = N_("Expressions")
    help = N_("While the pet or a portrait is shown, tells the character which faces it has.")

    def __init__(self) -> None:
        self._character = ""
        self._names: Sequence[str] = ()
        self.staged: dict[int, Mapping[str, Sequence[str]]] = {}
        """For each open chat page, the cues that its portraits answer to, by character."""

    def offer(self, character_id: str = "", names: Sequence[str] = ()) -> None:
        """The cues that the pet answers to from now on; none once it is put away."""
        self._character, self._names = character_id, names

    def is_offered(self, turn: Turn) -> bool:
        is_acted = bool(self._cues_for(turn)) and not turn.scope.project
        return is_acted and turn.settings.get(self.switch)

    def _is_pet(self, turn: Turn) -> bool:
        return turn.character.id == self._character and bool(self._names)

    def _cues_for(self, turn: Turn) -> Sequence[str]:
        pages = self.staged.values() if turn.scope.is_owners else ()
        staged = (name for page in pages for name in page.get(turn.character.id, ()))
        return [*dict.fromkeys([*(self._names if self._is_pet(turn) else ()), *staged])]

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if not self.is_offered(turn):
            return ()
        names = self._cues_for(turn)[: MOST_CUES_FOR_SMALL_MODELS if turn.compact else MOST_CUES]
        shown = "on the user's desktop as an animated figure"
        shown = shown if self._is_pet(turn) else "beside the chat as a portrait"
        text = (
            f"You appear {shown}. To show a feeling, put a cue "
            f"such as <|ACT:{names[0]}|> before the sentence that it belongs to. Use one or two in "
            f"a reply, and never mention them. The cues are: {', '.join(names)}."
        )
        return [Piece(text=text, origin=self.id, segment="above", order=70)]
