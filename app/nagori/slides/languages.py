"""A deck's language, which picks its fonts and the shapes of its characters."""

import re

import msgspec

from nagori.domain.decks import Deck
from nagori.slides.measuring import EAST_ASIAN

FONTS = {
    "zh-CN": ("Hans", "Microsoft YaHei"),
    "zh-TW": ("Hant", "Microsoft JhengHei"),
    "ja-JP": ("Jpan", "Yu Gothic"),
    "ko-KR": ("Hang", "Malgun Gothic"),
}
"""By language, its script and the font that Office brings for it."""

_SOURCE = {"en": "Source: ", "zh-CN": "来源：", "zh-TW": "來源：", "ja": "出典：", "ko": "출처: "}
_TAG = re.compile(r"[a-z]{2,3}(-[A-Za-z]{2,4})?")


def language_of(deck: Deck) -> str:
    """Its script tells more than a model's word does."""
    text = str(msgspec.to_builtins(deck.slides))
    eastern = "".join(EAST_ASIAN.findall(text))
    if not eastern:
        return deck.language if _TAG.fullmatch(deck.language) else "en-US"
    for language, letters in (("ja-JP", "[ぁ-ゖァ-ヺ]"), ("ko-KR", "[가-힣]")):
        if len(re.findall(letters, eastern)) * 10 > len(eastern):
            return language
    simplified, traditional = (len(eastern.encode(it, "ignore")) for it in ("gb2312", "big5"))
    return "zh-TW" if traditional > simplified else "zh-CN"


def tag_for(text: str, language: str) -> str:
    return "en-US" if language in FONTS and not EAST_ASIAN.search(text) else language


def cited(source: str, deck_language: str, beside: str) -> str:
    """A source with the word for it, in the language of the text that it stands `beside`."""
    language = tag_for(beside, deck_language)
    return (_SOURCE.get(language) or _SOURCE.get(language[:2], "")) + source
