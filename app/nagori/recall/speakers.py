"""The speakers that a query names."""

import re
from collections.abc import Mapping
from functools import lru_cache

from nagori.recall.lexicon import stop_words
from nagori.recall.words import fold, is_unspaced, runs_of

_SPACED_LETTER = r"[^\W\u3000-\u9fff]"
_OPENS_CLAUSE = re.compile(r"(?:^|[,.!?、。]|\b(?:hi|hey|hello|thanks))\s*$")
_CLOSES_CLAUSE = re.compile(r"\s*(?:$|[,.!?、。~])")


@lru_cache(maxsize=1024)
def _parts_of(speaker: str) -> tuple[str, ...]:
    """The words that someone may be called by: Ana or Lopez for Ana Lopez."""
    return tuple(run for run in runs_of(fold(speaker)) if len(run) > 1 and run not in stop_words())


def _pattern(name: str) -> str:
    if is_unspaced(name):
        return re.escape(name)
    return rf"(?<!{_SPACED_LETTER}){re.escape(name)}(?:'s)?(?!{_SPACED_LETTER})"


def _is_address(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 12, 0) : found.start()]
    return bool(_OPENS_CLAUSE.search(before) and _CLOSES_CLAUSE.match(found.string, found.end()))


def find_speakers(folded: str, speakers: Mapping[int, str]) -> tuple[list[int], str]:
    """The keys of those whom a folded text talks of, and the text without speakers' names.

    One who is only addressed ("Thanks, Mira!") is not talked of.
    """
    names = {name for speaker in speakers.values() for name in _parts_of(speaker) if name in folded}
    talked_of = set()
    for name in sorted(names, key=lambda name: (-len(name), name)):
        if not all(map(_is_address, re.finditer(_pattern(name), folded))):
            talked_of.add(name)
        folded = re.sub(_pattern(name), " ", folded)
    return [key for key in speakers if talked_of.intersection(_parts_of(speakers[key]))], folded
