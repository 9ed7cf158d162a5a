"""What kind of thing a message says, as eight bits that ranking reads."""

import re
from collections.abc import Sequence, Set
from functools import cache

from nagori.recall.lexicon import stem

BY_USER, ASKS, TELLS_TIME, OF_SELF, OF_OTHER, NAMES, COUNTS, TELLS_PAST = (1 << n for n in range(8))

_WORDS = {
    OF_SELF: "i i'm i've i'd i'll im ive my me mine we we're we've our 我 私 僕 俺 나 내 저",
    OF_OTHER: "you you're you've you'd your yours u ur 你 您 妳 君 너",
    COUNTS: "two three four five six seven eight nine ten twice second third 两",
    TELLS_PAST: "was were had did went got took made saw met came began won lost bought 了 过",
}
_TIME_WORDS = (
    "yesterday tomorrow tonight today ago last next recently week weekend month year "
    "monday tuesday wednesday thursday friday saturday sunday "
    "昨 周 週 月 年 曜 今天 明天 前天 今日 明日 星期"
)
_BY_WORD = {word: trait for trait, words in _WORDS.items() for word in words.split()}

_QUESTION_END = re.compile(r"(?:\?|[吗嗎]|[でま]すか|っけ)\W*$")
_UNMARKED_QUESTION = re.compile(
    r"(?:what|who|when|where|why|how|which|(?:do|did|are|can|have) (?:you|i|we))\b[^.!]{0,200}"
    r"|[^。!]{0,40}(?:什[么麼]|哪|[谁誰]|多少)[^。!,]{0,10}"
)
# A capitalised word before a comma or an exclamation mark is mostly the listener's name.
_NAME = re.compile(r'(?<=[a-z]) [A-Z][a-z]++(?![!,?])|["“「《]\w')
_DIGIT = re.compile(r"\d")
_PAST_ENDING = re.compile(r"(?<=[a-z]{3})ed\b|[っしい]た")


@cache
def _time_terms() -> frozenset[str]:
    return frozenset(map(stem, _TIME_WORDS.split()))


def asks(folded: str) -> bool:
    """Whether a text ends in a question, or is one that was typed without the mark."""
    return bool(_QUESTION_END.search(folded[-16:]) or _UNMARKED_QUESTION.fullmatch(folded))


def traits_of(said: str, folded: str, runs: Sequence[str], terms: Set[str]) -> int:
    traits = ASKS * asks(folded) | TELLS_TIME * (not _time_terms().isdisjoint(terms))
    for word in _BY_WORD.keys() & (runs if folded.isascii() else [*runs, *terms]):
        traits |= _BY_WORD[word]
    traits |= NAMES * bool(_NAME.search(said)) | COUNTS * bool(_DIGIT.search(folded))
    return traits | TELLS_PAST * bool(traits & TELLS_PAST or _PAST_ENDING.search(folded))
