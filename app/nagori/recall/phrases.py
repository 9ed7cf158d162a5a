"""An exact phrase, whatever its letter case, width, spacing and character forms."""

import re
from bisect import bisect_right
from itertools import accumulate

from nagori.recall.variants import forms_of
from nagori.recall.words import (
    characters_of,
    fold,
    is_chinese_or_japanese,
    is_unspaced,
    pairs_of,
    runs_of,
    word_term,
)

_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1780-\u17ff\u3000-\ud7ff\U00020000-\U000323af]"
_LETTER = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*", re.S)
"""A character, with those that folding may merge into it."""


class Phrase:
    def __init__(self, written: str) -> None:
        folded = " ".join(fold(written).split())
        self.terms = [term for run in runs_of(folded) for term in _sure_terms(run)]
        """A message that has the phrase has all of these."""
        body = "".join(r"\s+" if it == " " else f"[{re.escape(forms_of(it))}]" for it in folded)
        # "cat" is not in "category", but 猫 is in 小猫.
        opens, closes = (re.match(_SPACED_LETTER, it) for it in (folded[:1], folded[-1:]))
        self._anywhere = re.compile(body)
        self._whole = re.compile(
            f"(?<!{_SPACED_LETTER})" * bool(opens) + body + f"(?!{_SPACED_LETTER})" * bool(closes)
        )

    def found_in(self, text: str) -> list[str]:
        """Each occurrence, as the text spells it."""
        if not self._anywhere.search(fold(text)):
            return []
        if text.isascii():
            return [text[it.start() : it.end()] for it in self._whole.finditer(text.lower())]
        letters = _LETTER.findall(text)
        folded = list(map(fold, letters))
        ends = list(accumulate(map(len, folded)))
        return [
            "".join(letters[bisect_right(ends, it.start()) : bisect_right(ends, it.end() - 1) + 1])
            for it in self._whole.finditer("".join(folded))
        ]


def _sure_terms(run: str) -> list[str]:
    if not is_unspaced(run):
        return list(filter(None, [word_term(run)]))
    if is_chinese_or_japanese(run):
        return pairs_of(run) or characters_of(run)
    # The phrase may begin or end within a syllable of the text.
    return pairs_of(run)[1:-1]
