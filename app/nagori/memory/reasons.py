"""Saying why a message was recalled."""

from nagori.domain.chat import Recalled
from nagori.domain.i18n import N_, _

MOST_WORDS = 5

_CUES = {
    "meaning": N_("close in meaning"),
    "neighbour": N_("next to a match"),
    "loose": N_("only loosely related"),
    "speaker": N_("said by the person you asked about"),
    "date": N_("from the date you named"),
}


def reasons(line: Recalled) -> str:
    words = ", ".join(line.matched[:MOST_WORDS])
    matched = [_("matched {words}").format(words=words)] if words else []
    return " · ".join(matched + [_(_CUES[cue]) for cue in line.cues if cue in _CUES])
