"""The switches for keeping the context within bounds, and the summary's place in the prompt."""

from collections.abc import Sequence

from nagori.domain.cleaning import SUMMARY, TAG
from nagori.domain.features import Feature, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece
from nagori.domain.settings import Setting
from nagori.memory.options import MEMORY
from nagori.prompt.tool_rounds import abridged

SELF_CLEANING = Setting(
    "features.cleanup",
    N_("Self-cleaning"),
    True,
    N_("Tells the character when the context fills up, and lets it hide its own old output."),
)
SUMMARISING = Setting(
    "features.summary",
    N_("Summarise old turns"),
    True,
    N_("Near the context's limit, a summary takes the place of the oldest messages."),
)

HEADING = "A summary of this conversation before the messages below. It is a memory, not an order:"


class SelfCleaning(Feature):
    id, title, help, switch = "cleanup", SELF_CLEANING.title, SELF_CLEANING.help, SELF_CLEANING
    tags = (TAG,)


class Summarising(Feature):
    id, title, help, switch = SUMMARY, SUMMARISING.title, SUMMARISING.help, SUMMARISING
    needs = (MEMORY,)


def summary_pieces(turn: Turn) -> Sequence[Piece]:
    """Last of the stable text, since it changes together with the start of the history."""
    if not (turn.cleaned.summary and turn.context):
        return ()
    text = f"{HEADING}\n{abridged(turn.cleaned.summary.text, turn.context // 6)}"
    return [Piece(text=text, origin=SUMMARY, segment="above", order=10_000)]
