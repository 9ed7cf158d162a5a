"""Checking a proposed topic against the messages."""

from collections.abc import Sequence

from nagori.memory.facts.terms import terms_of, wordings
from nagori.memory.groups.lines import Line
from nagori.memory.groups.roster import Roster
from nagori.recall.lexicon import everyday_stems
from nagori.recall.masking import MASK

LONGEST_TOPIC = 80
MOST_SOURCES = 3


def rare_terms(text: str) -> frozenset[str]:
    return terms_of(text) - everyday_stems() - wordings().verbs


def sources_of(topic: str, lines: Sequence[Line], roster: Roster, voices: int) -> list[Line]:
    """The few lines that have all its words, if that many members took it up. Else none.

    One that names a member is refused, since it would be a way to plant a fact about them.
    """
    rare = rare_terms(topic)
    if len(topic) > LONGEST_TOPIC or MASK in topic or roster.named_in(topic):
        return []
    if len({line.member for line in lines if line.terms & rare}) < voices:
        return []
    missing, sources = set(rare), list[Line]()
    while missing and len(sources) < MOST_SOURCES:
        sources.append(max(lines, key=lambda line: len(line.terms & missing)))
        missing -= sources[-1].terms
    return [] if missing else sources
