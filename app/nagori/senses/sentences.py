"""A reply as sentences to speak. One that is given while the text still grows never changes."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from nagori.domain.actors import without_actors
from nagori.domain.cues import CUE, cues_in, without_cues

LONGEST_SENTENCE = 300

_UNSPOKEN = re.compile(
    r"^[ \t\0]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|<!--.*?(?:-->|\Z)|^[ \t\0]*\|[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_PANEL = re.compile(r"<(/?)(?:div|details|table|style|script|svg|html|pre)(?=[\s>])[^>]*>?", re.I)
_STARRED = re.compile(r"(?<![*\da-zA-Z])\*(?![\s*])([^*\n]*)(?:\*(?!\*|(?<=\d\*)\d)|\Z)")
_IN_SENTENCE = re.compile(r"[\w,，、:：'’-][ \0]*\Z")
_GOES_ON = re.compile(r"[ \0]*(?:[a-z\d,，、?？]|I\b)")
_TOO_SOON = re.compile(r"[ \0]*I?\Z")
_DENIAL = re.compile(r".{0,3}(?:[不别別没沒勿莫]|ない).{0,3}|(?:\w+ )?(?i:never|not?|\w+n['’]t)")
_END = re.compile(r"""(?:[.!?…]+["'”’)*_]*(?=\s)|[。！？]++[」』”’）*_]*+(?=.)|\n)""", re.DOTALL)
_NO_END = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-HJ-Z])|^\s*\d+)\.\Z")
_BREATH = re.compile(r"(?s:.*)[,;:，、；：]|(?s:.*)\s")
_MARKUP = (
    (re.compile(r"!\[[^\]]*\]\([^)]*\)|</?[^\W\d][^<>]*>"), ""),
    (re.compile(r"\[([^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"https?://([\w.-]+)[!-~]*", re.ASCII), r"\1"),
    (re.compile(r"(?<=\d)\s*[~～]\s*(?=\d)"), "–"),
    (re.compile(r"(?<=\d)\s*\*\s*(?=\d)"), " × "),
    (re.compile(r"^\s*(?:#+|[-+*>]|\d+\.)\s+|[*`~]"), ""),
)
# System voices read angle and square brackets as commands.
_SILENT = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{C}\ufe0f<>\[\]_|\\]")


class Sentence(NamedTuple):
    words: str
    """Empty if there are only cues."""
    cues: tuple[str, ...] = ()


def sentences_of(text: str, *, is_whole: bool, with_actions: bool = False) -> list[Sentence]:
    # A cue can hold a full stop, so each stands aside as one character until the text is cut.
    text = without_actors(text)
    cues = [tuple(cues_in(found[0])) for found in CUE.finditer(text)]
    prose = without_cues(CUE.sub("\0", text.replace("\0", "")), streaming=not is_whole)
    prose = _without_panels(_UNSPOKEN.sub(lambda it: "\n" + _marks(it[0]), prose))
    if not with_actions:
        prose = _without_actions(prose + "\n" * is_whole)
    sentences, waiting = [], list[str]()
    for part in _parts(prose + "\n" * is_whole):
        for _mark in range(part.count("\0")):
            waiting += cues.pop(0)
        if words := _spoken(part.replace("\0", "")):
            sentences.append(Sentence(words, tuple(waiting)))
            waiting = []
    return sentences + [Sentence("", tuple(waiting))] * bool(waiting and is_whole)


def _without_panels(text: str) -> str:
    kept, depth, at = "", 0, 0
    for edge in _PANEL.finditer(text):
        kept += _marks(text[at : edge.end()]) if depth else text[at : edge.start()] + "\n"
        depth, at = max(0, depth + (-1 if edge[1] else 1)), edge.end()
    return kept if depth else kept + text[at:]


def _marks(text: str) -> str:
    """The cues of text that is not spoken."""
    return "\0" * text.count("\0")


def _without_actions(text: str) -> str:
    """Asterisks also mark stress, which can hold the meaning. So only what stands apart goes."""
    kept, at = "", 0
    for found in _STARRED.finditer(text):
        kept, at = kept + text[at : found.start()], found.end()
        if _TOO_SOON.match(text, at):
            # What it is depends on what is still to come.
            return kept
        is_ended = not found[1][-1:].isalnum()
        is_inside = _IN_SENTENCE.search(kept[-8:]) or (not is_ended and _GOES_ON.match(text, at))
        kept += found[1] if is_inside or _DENIAL.fullmatch(found[1]) else _marks(found[1])
    return kept + text[at:]


def _parts(text: str) -> Iterator[str]:
    """Each finished sentence. A run-on one is cut where a breath would be."""
    start = 0
    while True:
        window = text[start : start + LONGEST_SENTENCE + 1]
        ends = (it.end() for it in _END.finditer(window) if not _NO_END.search(window[: it.end()]))
        if not (end := next(ends, 0)):
            if len(window) <= LONGEST_SENTENCE:
                return
            end = breath.end() if (breath := _BREATH.match(window)) else LONGEST_SENTENCE
        yield window[:end]
        start += end


def _spoken(part: str) -> str:
    for pattern, replacement in _MARKUP:
        part = pattern.sub(replacement, part)
    words = " ".join(_SILENT.sub(" ", html.unescape(part)).replace("&", "＆").split())
    return words if any(map(str.isalnum, words)) else ""


def language_of(words: str) -> str:
    """`ja`, `ko`, `zh`, or empty for any other script."""
    scripts = {"ja": "[\u3041-\u30ff]", "ko": "[\uac00-\ud7a3]", "zh": "[\u4e00-\u9fff]"}
    return next((language for language, it in scripts.items() if re.search(it, words)), "")
