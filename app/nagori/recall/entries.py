"""What the index keeps of one message: its terms, and a row of numbers to rank it by."""

import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nagori.domain.chat import Message
from nagori.domain.tags import MEMORY_TAGS, split_thoughts, without_tags
from nagori.recall.lexicon import everyday_stems, stem
from nagori.recall.masking import mask_secrets
from nagori.recall.meaning.spaces import ENGLISH, NOT_ENGLISH, space_of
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
        # How many different terms it has that are not everyday ones.
        ("topics", "u1"),
        ("traits", "u1"),
    ]
)

BY_USER, ASKS, TELLS_TIME, OF_SELF, OF_OTHER, NAMES, COUNTS, TELLS_PAST = (1 << n for n in range(8))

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
_SELF = frozenset(
    [
        "i",
        "i'm",
        "i've",
        "i'd",
        "i'll",
        "im",
        "ive",
        "my",
        "me",
        "mine",
        "we",
        "we're",
        "we've",
        "our",
        "我",
        "私",
        "僕",
        "俺",
        "나",
        "내",
        "저",
    ]
)
_OTHER = frozenset(
    ["you", "you're", "you've", "you'd", "your", "yours", "u", "ur", "你", "您", "妳", "君", "너"]
)
_NUMBERS = frozenset(
    [
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "twice",
        "second",
        "third",
        "两",
    ]
)
_PAST = frozenset(
    [
        "was",
        "were",
        "had",
        "did",
        "went",
        "got",
        "took",
        "made",
        "saw",
        "met",
        "came",
        "began",
        "won",
        "lost",
        "bought",
        "了",
        "过",
    ]
)
_NAME = re.compile(r'[a-z] [A-Z][a-z]++(?![!,?])|["“「《]\w')
_DIGIT = re.compile(r"\d")
_PAST_ENDING = re.compile(r"[a-z]{3}ed\b|[っしい]た")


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
        text = without_tags(split_thoughts(text)[1], MEMORY_TAGS).strip()
    return mask_secrets(text)


def entry_of(digest: int, message: Message) -> Entry:
    said = "" if message.hidden else said_in(message, LONGEST_TEXT)
    runs = runs_of(text := fold(said)[:LONGEST_TEXT])
    different = set(terms := terms_of(runs))
    words = runs if text.isascii() else [*runs, *terms]
    traits = (
        BY_USER * (message.role == "user")
        | ASKS * asks(text)
        | TELLS_TIME * (not _time_terms().isdisjoint(different))
        | OF_SELF * (not _SELF.isdisjoint(words))
        | OF_OTHER * (not _OTHER.isdisjoint(words))
        | NAMES * bool(_NAME.search(said))
        | COUNTS * bool(not _NUMBERS.isdisjoint(words) or _DIGIT.search(text))
        | TELLS_PAST * bool(not _PAST.isdisjoint(words) or _PAST_ENDING.search(text))
    )
    row = (
        digest,
        fingerprint_of(runs),
        key_of(message.speaker),
        int(message.at.timestamp()),
        message.at.toordinal(),
        0 if message.hidden else len(terms) + 1,
        min(255, len(different - everyday_stems())),
        traits,
    )
    return Entry(row, terms if space_of(runs) == ENGLISH else [*terms, NOT_ENGLISH])
