"""The terms that a fact and a message are compared by.

A term is a stem, a number, a date, a Han character or a word in kana. Words that mean the same
share one term.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from nagori.recall.lexicon import everyday_stems, stem, stop_words
from nagori.recall.words import fold, has_kana, is_chinese_or_japanese, is_hiragana, word_term
from nagori.store.shipped import shipped

HAN = "々〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
SHORTEST_ROOT = 5

_NUMERALS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, *range(3, 10)), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: at for at, word in enumerate(_UNITS.split())}
_NUMBER_WORDS |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}

_TOKEN = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|\d{4}年\d\d?月\d\d?日)"
    r"|(?P<digits>\d{1,3}(?:,\d{3})+|\d+(?:[.:]\d+)?)(?:(?:st|nd|rd|th)\b)?"
    rf"|(?P<spelled>\b(?:{_TENS.replace(' ', '|')})[ -](?:{'|'.join(_UNITS.split()[1:10])})\b)"
    rf"|(?P<numeral>[{''.join(_NUMERALS)}十][{''.join([*_NUMERALS, *_POWERS])}]{{0,7}})"
    rf"|(?P<han>[{HAN}])"
    r"|(?P<katakana>[ァ-ヺ][ァ-ヺー]*)"
    # Hiragana is mostly grammar, but where a noun stands it is a name or a thing.
    r"|(?:(?<=[はがをの「])|^)(?P<hiragana>(?![はがをの])[ぁ-ゖ][ぁ-ゖー]{1,7}?)"
    r"(?=という|って|です|だよ|だ?$|」|ちゃん|くん|さん|[がをァ-ヺ])"
    rf"|(?P<word>[^\W\d_{HAN}ぁ-ヿ]+(?:'[a-z]+)?)"
)
_JAPANESE_PRONOUNS = {"私", "僕", "俺", "君", "彼", "彼女", "何"}
_TRADE = re.compile(
    r"\bwork(?:s|ing)?(?= as )|\b(?:job|profession|occupation)(?= is an? )|(?<=として)働"
)
"""To work as a nurse is to be one."""
_INFLECTED = re.compile("ない|ます|ませ|[てで]い?る|[いあす]る|[っしい][たて]")


@dataclass
class Wordings:
    terms: dict[str, str] = field(default_factory=dict)
    """By a stem or an unspaced word; empty for one that is free."""
    verbs: set[str] = field(default_factory=set)
    feelings: set[str] = field(default_factory=set)
    kin: set[str] = field(default_factory=set)
    only_ones: set[str] = field(default_factory=set)


@cache
def wordings() -> Wordings:
    known = Wordings({word: "" for word in stop_words() if _is_han(word)})
    text = shipped("resources", "memory", "fact-words.txt").read_text(encoding="utf-8")
    groups = {"does": [known.verbs], "feels": [known.verbs, known.feelings]}
    groups |= {"kin": [known.kin], "one": [known.kin, known.only_ones]}
    for kind, *words in (it.split() for it in text.splitlines() if it[:1].isalpha()):
        keys = [stem(word) if word.isascii() else word for word in words]
        known.terms |= dict.fromkeys(keys, "" if kind == "free" else keys[0])
        for group in groups.get(kind, ()):
            group.add(keys[0])
    return known


def _is_han(word: str) -> bool:
    return bool(is_chinese_or_japanese(word)) and not has_kana(word)


@cache
def _unspaced_words(is_japanese: bool) -> re.Pattern[str]:
    # What is grammar in Chinese is not in Japanese: 都 is half of Kyoto.
    unlisted = {*_NUMERALS, *(stop_words() - _JAPANESE_PRONOUNS if is_japanese else ())}
    words = (it for it in wordings().terms if not it.isascii() and it not in unlisted)
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def terms_in(folded: str) -> Iterator[tuple[int, str]]:
    """Each term with its offset, in order."""
    at, listed = 0, None if folded.isascii() else _unspaced_words(bool(has_kana(folded)))
    folded = _TRADE.sub(lambda found: " " * len(found[0]), folded)
    while at < len(folded):
        if listed and (found := listed.match(folded, at)):
            term = wordings().terms[found[0]]
        elif found := _TOKEN.match(folded, at):
            term = _term(found)
        else:
            at += 1
            continue
        if term:
            yield at, term
        at = found.end()


def _term(found: re.Match[str]) -> str:
    written = found[0]
    match found.lastgroup:
        case "date":
            return "{:04}-{:02}-{:02}".format(*map(int, re.findall(r"\d+", written)))
        case "digits":
            return found["digits"].replace(",", "").removesuffix(":00").lstrip("0") or "0"
        case "spelled":
            return str(sum(_NUMBER_WORDS[word] for word in re.split("[ -]", written)))
        case "numeral":
            # Alone, it is an article, except in a date or a time.
            is_one = found.string[found.end() :][:1] in tuple("月日号號点點時岁歲歳")
            is_day = found.string[: found.start()][-1:] in tuple("周週期拜")
            return "" if written == "一" and not (is_one or is_day) else str(_number(written))
        case "hiragana":
            is_grammar = written in stop_words() or written in everyday_stems()
            return "" if is_grammar or _INFLECTED.search(written) else written
        case "word":
            return _word(written)
    return written


def _word(written: str) -> str:
    if written in _NUMBER_WORDS and written != "one":
        return str(_NUMBER_WORDS[written])
    term = word_term(written)
    return wordings().terms.get(term, term)


def _number(written: str) -> int:
    total = digits = 0
    for character in written:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = 10 * digits + _NUMERALS[character]
    return total + digits


def terms_of(text: str) -> frozenset[str]:
    return frozenset(term for _at, term in terms_in(fold(text)))


def term_of(word: str) -> str:
    return next((term for _at, term in terms_in(word)), "")


def is_number(term: str) -> bool:
    return term[0].isdigit()


def is_date(term: str) -> bool:
    return is_number(term) and "-" in term


def is_akin(one: str, other: str) -> bool:
    """Whether two terms are alike, or one is made from the other, as "teacher" is from "teach"."""
    short, long = sorted((one, other), key=len)
    is_root = len(short) >= SHORTEST_ROOT and long.removeprefix(short) in ("er", "ist", "or", "ian")
    return one == other or is_root


@cache
def _chatter() -> re.Pattern[str]:
    words = (it for it in everyday_stems() if is_chinese_or_japanese(it) and not is_hiragana(it))
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def says_something(folded: str) -> bool:
    """Whether there is more to it than greetings, moods and other everyday words."""
    terms, verbs = terms_of(_chatter().sub(" ", folded)), wordings().verbs
    # "Prefers short answers" is made of everyday words.
    return bool(terms - everyday_stems() - verbs or (terms & verbs and len(terms) > 2))


def script_of(text: str) -> str:
    """`ja`, `zh`, or empty for a language that is written with spaces."""
    unspaced = sum(map(bool, map(is_chinese_or_japanese, text)))
    if unspaced <= len(re.findall(r"[A-Za-z]+", text)):
        return ""
    return "ja" if has_kana(text) else "zh"
