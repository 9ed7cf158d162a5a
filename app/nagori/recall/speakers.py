"""The speakers that a query talks of, by name or as "I" and "you"."""

import re
from collections.abc import Mapping
from functools import lru_cache

from nagori.recall.lexicon import stop_words
from nagori.recall.words import fold, is_unspaced, runs_of

_SPACED_LETTER = r"[^\W\u3000-\u9fff]"
_OPENS_CLAUSE = re.compile(r"(?:^|[,.!?、。]|\b(?:hi|hey|hello|thanks))\s*$")
_CLOSES_CLAUSE = re.compile(r"\s*(?:$|[,.!?、。~])")
_ASKING = re.compile(
    r"\b(?:(?:do|did|can|could|would|don't) you (?:still |happen to )?"
    r"(?:remember|recall|know|think|tell me|remind me|forget)|thank you|you know,)"
    r"|你(?:还|還)?(?:记得|記得|知道|觉得|覺得)|谢谢你|謝謝你"
)
_I = re.compile(
    r"\b(?:i|my|mine|myself|about me)\b|(?<![给跟和对告诉訴給對])我(?![们們])"
    r"|私|僕|俺|わたし|\b(?:내|나는|제가)"
)
_YOU = re.compile(
    r"\b(?:yours?|yourself|about you)\b|(?:^|(?<=[.!?,] ))you\b"
    r"|\b(?:do|did|are|were|have|had|will|would|what|when|that|how|long|many|\w+s) you\b"
    r"|\byou(?:'(?:ve|re|d)| (?:said|told|were|had|have|\w+ed))\b"
    r"|(?<![给跟和对告诉訴給對])[你您](?![们們])|あなた|君[はがの]|\b(?:너는|네가)"
)


def find_persons(folded: str) -> tuple[bool, bool]:
    """Whether the user talks of themselves, and of the character. Asking them is not that."""
    rest = _ASKING.sub(" ", folded)
    return bool(_I.search(rest)), bool(_YOU.search(rest))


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
