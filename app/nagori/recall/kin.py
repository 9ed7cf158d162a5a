"""The words that may stand for a word of the query: kitten for pet, mum for mother."""

from collections import defaultdict
from functools import cache

from nagori.recall.lexicon import lines_of
from nagori.recall.words import fold, runs_of, terms_of


def _term(word: str) -> str:
    """Its stem, or its pair of characters."""
    return "".join(terms_of(runs_of(fold(word)))[-1:])


@cache
def kin_terms() -> dict[str, tuple[str, ...]]:
    kin: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for words in lines_of("kin-words.txt"):
        kinds, colon, members = " ".join(words).partition(":")
        for kind in kinds.split():
            kin[_term(kind)] |= dict.fromkeys(map(_term, (members if colon else kinds).split()))
    return {term: tuple(it for it in its if it not in (term, "")) for term, its in kin.items()}
