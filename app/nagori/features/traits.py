"""Traits: tells the model how the user likes things done, and how to report what it notices."""

from collections.abc import Callable, Sequence

from nagori.domain.features import Feature, Turn
from nagori.domain.memory import Item
from nagori.domain.memory_presets import Injection
from nagori.domain.pieces import Piece, Segment
from nagori.memory import places
from nagori.memory.minds import Minds
from nagori.memory.options import MEMORY, TRAITS
from nagori.memory.sharing import share_out
from nagori.memory.traits import AVOID, TAG, last_seen, standing_of, unopposed
from nagori.prompt.tokens import estimate_tokens

MOST_TOKENS = 1000
MOST_TENTATIVE = 6


class Traits(Feature):
    id, title, help, switch = "traits", TRAITS.title, TRAITS.help, TRAITS
    needs = (MEMORY,)
    tags = (TAG,)
    leaves_no_trace = True

    def __init__(self, minds: Minds, entries: Callable[[str], Sequence[Injection]]) -> None:
        self._minds, self._entries = minds, entries

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if not turn.context:
            return ()
        traits, today = (await self._minds.seen(turn)).at(places.TRAITS), turn.now.date()
        by_standing: dict[str, list[Item]] = {"avoid": [], "confirmed": [], "tentative": []}
        for trait in sorted(unopposed(traits), key=last_seen, reverse=True):
            by_standing.get(standing_of(trait, today), []).append(trait)
        del by_standing["tentative"][MOST_TENTATIVE:]
        room = min(MOST_TOKENS, turn.context // 16)
        avoided, confirmed, tentative = share_out(list(by_standing.values()), room, _cost)
        name, in_project = turn.persona.name, bool(turn.scope.project)
        offers = () if turn.compact or turn.is_fleeting else self._entries(self.id)
        # The settled ones seldom change, so they go where the prompt is cached.
        return [
            *self._listed(f"How {name} likes things done:", [*avoided, *confirmed], "above"),
            *self._listed(f"Perhaps true of {name}, but not confirmed:", tentative, "below"),
            *(it.piece("memory") for it in offers if it.applies(in_project=in_project)),
        ]

    def _listed(self, heading: str, traits: Sequence[Item], segment: Segment) -> list[Piece]:
        text = "\n".join([heading, *sorted(map(_line, traits))])
        piece = Piece(text=text, origin="memory", segment=segment, label=self.title, order=86)
        return [piece] if traits else []


def _line(trait: Item) -> str:
    when = f" (when: {trait.title})" if trait.title else ""
    return f"- {'Avoid: ' * (trait.subtype == AVOID)}{trait.text}{when}"


def _cost(trait: Item) -> int:
    return estimate_tokens(_line(trait)) + 1
