"""Secrets that come some messages after their label: as an answer, or as a correction."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from nagori.recall.masking import is_code, is_secret_under, narrowed

LONGEST_ANSWER = 200
ALIKE = 0.75
"""How much of a mistyped secret its correction shares."""

_WORD = re.compile(r"[!-~]{4,128}")
_OFFERED = re.compile(
    r"""(?:^|[:,，、。是はて는은]|아니
      | \b(?:it['’]?s|is|it|meant?|be|actually|sorry|typo|oops|wait|no|ok|okay|here)[.!]?\ )
    \s?(?=(?P<value>[!-~]{4,128})
      (?![!-~]|\ (?!lol|sorry|btw|i\ think|not\b)[a-z]|[年月円元块塊년원]))""",
    re.ASCII | re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_LABEL_END = re.compile(
    r"[?？…]|\.\.|是什[么麼]|是多少|[はを](?:何|なん|教え)|뭐|알려| (?:again|please)\b"
)
_OTHER_QUESTION = re.compile(
    r"(?i:\b(?:what|when|which|how)\b)(?! is it\b).*\?|[几幾哪何]|多少|いつ|いく[らつ]|몇|언제|얼마"
)
_CORRECTING = re.compile(
    r"(?i:\b(?:oops|whoops|typo|sorry|wait|actually|wrong|meant|i mean)\b)|^\*\S+$|^[^*\s]+\*$"
    r"|不[对對]|[错錯]了|应该是|應該是|間違|違う|じゃなく|아니|오타|잘못"
)


def _bare(word: str) -> str:
    return word.rstrip(".,:;?!").strip("*\"'()")


def _is_number(code: str) -> bool:
    return not any(map(str.isalpha, code))


def _offered_in(text: str) -> set[str]:
    """The codes that it gives for their own sake: "ok it's hunter2x9", not "on my pixel9a"."""
    values = (_bare(found["value"]) for found in _OFFERED.finditer(text))
    return {value for value in values if len(value) >= 4 and is_code(value)}


def _answers(code: str, earlier: Sequence[str]) -> bool:
    for text in reversed(earlier):
        labels = _LABEL_END.split(end := text[-LONGEST_ANSWER:])
        if any(is_secret_under(label, code) for label in labels):
            return True
        if _is_number(code) and _OTHER_QUESTION.search(end):
            break
    return False


def late_secrets(text: str, earlier: Sequence[str], just_told: Collection[str]) -> set[str]:
    """Those in a message that the `earlier` ones ask for, or that correct one `just_told`."""
    text = narrowed(text[:LONGEST_ANSWER]).strip()
    offered = _offered_in(text)
    found = {code for code in offered if _answers(code, earlier)}
    if not just_told:
        return found
    is_correcting = bool(_CORRECTING.search(text))
    for word in map(_bare, _WORD.findall(text)):
        is_alike = (is_correcting or is_code(word)) and get_close_matches(word, just_told, 1, ALIKE)
        is_of_a_kind = not _is_number(word) or any(map(_is_number, just_told))
        if len(word) >= 4 and (is_alike or (is_correcting and word in offered and is_of_a_kind)):
            found.add(word)
    return found
