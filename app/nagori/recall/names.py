"""The people, places and things that a text mentions, told by spelling and the words around them.

One mention is weak evidence. Whoever has many texts lets the mentions of a word vote.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from nagori.recall.lexicon import (
    chinese_nouns,
    chinese_splitter,
    everyday_stems,
    noun_kinds,
    stop_words,
)
from nagori.recall.variants import unify
from nagori.recall.words import LONGEST_TEXT, fold, has_kana, word_term

Kind = Literal["person", "place", "thing", ""]


class Mention(NamedTuple):
    written: str
    kind: Kind = ""
    """Empty if nothing tells. A word that is neither of a kind nor a name may be no noun at all."""
    is_name: bool = False


_LETTER = "A-Za-zÀ-ÖØ-öø-ɏͰ-ԯ"
_CAPITAL = "A-ZÀ-ÖØ-ÞΑ-ΩА-Я"
_CAPITALISED = f"[{_CAPITAL}][{_LETTER}]+"
_TOKEN = re.compile(
    rf"{_CAPITALISED}(?:(?:[ -]| of (?:the )?|(?<=Mr|Ms|Dr)\. ){_CAPITALISED}){{0,3}}(?:'[a-z]+)?"
    rf"|[{_LETTER}]+(?:['-][{_LETTER}]+)*|[^\s{_LETTER}]+|\n"
)
_NO_PROSE = re.compile(r"```.*?(?:```|$)|https?://\S+|\{\{\w+\}\}|</?\w[^<>]{0,200}>", re.S)
_DETERMINERS = frozenset(["a", "an", "the", "my", "your", "his", "her", "our", "their", "some"])
_BEFORE_PERSON = frozenset(["with", "named", "called", "met", "told", "asked", "tell", "ask"])
_BEFORE_PERSON |= {"hey", "hi", "hello", "thanks", "dear", "w", "texted", "phoned", "married"}
_TWO_BEFORE_PERSON = frozenset(["w /", "me and", "name is", "talked to", "spoke to", "said to"])
_AFTER_PERSON = frozenset(
    ["said", "says", "told", "asked", "thinks", "loves", "likes", "wants", "who"]
)
_AFTER_PERSON |= {"texted", "phoned", "replied", "laughed", "smiled", "cried", "whispered"}
_AFTER_PERSON |= {"hates", "knows", "thought", "wanted", "promised", "agreed", "proposed"}
_TWO_AFTER_PERSON = frozenset(["and I", "and me", "and her", "and his", "from work", "from school"])
_TWO_AFTER_PERSON |= {"got engaged", "got married", "lives in", "works at", "works as", "came over"}
_ADVERBS = frozenset(["just", "always", "never", "also", "still", "really", "finally", "once"])
_OF_A_PERSON = frozenset(["birthday", "wedding", "funeral", "ex"])
_BEFORE_PLACE = frozenset(["in", "near", "around", "visit", "visited", "visiting"])
_TRAVELS = frozenset(
    [
        "go",
        "going",
        "went",
        "been",
        "trip",
        "move",
        "moved",
        "moving",
        "flew",
        "fly",
        "flying",
        "back",
    ]
)
_TITLES = ("Mr", "Mrs", "Ms", "Dr", "Miss", "Aunt", "Uncle", "Professor", "Captain")

_HAN_RUN = re.compile("[\u4e00-\u9fff]+")
_WORK = re.compile("《([^《》\n]{1,20})》")
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭"
_SURNAMES += "曾萧田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏"
_LANDS = "市省县国人州岛山湖河江城镇村寺园宫"
_CHINESE_TITLES = ("老师", "先生", "小姐", "医生", "阿姨", "叔叔", "同学", "教授", "经理", "老板")
_JAPANESE_NOUN = re.compile(
    r"(?P<noun>[一-鿿々]{1,8}|[ァ-ヺ][ァ-ヺー・]{1,15}"
    r"|(?:(?<=[はがとにの、。「])|^)(?![はがとにの])[ぁ-ゖ]{2,3}(?=ちゃん|くん))"
    r"(?:(?P<person>さん|ちゃん|くん|さま)|(?P<place>へ|[にで](?=行|住|引っ越|旅行|着))"
    r"|(?P<noun_ends>[はがをにとのもやで]|って|だ|から|まで|(?![ぁ-ゖ])))?"
)
_JAPANESE_PLACE = re.compile(".+[駅県市町村区島寺湖港店館園]|.+(?:大学|高校|神社|温泉)")


@lru_cache(maxsize=1 << 15)
def key_for(written: str) -> str:
    """Alike for the spellings of one mention, and for its plural."""
    key = unify(fold(written))
    if len(key) < 4 or key.endswith(("ss", "us", "is")):
        return key
    return re.sub(r"(?:(?<=[sc]h)e|(?<=ss)e|(?<=x)e)?s$", "", re.sub(r"ie(s?)$", "y", key))


@lru_cache(maxsize=1 << 15)
def names_nothing(word: str) -> bool:
    """Whether it is grammar, chatter, or a noun that fits any subject."""
    folded = fold(word)
    term = word_term(folded)
    is_vague = "vague" in (noun_kinds().get(folded), noun_kinds().get(key_for(word)))
    return not term or term in everyday_stems() or is_vague


@lru_cache(maxsize=1 << 15)
def _listed(word: str) -> Mention | None:
    kind = noun_kinds().get(unify(fold(word))) or noun_kinds().get(key_for(word))
    if kind in ("place", "land"):
        return Mention(word, "place", kind == "land")
    return Mention(word, "person", kind == "given") if kind in ("person", "given") else None


def _listed_kind(word: str) -> Kind:
    return listed.kind if (listed := _listed(word)) else ""


def _is_kin(word: str) -> bool:
    return _listed(word) == Mention(word, "person")


def _kind_of_name(name: str, earlier: str, before: str, after: str, later: str) -> Kind:
    words = name.split()
    if _listed_kind(words[-1]) == "place" or before in _BEFORE_PLACE:
        return "place"
    if before in ("to", "from") and earlier in _TRAVELS:
        return "place"
    is_titled = words[0].rstrip(".") in _TITLES or _listed_kind(words[0]) == "person"
    is_led = (
        _is_kin(earlier if before in (",", "(", ":") else before)
        or before in _BEFORE_PERSON
        or f"{earlier} {before}" in _TWO_BEFORE_PERSON
    )
    verb = later if after in _ADVERBS else after
    is_followed = verb in _AFTER_PERSON or f"{after} {later}" in _TWO_AFTER_PERSON
    is_person = is_titled or is_led or is_followed or _is_told_in_han(before, after)
    return "person" if is_person else ""


def _is_told_in_han(before: str, after: str) -> bool:
    """As in 朋友Noor, 跟Noor and Noorさん."""
    is_led = (
        before.endswith(("和", "跟", "与", "與", "叫")) or _listed_kind(before[-2:]) == "person"
    )
    return is_led or after.startswith(("说", "說", "さん", "ちゃん", "くん"))


def _capitalised(token: str, earlier: str, before: str, after: str, later: str) -> Mention | None:
    name = token.partition("'")[0]
    opens = not (before[-1:].isalpha() or before[-1:] in (",", "&") or before[-1:] > "\u3040")
    first, _space, rest = name.partition(" ")
    is_usual = names_nothing(first) or (opens and first.endswith(("ed", "ing", "ly")))
    if rest and is_usual and first.rstrip(".") not in _TITLES and first != "New":
        name = rest.removeprefix("of ").removeprefix("the ")
        before, opens = first.lower(), False
    if (
        token.endswith("n't")
        or all(map(names_nothing, name.split()))
        or (len(name) > 5 and name.isupper())
    ):
        return None
    if listed := _listed(name):
        return listed
    is_owner = token.endswith("'s") and (_is_kin(after) or after in _OF_A_PERSON)
    kind = _kind_of_name(name, earlier, before, after, later) or ("person" if is_owner else "")
    # Any word has a capital at the start of a sentence.
    return Mention(name, kind, bool(not opens or kind or " " in name or token.endswith("'s")))


def _in_spaced(text: str) -> Iterator[Mention]:
    tokens = ["", "", *_TOKEN.findall(text), ".", "."]
    for earlier, before, token, after, later in zip(
        tokens, tokens[1:], tokens[2:], tokens[3:], tokens[4:], strict=False
    ):
        if len(token) < 2 or not token[0].isalpha() or token[0] > "\u052f":
            continue
        if token[0].isupper():
            if mention := _capitalised(token, earlier.lower(), before.lower(), after, later):
                yield mention
        elif not names_nothing(word := token.removesuffix("'s")) and len(word) > 2:
            # "my guitar is" shows a noun, and "my old guitar." too; "a calming walk" only "walk".
            is_led = before.lower() in _DETERMINERS or (
                earlier.lower() in _DETERMINERS
                and before.isalpha()
                and before not in stop_words()
                and not word.endswith(("ed", "ly", "ing"))
            )
            is_noun = is_led and (not after[0].isalpha() or after in stop_words() or word != token)
            yield _listed(word) or Mention(word, "thing" if is_noun else "")


def _chinese_name(words: list[str], at: int) -> str:
    """One that the dictionary lacks and so comes in pieces: 小 林, 王 老师, 叫 璃 茉."""
    word, after = unify(words[at]), unify("".join(words[at + 1 : at + 2]))
    is_piece = len(after) == 1 and not names_nothing(after)
    is_familiar = is_piece and (word == "阿" or (word in ("小", "老") and after in _SURNAMES))
    is_titled = len(word) == 1 and word in _SURNAMES and after in _CHINESE_TITLES
    is_called = (
        at and words[at - 1] in ("叫", "名叫") and len(word) == 1 and not names_nothing(word)
    )
    return words[at] + words[at + 1] if is_familiar or is_titled or (is_called and is_piece) else ""


@lru_cache(maxsize=1 << 15)
def _chinese_word(word: str) -> Mention | None:
    usual = unify(word)
    if listed := _listed(word):
        return listed
    if names_nothing(word):
        return None
    tag = chinese_nouns().get(usual, "")
    if len(word) == 1:
        return Mention(word, "thing") if usual in "猫狗鸟鱼茶酒花琴船" else None
    # The dictionary calls many a plain word a person's name.
    if tag == "nr" and (usual[0] in "小阿" or (len(word) == 3 and usual[0] in _SURNAMES)):
        return Mention(word, "person", True)
    # And a place's. A real one has a city, a province or people to go with it.
    if tag == "ns" and (usual[-1] in _LANDS or any(usual + it in chinese_nouns() for it in _LANDS)):
        return Mention(word, "place", True)
    return Mention(word, "thing" if tag in ("n", "ns", "nz", "nt") else "", tag == "nt")


def _in_chinese(text: str) -> Iterator[Mention]:
    yield from (Mention(title, "thing", True) for title in _WORK.findall(text))
    for run in _HAN_RUN.findall(_WORK.sub(" ", text)):
        words, at = chinese_splitter()(run), 0
        while at < len(words):
            if len(words[at]) == 1 and (name := _chinese_name(words, at)):
                yield Mention(name, "person", True)
                at += 1
            elif mention := _chinese_word(words[at]):
                is_called = at and words[at - 1] in ("叫", "名叫")
                yield Mention(words[at], "person", True) if is_called else mention
            at += 1


def _in_japanese(text: str) -> Iterator[Mention]:
    for found in _JAPANESE_NOUN.finditer(text):
        noun = found["noun"]
        if listed := _listed(noun):
            yield listed
        elif names_nothing(noun) or noun.endswith(("曜日", "曜")):
            continue
        elif found["person"]:
            yield Mention(noun, "person", True)
        elif (found["place"] and len(noun) > 1) or _JAPANESE_PLACE.fullmatch(noun):
            yield Mention(noun, "place", True)
        # One kanji before other kana is the stem of a verb.
        elif len(noun) > 1 or found["noun_ends"] in ("は", "が", "を", "と", "の"):
            yield Mention(noun, "" if found["noun_ends"] is None else "thing")


def mentions_in(text: str) -> list[Mention]:
    """Every word that may stand for someone or something, once each."""
    text = _NO_PROSE.sub(" ", unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).replace("’", "'"))
    mentions = list(_in_spaced(text))
    if not text.isascii():
        mentions += _in_japanese(text) if has_kana(text) else _in_chinese(text)
    return list(dict.fromkeys(mentions))


def names_in(text: str) -> list[str]:
    """The proper names in a text, as it spells them."""
    return list(dict.fromkeys(it.written for it in mentions_in(text) if it.is_name))
