"""From text to the terms that are indexed, and back to the words that a person would point at.

A term is the stem of a word or, in Chinese and Japanese, a character or a pair of characters.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import accumulate, groupby, pairwise

from nagori.recall.lexicon import chinese_splitter, everyday_stems, stem, stop_words

LONGEST_TEXT = 20_000
"""Characters of a message that are searched."""
LONGEST_WORD = 48

_HAN = "々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HIRAGANA = "\u3041-\u3096\u3099\u309a\u309d\u309e"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30fe\uff66-\uff9f"
_UNSPACED = _HAN + _HIRAGANA + _KATAKANA

is_unspaced = re.compile(f"[{_UNSPACED}]").match
is_hiragana = re.compile(f"[{_HIRAGANA}]").match
has_kana = re.compile(f"[{_HIRAGANA}{_KATAKANA}]").search
_is_han = re.compile(f"[{_HAN}]").match
_SCRIPT_RUN = re.compile(f"[{_HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}][{_KATAKANA}\u3099\u309a]*")
_ASCII_RUN = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*", re.IGNORECASE)
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


@cache
def _run_pattern() -> re.Pattern[str]:
    # `\w` leaves out combining marks, without which Hindi or Arabic words fall apart.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(rf"[{_UNSPACED}]+|{letter}+(?:[{marks}]+{letter}*|['’]{letter}+)*")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def runs_of(text: str) -> list[str]:
    """The words of spaced scripts, and the unbroken stretches of Chinese and Japanese."""
    return (_ASCII_RUN if text.isascii() else _run_pattern()).findall(text)


@lru_cache(maxsize=1 << 15)
def word_term(word: str) -> str:
    """The term for a folded word of a spaced script; empty for a stop word."""
    bare = _CONTRACTION.sub("", word[:LONGEST_WORD])
    if bare in stop_words() or bare.endswith("n't"):
        return ""
    return stem(_LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", bare)))


def pairs_of(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def characters_of(run: str) -> list[str]:
    """The characters that mean something alone, which kana do not."""
    return list(filter(_is_han, run)) if has_kana(run) else list(run)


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
    """Alike for texts that differ only in case, spacing and punctuation."""
    return key_of("".join(runs))


@cache
def _hiragana_splitter() -> re.Pattern[str]:
    known = sorted(filter(is_hiragana, stop_words() | everyday_stems()), key=len, reverse=True)
    # A lone particle is also a syllable of many words, so it only counts at the edge of a run.
    words = "|".join(word for word in known if len(word) > 1)
    particle = "[" + "".join(word for word in known if len(word) == 1) + "]"
    return re.compile(f"({words}|^{particle}|{particle}(?=$|{words}))")


def split_run(run: str, japanese: bool) -> list[str]:
    """Cut a stretch of Chinese or Japanese into words that add up to it."""
    if not japanese:
        return chinese_splitter()(run)
    # A change of script is a good enough border between Japanese words.
    pieces = _SCRIPT_RUN.findall(run)
    return [word for piece in pieces for word in _hiragana_splitter().split(piece) if word]


def _matched_in_run(run: str, terms: frozenset[str], japanese: bool) -> Iterator[str]:
    folded = fold(run)
    covered = {at for at, character in enumerate(folded) if character in terms}
    for at, pair in enumerate(pairs_of(folded)):
        if pair in terms:
            covered |= {at, at + 1}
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
    text = text[:LONGEST_TEXT]
    japanese = bool(has_kana(text))
    found: dict[str, str] = {}
    for run in runs_of(text):
        if is_unspaced(run):
            for word in _matched_in_run(run, terms, japanese):
                found.setdefault(fold(word), word)
        elif word_term(fold(run)) in terms:
            word = re.sub("['’][sS]$", "", run)
            found.setdefault(fold(word), word)
    return tuple(found.values())
