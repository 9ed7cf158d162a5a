"""A diary entry as recall takes it: in passages that are short enough to quote whole."""

import re
from collections.abc import Iterator

from nagori.domain.diary import DIARY, Entry
from nagori.domain.features import Turn
from nagori.domain.memory import Item

LONGEST_PASSAGE = 400
_BOT_SIGNS = 3
"""How many messages at each end of a chat are looked at for one that came from outside."""

_SENTENCE = re.compile(rf".{{1,{LONGEST_PASSAGE}}}?(?:[。！？]+[」』”]?|[.!?]+\s|\n|\Z)", re.DOTALL)
_WORDS = re.compile(rf".{{1,{LONGEST_PASSAGE}}}(?:\s|\Z)|.{{1,{LONGEST_PASSAGE}}}", re.DOTALL)


def may_hear_diary(turn: Turn) -> bool:
    """Not through a bot, where others may read along, nor for another app through the API."""
    size = len(turn.history)
    ends = {*range(size)[:_BOT_SIGNS], *range(size)[-_BOT_SIGNS:]}
    return not any(it.author or it.fingerprint for it in turn.history.read(sorted(ends)))


def passages_of(entry: Entry) -> list[Item]:
    from nagori.recall.masking import mask_secrets

    # Before the cuts, since one could part a password from the words that give it away.
    text = mask_secrets("\n".join(filter(None, (entry.title.strip(), entry.text))))
    passages = [""]
    for sentence in _sentences(text):
        if len(passages[-1]) + len(sentence) > LONGEST_PASSAGE:
            passages.append("")
        passages[-1] += sentence
    spaced = (" ".join(passage.split()) for passage in passages)
    return [
        Item(id=entry.id, place=DIARY, day=entry.day, text=passage)
        for passage in dict.fromkeys(filter(None, spaced))
    ]


def _sentences(text: str) -> Iterator[str]:
    at = 0
    while found := _SENTENCE.match(text, at) or _WORDS.match(text, at):
        at = found.end()
        yield found[0]


def still_says(entry: Entry, quoted: str) -> bool:
    """Whether it has the words that were once recalled from it."""
    return quoted.strip("… ") in " ".join(passage.text for passage in passages_of(entry))
