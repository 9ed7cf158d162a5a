"""From text to the terms that are indexed, and back to the words that a person would point at.

A term is the stem of a word or, where spaces do not set words apart, a character or a pair of
characters. In terms, Han characters are Simplified and katakana is hiragana.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import accumulate, groupby, pairwise
from operator import add

from nagori.recall.lexicon import chinese_splitter, everyday_stems, korean_endings, stem, stop_words
from nagori.recall.variants import unify

LONGEST_TEXT = 20_000
"""Characters of a message that are searched."""
LONGEST_WORD = 48

_HAN = "々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HIRAGANA = "\u3041-\u3096\u3099\u309a\u309d\u309e"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30fe\uff66-\uff9f"
_CJ = _HAN + _HIRAGANA + _KATAKANA
_HANGUL = "\uac00-\ud7a3"
_THAI_LAO_KHMER = "\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e\u0e81-\u0ecd\u1780-\u17d3"
# Korean has spaces, but none between a word and its particles.
_UNSPACED = _CJ + _HANGUL + _THAI_LAO_KHMER

is_chinese_or_japanese = re.compile(f"[{_CJ}]").match
is_unspaced = re.compile(f"[{_UNSPACED}]").match
is_hiragana = re.compile(f"[{_HIRAGANA}]").match
has_kana = re.compile(f"[{_HIRAGANA}{_KATAKANA}]").search
_is_han = re.compile(f"[{_HAN}]").match
_is_hangul = re.compile(f"[{_HANGUL}]").match
_is_clustered = re.compile(f"[{_THAI_LAO_KHMER}]").match
_CLUSTER = re.compile(
    "[\u0e40-\u0e44\u0ec0-\u0ec4]?."
    "(?:\u17d2.|[\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u17b4-\u17d3])*"
)
"""A Thai, Lao or Khmer consonant with its vowels and marks. No word ends inside one."""
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_SCRIPT_RUN = re.compile(f"[{_HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}][{_KATAKANA}\u3099\u309a]*")
_ASCII_RUN = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*", re.IGNORECASE)
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


@cache
def _run_pattern() -> re.Pattern[str]:
    # `\w` leaves out combining marks, without which Hindi or Arabic words fall apart.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    unspaced = f"[{_CJ}]+|[{_HANGUL}]+|[{_THAI_LAO_KHMER}]+"
    return re.compile(rf"{unspaced}|{letter}+(?:[{marks}]+{letter}*|['’]{letter}+)*")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def runs_of(text: str) -> list[str]:
    """The words of spaced scripts, and the unbroken stretches of the others."""
    return (_ASCII_RUN if text.isascii() else _run_pattern()).findall(text)


@lru_cache(maxsize=1 << 15)
def word_term(word: str) -> str:
    """The term for a folded word of a spaced script; empty for a stop word."""
    bare = _CONTRACTION.sub("", word[:LONGEST_WORD])
    if bare in stop_words() or bare.endswith("n't"):
        return ""
    return stem(_LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", bare)))


def _letters(run: str) -> Sequence[str]:
    return _CLUSTER.findall(run) if _is_clustered(run) else unify(run)


@cache
def _grammar_pairs() -> frozenset[str]:
    words = filter(is_hiragana, stop_words())
    return frozenset(pair for word in words for pair in map(add, word, word[1:]))


def pairs_of(run: str) -> list[str]:
    letters = _letters(run)
    pairs = list(map(add, letters, letters[1:]))
    if not has_kana(run):
        return pairs
    # ネコ is ねこ, but タイ (Thailand) must not drown among the verbs that end in たい.
    soft, grammar = unify(run).translate(_TO_HIRAGANA), _grammar_pairs()
    both = zip(pairs, map(add, soft, soft[1:]), strict=True)
    return [written if pair in grammar else pair for written, pair in both]


def characters_of(run: str) -> list[str]:
    """The characters that mean something alone, which kana and most syllables do not."""
    if _is_hangul(run):
        return [run[0]] if len(run) == 1 or run[1:] in korean_endings() else []
    if _is_clustered(run):
        return [cluster for cluster in _letters(run) if len(cluster) > 1]
    return list(filter(_is_han, unify(run)) if has_kana(run) else unify(run))


def terms_of(runs: list[str]) -> list[str]:
    terms = []
    for run in runs:
        if not run.isascii() and is_unspaced(run):
            terms += characters_of(run) + pairs_of(run)
        elif term := word_term(run):
            terms.append(term)
    return terms


def key_of(text: str) -> int:
    """A 64-bit hash that is alike in every process, which the index keeps instead of the text."""
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def fingerprint_of(runs: list[str]) -> int:
    """Alike for texts that differ only in case, spacing, punctuation and character forms."""
    return key_of(unify("".join(runs)))


@cache
def _hiragana_splitter() -> re.Pattern[str]:
    known = sorted(filter(is_hiragana, stop_words() | everyday_stems()), key=len, reverse=True)
    # A lone particle is also a syllable of many words, so it only counts at the edge of a run.
    words = "|".join(word for word in known if len(word) > 1)
    particle = "[" + "".join(word for word in known if len(word) == 1) + "]"
    return re.compile(f"({words}|^{particle}|{particle}(?=$|{words}))")


def _split_korean(run: str) -> list[str]:
    """A word and its ending. Pairs find the word even where too much was taken for an ending."""
    if run in stop_words() or run in everyday_stems():
        return [run]
    cuts = (at for at in range(max(len(run) - 6, 1), len(run)) if run[at:] in korean_endings())
    at = next(cuts, 0)
    return [run[:at], run[at:]] if at else [run]


def _split_clusters(run: str) -> Iterator[str]:
    """With no dictionary, a word is what stands between the listed ones."""
    clusters, start, at = _letters(run), 0, 0
    while at < len(clusters):
        for stop in range(min(at + 6, len(clusters)), at, -1):
            word = "".join(clusters[at:stop])
            if fold(word) in stop_words() or fold(word) in everyday_stems():
                yield from ("".join(clusters[start:at]), word)
                start = at = stop
                break
        else:
            at += 1
    yield "".join(clusters[start:])


def split_run(run: str, japanese: bool) -> list[str]:
    """Cut a stretch of an unspaced script into words that add up to it."""
    if _is_hangul(run):
        return _split_korean(run)
    if _is_clustered(run):
        return list(filter(None, _split_clusters(run)))
    if not japanese:
        return chinese_splitter()(run)
    # A change of script is a good enough border between Japanese words.
    pieces = _SCRIPT_RUN.findall(run)
    return [word for piece in pieces for word in _hiragana_splitter().split(piece) if word]


def _matched_in_run(run: str, terms: frozenset[str], japanese: bool) -> Iterator[str]:
    folded = fold(run)
    letters, alone = _letters(folded), terms.intersection(characters_of(folded))
    starts = list(accumulate(map(len, letters), initial=0))
    covered = {starts[at] for at, letter in enumerate(letters) if letter in alone}
    for at, pair in enumerate(pairs_of(folded)):
        if pair in terms:
            covered |= {starts[at], starts[at + 1]}
    words = split_run(run, japanese) if covered else []
    edges = pairwise(accumulate((len(fold(word)) for word in words), initial=0))
    matched = [
        word if word not in stop_words() and not covered.isdisjoint(range(*edge)) else ""
        for word, edge in zip(words, edges, strict=True)
    ]
    # A name that the dictionary lacks comes in single characters.
    for single, group in groupby(matched, key=lambda word: len(word) == 1):
        found = list(filter(None, group))
        yield from ["".join(found)] if single else found


def matched_words(text: str, terms: frozenset[str]) -> tuple[str, ...]:
    """The whole words of `text` that hold any of a hit's `terms`: once each, in order."""
    text = text[:LONGEST_TEXT] if terms else ""
    japanese, is_plain = bool(has_kana(text)), text.isascii()
    folded = str.lower if is_plain else fold
    found: dict[str, str] = {}
    for run in runs_of(text):
        if not is_plain and is_unspaced(run):
            for word in _matched_in_run(run, terms, japanese):
                found.setdefault(fold(word), word)
        elif word_term(folded(run)) in terms:
            word = re.sub("['’][sS]$", "", run)
            found.setdefault(fold(word), word)
    return tuple(found.values())
