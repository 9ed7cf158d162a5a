"""What is asked of the index, and how it is understood: terms, words, speakers and dates."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from msgspec import Struct

from nagori.domain.chat import Scope
from nagori.recall.dates import Days, find_dates
from nagori.recall.entries import asks
from nagori.recall.lexicon import everyday_stems, stop_words
from nagori.recall.masking import mask_secrets
from nagori.recall.words import (
    LONGEST_TEXT,
    characters_of,
    fingerprint_of,
    fold,
    has_kana,
    is_hiragana,
    is_unspaced,
    pairs_of,
    runs_of,
    split_run,
    word_term,
)

LONGEST_QUERY = 2000
LONGEST_EARLIER = 400
MOST_EARLIER = 6
MOST_TERMS = 400

EARLIER_WEIGHT = 0.5
EARLIER_FADE = 0.9
EVERYDAY_WEIGHT = 0.5
FRAGMENT_WEIGHT = 0.5
"""For a character of a longer word, and for a pair that straddles two words."""
SIDE_WEIGHT = 0.2
"""For the words of a speaker's name or a date, which mostly count as signals of their own."""

_ASKS_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:day|date|month|year))\b"
    r"|什[么麼][时時]候|哪一?[天年]|多久|いつ(?!も)"
)
_CAPITALISED = re.compile(
    r"(?<=[^\s.!?\"“*]) +([A-Z][^\W\d_A-Z]+)|(?<=[^\x00-\u2fff])([A-Z][a-z]+)"
)


class Query(Struct, frozen=True):
    text: str
    """The newest message."""
    scope: Scope
    asked_at: datetime
    earlier: tuple[str, ...] = ()
    """The few messages before it, oldest first."""
    visible: tuple[str, int] | None = None
    """A chat, and the position from which its messages are in the prompt already."""


class Word(Struct, frozen=True):
    """A word of the query. A message has it when it has all of these terms."""

    terms: tuple[str, ...]
    everyday: bool
    newest: bool
    name: bool


@dataclass
class Reading:
    """A query, understood."""

    fingerprint: int
    days: list[Days]
    asks: bool
    asks_when: bool
    speakers: list[int] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    """By term, those of the newest message first."""
    words: dict[tuple[str, ...], Word] = field(default_factory=dict)

    def weigh(self, term: str, weight: float) -> None:
        if term in self.weights or len(self.weights) < MOST_TERMS:
            self.weights[term] = max(weight, self.weights.get(term, 0))


def _clip(text: str, longest: int) -> str:
    """A long message, masked, by its two ends: that is where people say what they want."""
    if len(text) > 2 * LONGEST_TEXT:
        text = f"{text[:LONGEST_TEXT]} {text[-LONGEST_TEXT:]}"
    text = mask_secrets(text)
    return text if len(text) <= longest else f"{text[: longest // 2]} {text[-longest // 2 :]}"


def _cut_speakers(folded: str, speakers: Mapping[int, str]) -> tuple[list[int], list[str], str]:
    """The speakers that a text names, the names that it uses, and the text without them."""
    named, names = [], set()
    for key, speaker in speakers.items():
        for name in runs_of(fold(speaker)):
            if name not in folded or len(name) < 2 or name in stop_words():
                continue
            if is_unspaced(name) or re.search(_whole(name), folded):
                named.append(key)
                names.add(name)
    ordered = sorted(names, key=lambda name: (-len(name), name))
    for name in ordered:
        folded = re.sub(_whole(name), " ", folded)
    return named, ordered, folded


def _whole(name: str) -> str:
    if is_unspaced(name):
        return re.escape(name)
    return rf"(?<![^\W\u3000-\u9fff]){re.escape(name)}(?:'s)?(?![^\W\u3000-\u9fff])"


def _words(run: str, japanese: bool) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The terms of each word in a run, and whether it is an everyday one."""
    if not is_unspaced(run):
        if term := word_term(run):
            yield (term,), term in everyday_stems() or (len(term) < 3 and term.isdigit())
        return
    for word in split_run(run, japanese):
        if word not in stop_words() and (terms := pairs_of(word) or characters_of(word)):
            # Two hiragana are more often the ending of a verb than a word.
            ending = len(word) < 3 and bool(is_hiragana(word))
            yield tuple(terms), ending or _is_everyday(word)


def _is_everyday(word: str) -> bool:
    """jieba knows phrases as words (太好了, 谢谢你), so one made of everyday parts is one too."""
    reached = {0}
    for stop in range(1, len(word) + 1):
        parts = (word[start:stop] for start in range(max(stop - 8, 0), stop) if start in reached)
        if any(part in everyday_stems() or part in stop_words() for part in parts):
            reached.add(stop)
    return word in everyday_stems() or (len(word) > 2 and len(word) in reached)


def _fragments(run: str) -> list[str]:
    stops = stop_words()
    pairs = [pair for pair in pairs_of(run) if pair not in stops and not stops.issuperset(pair)]
    return [character for character in characters_of(run) if character not in stops] + pairs


def _take(reading: Reading, folded: str, weight: float, names: frozenset[str]) -> None:
    # From the end backwards, so that a closing question survives the limit on terms.
    runs, japanese = runs_of(folded)[::-1], bool(has_kana(folded))
    for run in runs:
        for terms, everyday in _words(run, japanese):
            word = Word(terms, everyday, newest=weight == 1, name=terms[0] in names)
            if weight > SIDE_WEIGHT and len(reading.weights) + len(terms) <= MOST_TERMS:
                reading.words.setdefault(terms, word)
            for term in terms:
                reading.weigh(term, weight * (EVERYDAY_WEIGHT if everyday else 1))
    for run in filter(is_unspaced, runs):
        for term in _fragments(run):
            reading.weigh(term, weight * FRAGMENT_WEIGHT)


def read_query(query: Query, speakers: Mapping[int, str]) -> Reading:
    text = _clip(query.text, LONGEST_QUERY)
    folded = fold(text)[: 2 * LONGEST_QUERY]
    days, rest = find_dates(folded, query.asked_at.date())
    reading = Reading(
        fingerprint_of(runs_of(folded)), days, asks(folded), bool(_ASKS_WHEN.search(folded))
    )
    reading.speakers, _names, rest = _cut_speakers(rest, speakers)
    names = frozenset(word_term(fold("".join(found))) for found in _CAPITALISED.findall(text))
    _take(reading, rest, 1, names)
    if rest != folded:
        _take(reading, folded, SIDE_WEIGHT, names)
    for age, earlier in enumerate(reversed(query.earlier[-MOST_EARLIER:])):
        rest = _cut_speakers(fold(_clip(earlier, LONGEST_EARLIER)), speakers)[2]
        _take(reading, rest, EARLIER_WEIGHT * EARLIER_FADE**age, frozenset())
    return reading
