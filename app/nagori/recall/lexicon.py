"""The word lists and the two libraries that know English and Chinese, loaded at first use."""

import warnings
from collections.abc import Callable
from functools import cache
from io import BytesIO

from nagori.store.shipped import shipped

RAREST_WORD = 4
"""Below this count, jieba's dictionary is mostly phrases (猫叫) that hide the words inside them."""


def _lines(name: str) -> list[list[str]]:
    text = shipped("resources", "recall", name).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


@cache
def stop_words() -> frozenset[str]:
    return frozenset(word for line in _lines("stop-words.txt") for word in line)


@cache
def everyday_stems() -> frozenset[str]:
    return frozenset(stem(word) for line in _lines("everyday-words.txt") for word in line)


@cache
def _base_forms() -> dict[str, str]:
    return {form: base for base, *forms in _lines("irregular-words.txt") for form in forms}


def stem(word: str) -> str:
    import Stemmer

    # A stemmer must not be shared between threads, and one without a cache costs nothing to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(_base_forms().get(word, word)))


def edition() -> str:
    """Text that changes whenever the lexicon would turn a message into other terms."""
    import Stemmer

    return repr((Stemmer.version(), sorted(stop_words()), _base_forms()))


@cache
def chinese_splitter() -> Callable[[str], list[str]]:
    with warnings.catch_warnings():
        # jieba has invalid escapes in its patterns, and imports the deprecated pkg_resources.
        warnings.simplefilter("ignore")
        import jieba

    # Left to initialise itself, it logs to stderr and trusts a file in the shared temp folder.
    tokenizer = jieba.Tokenizer()
    with tokenizer.get_dict_file() as dictionary:
        usual = BytesIO(
            b"".join(line for line in dictionary if int(line.split()[1]) >= RAREST_WORD)
        )
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(usual)
    tokenizer.initialized = True
    # Its guesses at unknown words would glue more nouns to their neighbours.
    return lambda run: list(tokenizer.cut(run, HMM=False))
