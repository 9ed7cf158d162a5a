"""Words about a time, in English, Chinese or Japanese, which are read off piece by piece."""

import re
import unicodedata

_ENGLISH = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_NUMBERS = {word: number for number, word in enumerate(_ENGLISH.split(), 1)}
_NUMBERS |= {"forty-five": 45, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "ninety": 90}
_DIGITS = "零一二三四五六七八九"
_SAME = str.maketrans("點時鐘鍾後週個號兩两〇禮間這現淩毎", "点时钟钟后周个号二二零礼间这现凌每")
# In 周五八点 the first numeral belongs to the weekday.
_HAN = re.compile(
    r"((?<![一二三四\d])(?:周|星期|礼拜)[一二三四五六](?:[、和,到至]?[一二三四五六](?![点时十]))*)"
    r"|([一二三四五六七八九]?十[一二三四五六七八九]?|零?[一二三四五六七八九]|零)"
    r"(?=[点时分秒天日号月年周刻]|个|小时|星期|礼拜|[ヶか]月)"
    r"|(?<=点)([一二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九])"
)
_FILLERS = re.compile(
    r"\b(?:at|on|the|in|this|of|and|about|around|coming|sharp|please|local|time)\b"
    r"|左右|ごろ|[頃的のにはで在于钟整和と]|[\W_]"
)


def _han_number(found: re.Match[str]) -> str:
    if found[1]:
        return f"{found[1]} "
    tens, ten, units = (found[2] or found[3]).rpartition("十")
    return str(10 * _DIGITS.index(tens or "一") * bool(ten) + _DIGITS.index(units[-1:] or "零"))


class Phrase:
    def __init__(self, words: str) -> None:
        text = unicodedata.normalize("NFKC", words).casefold().translate(_SAME)
        text = re.sub(rf"\b({'|'.join(_NUMBERS)})\b", lambda it: str(_NUMBERS[it[1]]), text)
        text = re.sub(r"\b([234])0[ -]([1-9])\b(?= ?(?:min|hour|sec|day))", r"\1\2", text)
        self.text = _HAN.sub(_han_number, " ".join(text.split()))

    def take(self, pattern: str) -> re.Match[str] | None:
        """The first match, which is then gone from the text. Only ASCII joins into words."""
        if found := re.search(pattern, self.text, re.ASCII):
            self.text = f"{self.text[: found.start()]} {self.text[found.end() :]}"
        return found

    @property
    def rest(self) -> str:
        """What was not read, and may have meant something."""
        return "".join(_FILLERS.sub(" ", self.text).split())
