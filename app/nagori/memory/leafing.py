"""Opening the diary for a message that asks about the diary itself.

A search by words finds nothing for "What did I write in my diary yesterday?", as no entry says so.
"""

import re
from collections.abc import Sequence
from datetime import date

from nagori.domain.chat import Recalled
from nagori.domain.memory import Item
from nagori.memory.item_index import noon_of

MOST_PASSAGES = 4
LONGEST_QUESTION = 400

_DIARY = re.compile(
    r"\bmy (?:\w+ )?(?:diary|journal)\b|\b(?:diary|journal) entr(?:y|ies)\b|\bthe diary\b|日[记記]"
)
_THEIRS = re.compile(
    r"\byour (?:\w+ )?(?:diary|journal)\b|你(?:今天|昨天)?[写寫]?的日[记記]|(?:あなた|君)の日記"
)
_ABOUT_ME = re.compile(r"\bknow about me\b|了解我|知道我(?:些|哪些)|(?:私|僕|俺)のこと.{0,6}知って")
_ASKING = re.compile(
    r"(?:read|writ|wrote|say|said|see|look|know|diar|journal|entr)(?:e|y|n|ten|ies|s|ed|ing)?"
    r"|last|latest|recent(?:ly)?"
    r"|[日记記写寫读讀看書読了过過]+"
)


def leafed(
    question: str, passages: Sequence[Item], found: Sequence[Recalled], today: date
) -> list[Recalled]:
    """The passages of the days that it names, or else the latest, unless `found` has its topic."""
    from nagori.recall.dates import find_dates
    from nagori.recall.words import fold

    folded = fold(question[-LONGEST_QUESTION:])
    if _THEIRS.search(folded) or not (_DIARY.search(folded) or _ABOUT_ME.search(folded)):
        return []
    # "Today" counts as a date only in a text that looks back, which this one does.
    spans, _rest = find_dates(f"remember, {folded}", today)
    spans = spans or [(1, today.toordinal())]

    def is_meant(day: date) -> bool:
        return any(first <= day.toordinal() <= last for first, last in spans)

    if any(is_meant(line.at.date()) and _has_topic(line) for line in found):
        return []
    latest = sorted(
        (it for it in passages if is_meant(it.day)), key=lambda it: it.day, reverse=True
    )
    return [
        Recalled("", "", "", noon_of(it.day), it.text, cues=("date",), item=it.id, place=it.place)
        for it in latest[:MOST_PASSAGES]
    ]


def _has_topic(line: Recalled) -> bool:
    return not all(_ASKING.fullmatch(word.lower()) for word in line.matched)
