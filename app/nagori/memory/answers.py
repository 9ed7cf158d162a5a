"""Reading what a memory model wrote, besides its calls."""

import re

from nagori.domain.tags import MEMORY_TAGS, without_tags

PRESET_SWITCH = "presetSwitch"
LONGEST_TITLE = 80
SHORT_ENOUGH = 600

_THOUGHTS = ("think", "thinking")
_THOUGHT_END = re.compile(r"</think(?:ing)?\s*>", re.IGNORECASE)
_NOTHING = re.compile(
    r"\A\W*(?:none|nothing|なし|无|無)\W*\Z|\A\W*(?-i:NONE)\b|\b(?-i:NONE)\W*\Z"
    r"|无需检索|无相关记忆|无关联记忆|无内容|无相关内容",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\A(?:[-*•·#>]+|\d{1,2}[.)、])\s+")
_NUMBERS = re.compile(r"(?m)(?:^|[:：])[ #]*(\d{1,6}(?:[ ,，、#]+(?:and )?\d{1,6})*)[ .。]*$")
_LABEL = re.compile(r"\A(?:title|summary|标题|標題|总结|總結|タイトル|要約)\W{0,2}[:：]\s*", re.I)


def without_thoughts(text: str) -> str:
    """A prefill may have opened the block, so that only its end is here."""
    return _THOUGHT_END.split(without_tags(text, _THOUGHTS))[-1].strip()


def prose_in(answer: str) -> str:
    return without_tags(answer, (*MEMORY_TAGS, PRESET_SWITCH)).strip()


def says_nothing(prose: str) -> bool:
    return not prose or bool(_NOTHING.search(prose))


def is_copied(prose: str, prompt: str) -> bool:
    """Asked to sum up a long text, a small model may give it back."""
    pieces = [prose[at : at + 30] for at in range(0, len(prose), 30)]
    return len(prose) > SHORT_ENOUGH and sum(piece in prompt for piece in pieces) > 0.7 * len(
        pieces
    )


def lines_in(prose: str) -> list[str]:
    """Without bullets, emphasis or code fences."""
    lines = (_BULLET.sub("", line.strip()).replace("**", "") for line in prose.splitlines())
    return [line.strip() for line in lines if line.strip("`-=* ") and not line.startswith("```")]


def titled(prose: str) -> tuple[str, str]:
    """A title and the text below it. A first line that is long, or alone, is no title."""
    first, *rest = [it for line in lines_in(prose) if (it := _LABEL.sub("", line))] or [""]
    if rest and len(first) <= LONGEST_TITLE:
        return first.strip('"“”「」《》:： '), "\n".join(rest)
    return "", "\n".join([first, *rest])


def numbers_in(prose: str) -> list[int]:
    """From lines such as `Move: 3, 8`. Numbers in a sentence are not a choice."""
    return [int(it) for each in _NUMBERS.findall(prose) for it in re.findall(r"\d+", each)]
