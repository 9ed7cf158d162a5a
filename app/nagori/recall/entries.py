"""What the index keeps of one message: its terms, and a row of numbers to rank it by."""

import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nagori.domain.chat import Message
from nagori.domain.tags import MEMORY_TAGS, without_tags
from nagori.recall.lexicon import stem
from nagori.recall.masking import mask_secrets
from nagori.recall.words import LONGEST_TEXT, fingerprint_of, fold, key_of, runs_of, terms_of

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Rows = NDArray[np.void]

ROW = np.dtype(
    [
        ("digest", "<i8"),
        ("fingerprint", "<i8"),
        ("speaker", "<i8"),
        ("time", "<i8"),
        ("day", "<i4"),
        # One more than the number of terms, so that zero can mean "never returned".
        ("length", "<u2"),
        ("traits", "<u2"),
    ]
)

BY_USER, ASKS, TELLS_TIME = 1, 2, 4

_QUESTION_END = re.compile(r"(?:\?|[吗嗎]|[でま]すか)\W*$")
_UNMARKED_QUESTION = re.compile(
    r"(?:what|who|when|where|why|how|which|(?:do|did|are|can|have) (?:you|i|we))\b[^.!]{0,200}"
    r"|[^。!]{0,40}(?:什[么麼]|哪|[谁誰]|多少)[^。!,]{0,10}"
)
_TIME_PHRASES = (
    "yesterday tomorrow tonight today ago last next recently week weekend month year "
    "monday tuesday wednesday thursday friday saturday sunday "
    "昨 周 週 月 年 曜 今天 明天 前天 今日 明日 星期"
)


class Entry(NamedTuple):
    row: tuple[int, ...]
    """The fields of `ROW`."""
    terms: list[str]


@cache
def _time_terms() -> frozenset[str]:
    return frozenset(map(stem, _TIME_PHRASES.split()))


def asks(folded: str) -> bool:
    """Whether a text ends in a question, or is one that was typed without the mark."""
    return bool(_QUESTION_END.search(folded[-16:]) or _UNMARKED_QUESTION.fullmatch(folded))


def said_in(message: Message, longest: int | None = None) -> str:
    """What can be recalled of a message: no bookkeeping, and no secrets."""
    text = message.text[:longest]
    if message.role == "assistant" and "<" in text:
        text = without_tags(text, MEMORY_TAGS).strip()
    return mask_secrets(text)


def entry_of(digest: int, message: Message) -> Entry:
    text = "" if message.hidden else fold(said_in(message, LONGEST_TEXT))[:LONGEST_TEXT]
    runs = runs_of(text)
    terms = terms_of(runs)
    traits = (
        BY_USER * (message.role == "user")
        | ASKS * asks(text)
        | TELLS_TIME * (not _time_terms().isdisjoint(terms))
    )
    row = (
        digest,
        fingerprint_of(runs),
        key_of(message.speaker),
        int(message.at.timestamp()),
        message.at.toordinal(),
        0 if message.hidden else len(terms) + 1,
        traits,
    )
    return Entry(row, terms)
