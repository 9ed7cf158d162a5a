"""Writing dates in place of "yesterday" and "next week", so that a fact stays true."""

import re
from datetime import date

from nagori.memory.facts.terms import script_of
from nagori.recall.periods import Named, Period, periods_in
from nagori.recall.words import fold

_SPELLINGS = {
    "day": ("on {0}", "{0.year}年{0.month}月{0.day}日", "{0.year}年{0.month}月{0.day}日"),
    "weekend": ("on the weekend of {0}", "{1}那个周末", "{1}の週末"),
    "week": ("in the week of {0}", "{1}那周", "{1}の週"),
    "month": ("in {0:%Y-%m}", "{0.year}年{0.month}月", "{0.year}年{0.month}月"),
    "year": ("in {0.year}", "{0.year}年", "{0.year}年"),
}
_PREPOSITION = re.compile(r"\b(?:since|until|till|by|for|from|before|after|of|to|on|in) $", re.I)

_QUOTED = re.compile(
    r"《[^》\n]{1,80}》|〈[^〉\n]{1,80}〉|「[^」\n]{1,80}」|『[^』\n]{1,80}』|“[^”\n]{1,80}”"
    r"|\"[^\"\n]{1,80}\"|(?<![A-Za-z])['‘][^'‘’\n]{1,80}['’](?![A-Za-z])"
    r"|([*_])(?:[A-Z][a-z]+ ?){1,8}\1"
)
_CAPITAL = re.compile(r"(?<=[A-Za-z] )(?![A-Z][a-z]{2,5}(?<!Yester)day\b)[A-Z][a-z]")
_WORK = "(?:song|film|movie|book|novel|album|show|series|game|paper|app)"
_BEFORE_NAME = re.compile(
    rf"(?:favou?rite {_WORK} is|{_WORK} (?:called|named|titled)|\bUSA) $"
    r"|最(?:喜[欢歡]|[爱愛])\w?的(?:歌曲?|[电電]影|[书書]|小[说說]|[游遊][戏戲]|[节節]目)是$"
    r"|(?:名字是|名叫|叫做|好きな(?:曲|歌|映画|本|小説)は)$",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(
    rf" (?:Never|Once|Show|Is|Was|And|Of)\b| is \S+ favou?rite {_WORK}"
    r"|(?:の[^\Wぁ-ん]{1,8})?という(?:曲|歌|映画|本|小説|ドラマ|アニメ)|[这這](?:首歌|部[电電]影|本[书書])"
)
_NAMES = re.compile(
    r"今日(?:[头頭][条條]|[说說]法|[关關]注|美[国國]|子(?=さん|ちゃん|[はがとの]|$))|明日(?:方舟|之[子后後星]|[香菜奈])"
    r"|昨日重[现現]|明天[会會]更好|[后後]天(?:性|形成|[养養]成)"
)
"""Everyday names, and other words, that are seldom put in brackets."""


def days_named(text: str, day: date, *, is_past: bool = False, said: str = "") -> list[Named]:
    """The words that name days, without those in titles, names and quotations.

    If `text` retells what was `said`, a word that was a name there is one here too.
    """
    quoted = [it.span() for form in (_QUOTED, _NAMES) for it in form.finditer(text)]
    meant = {fold(said[it.start : it.end]) for it in days_named(said, day)} if said else set()

    def is_name(start: int, end: int) -> bool:
        words = fold(text[start:end])
        return bool(
            any(first < end and start < last for first, last in quoted)
            or ((capital := _CAPITAL.search(text, start)) and capital.start() < end)
            or _BEFORE_NAME.search(text, max(0, start - 30), start)
            or _AFTER_NAME.match(text, end)
            or (words in fold(said) and not any(words in each for each in meant))
        )

    return [it for it in periods_in(text, day, is_past=is_past) if not is_name(it.start, it.end)]


def spelled(period: Period, script: str) -> str:
    forms = _SPELLINGS[period.unit]
    day = _SPELLINGS["day"][1].format(period.first)
    return forms[("", "zh", "ja").index(script)].format(period.first, day)


def with_dates(text: str, day: date, *, is_past: bool = False, said: str = "") -> str:
    """The text with a date in place of each word that only made sense on `day`."""
    script = script_of(text)
    for start, end, period in reversed(days_named(text, day, is_past=is_past, said=said)):
        written = spelled(period, "" if text[start:end].isascii() else script or "zh")
        is_noun = text[end:].startswith(("'s", "’s", " is ", " was "))
        if is_noun or _PREPOSITION.search(text[:start]):
            written = written.removeprefix("on ").removeprefix("in ")
        text = text[:start] + (written if start else written[0].upper() + written[1:]) + text[end:]
    return text
