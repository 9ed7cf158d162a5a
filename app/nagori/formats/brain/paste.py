"""The message for another AI, and making its answer readable again."""

import json
import re
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.formats.brain.blocks import lines_of
from nagori.formats.brain.frontmatter import split
from nagori.formats.brain.secrets import hidden
from nagori.store.shipped import shipped

LONGEST_ANSWER = 1_000_000
"""In characters."""

_OPENINGS = {
    "en": "Below are a short guide to a notation and, after the line of dashes, a hand-off written "
    "in it. Read both. Start no work yet: only tell me that you have read them.",
    "zh": "下面先是一份记法说明，横线之后是用它写成的交接。"
    "请读完这两段。先不要动手，只需告诉我你已读完。",
}
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_MARKUP = r"(?:[\s>*+•`-]|\d{1,3}[.)、])*+"
_DRESSED = re.compile(rf"{_MARKUP}[:：]{{2}} ?([A-Z][A-Z0-9_]*) ?[{{｛](.*)[}}｝][\s`*.,;。，；]*+")
_DRESSED_TRAIT = re.compile(rf"{_MARKUP}([TA])[:：](.*)")
_KEY = r"\s*+([A-Za-z_][A-Za-z0-9_]*+)\s*+[:：]"


def _card(language: str) -> str:
    return shipped("resources", "brain", f"card.{language}.md").read_text(encoding="utf-8")


GRAMMAR_CARD, GRAMMAR_CARD_ZH = _card("en"), _card("zh")


def message_for(page: str) -> str:
    """One message that hands a page over. It ends where the page's notes begin."""
    body = re.split(r"(?m)^## ", split(page)[1], maxsplit=1)[0].strip()
    for number, line in enumerate(body.split("\n"), 1):
        if (shown := hidden(line)) == line:
            continue
        message = _(
            "Nothing was copied: line {line} of the hand-off seems to hold a password or a key. "
            "{text}"
        )
        raise NagoriError(message.format(line=number, text=shown[:300]))
    is_chinese = 5 * len(_CJK.findall(body)) >= max(1, sum(map(str.isalnum, body)))
    language, card = ("zh", GRAMMAR_CARD_ZH) if is_chinese else ("en", GRAMMAR_CARD)
    return "\n\n".join([_OPENINGS[language], card.strip(), "---", body]) + "\n"


def check_length(text: str) -> None:
    if len(text) > LONGEST_ANSWER:
        raise NagoriError(_("A hand-off can hold at most a million characters."))


def read_answer(path: Path) -> str:
    """With its line ends as they are. PowerShell saves as UTF-16."""
    with path.open("rb") as file:
        data = file.read(4 * LONGEST_ANSWER + 4)
    check_length(text := data.decode(json.detect_encoding(data)))
    return text


def tidied(answer: str) -> str:
    """An answer without the dress that chats give blocks: bullets, quotes and full-width marks.

    Every line keeps its number, and punctuation inside a value stays as it is.
    """
    lines = (_INVISIBLE.sub("", line.rstrip("\r\n")) for line in lines_of(answer))
    return "".join(_undressed(line) + "\n" for line in lines)


def _undressed(line: str) -> str:
    if trait := _DRESSED_TRAIT.fullmatch(line):
        return f"  {trait[1]}:{trait[2]}"
    if not (found := _DRESSED.fullmatch(line)):
        return line
    name, inner = found[1], re.sub(r"\\([_|*])", r"\1", found[2])
    parts = re.split(r"[}｝] ?[{｛]", inner, maxsplit=1)
    return f"::{name}" + "".join(f"{{{_plain(name, part)}}}" for part in parts)


def _plain(name: str, part: str) -> str:
    # A brace would make the whole line prose, and so lose it without a word.
    part = re.sub("^＠", "@", part.replace("{", "(").replace("}", ")"))
    joint = "," if name == "STATE" else "|"
    wide = "，" if name == "STATE" else "｜"
    part = re.sub(rf"{wide}(?={_KEY})", joint, part)
    return re.sub(rf"((?:^|[{joint}])\s*+[A-Za-z_][A-Za-z0-9_]*+)\s*+：", r"\1:", part)
