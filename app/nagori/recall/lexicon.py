"""The word lists and the two libraries that know English and Chinese, loaded at first use."""

import unicodedata
import warnings
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise

from nagori.recall.variants import spellings_of, unify, usual_forms
from nagori.store.shipped import shipped

TERMS = 2
"""Raise it with any change to the terms that `words` makes of a text."""
RAREST_WORD = 4
"""Below this count, jieba's dictionary is mostly phrases (猫叫) that hide the words inside them."""

_NOUN_TAGS = {tag.encode(): tag for tag in ("n", "nr", "ns", "nt", "nz")}


def lines_of(name: str) -> list[list[str]]:
    text = shipped("resources", "recall", name).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


def _listed(name: str) -> frozenset[str]:
    """The words of a list, in Simplified, Traditional and Japanese characters alike."""
    words = (unicodedata.normalize("NFKC", word) for line in lines_of(name) for word in line)
    return frozenset(
        it for word in words for it in ([word] if word.isascii() else spellings_of(word))
    )


@cache
def stop_words() -> frozenset[str]:
    return _listed("stop-words.txt") | korean_endings()


@cache
def korean_endings() -> frozenset[str]:
    return _listed("korean-endings.txt")


@cache
def everyday_stems() -> frozenset[str]:
    return frozenset(map(stem, _listed("everyday-words.txt")))


@cache
def _base_forms() -> dict[str, str]:
    return {form: base for base, *forms in lines_of("irregular-words.txt") for form in forms}


def stem(word: str) -> str:
    import Stemmer

    # A stemmer must not be shared between threads, and one without a cache costs nothing to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(_base_forms().get(word, word)))


def edition() -> str:
    """Text that changes whenever the lexicon would turn a message into other terms."""
    import Stemmer

    return repr((TERMS, Stemmer.version(), sorted(stop_words()), _base_forms(), usual_forms()))


@cache
def noun_kinds() -> dict[str, str]:
    """`person`, `place`, `land` or `vague`, for the nouns that are listed."""
    return {unify(word): kind for kind, *words in lines_of("name-words.txt") for word in words}


def chinese_splitter() -> Callable[[str], list[str]]:
    return _jieba()[0]


def chinese_nouns() -> dict[str, str]:
    """The tag that jieba's dictionary gives each noun: `n`, `nr` (person), `ns` (place)..."""
    return _jieba()[1]


@cache
def _jieba() -> tuple[Callable[[str], list[str]], dict[str, str]]:
    with warnings.catch_warnings():
        # jieba has invalid escapes in its patterns, and imports the deprecated pkg_resources.
        warnings.simplefilter("ignore")
        import jieba

    # Left to initialise itself, it logs to stderr and trusts a file in the shared temp folder.
    tokenizer = jieba.Tokenizer()
    counts: dict[str, int] = {}
    nouns: dict[str, str] = {}
    with tokenizer.get_dict_file() as dictionary:
        for written, count, tag in map(bytes.split, dictionary):
            if int(count) >= RAREST_WORD:
                word = unify(written.decode())
                counts[word] = counts.get(word, 0) + int(count)
                if tag in _NOUN_TAGS:
                    nouns[word] = _NOUN_TAGS[tag]
    starts = {word[:length]: 0 for word in counts for length in range(1, len(word))}
    starts.update(counts)
    tokenizer.FREQ, tokenizer.total, tokenizer.initialized = starts, sum(counts.values()), True

    def split(run: str) -> list[str]:
        # Its guesses at unknown words would glue more nouns to their neighbours.
        edges = accumulate(map(len, tokenizer.cut(unify(run), HMM=False)), initial=0)
        return [run[start:stop] for start, stop in pairwise(edges)]

    return split, nouns
