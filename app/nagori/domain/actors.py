"""`<|ACTOR:name|>` cues, by which one reply gives its lines to several speakers."""

import re
from typing import NamedTuple

_ACTOR = re.compile(r"<[|｜]\s*ACTOR\s*[:：]([^<>|｜\n]{0,80}?)(?:[|｜]?>|[|｜](?!$))", re.I)
_BEGUN = re.compile(r"<[|｜]\s*ACTO(?:R[^<>\n]{0,82})?\Z", re.I)


class Speech(NamedTuple):
    actor: str
    """Empty for the reply's own speaker."""
    text: str


def speeches_in(text: str) -> list[Speech]:
    """At least one. A cue that was cut short, or that no words follow, is left out."""
    first, *rest = _ACTOR.split(_BEGUN.sub("", text)) if "<" in text else [text]
    if not rest:
        return [Speech("", first)]
    speeches: list[Speech] = []
    for cue, words in zip(["", *rest[::2]], [first, *rest[1::2]], strict=True):
        actor, words = cue.strip("\"' "), words.strip()
        if words and speeches and speeches[-1].actor == actor:
            speeches[-1] = Speech(actor, f"{speeches[-1].text}\n\n{words}")
        elif words:
            speeches.append(Speech(actor, words))
    return speeches or [Speech("", "")]


def with_actors_named(text: str) -> str:
    """For wherever a reply is plain text."""
    return "\n\n".join(f"{it.actor}: " * bool(it.actor) + it.text for it in speeches_in(text))


def without_actors(text: str) -> str:
    """For a voice, which would only stumble over the names."""
    return _ACTOR.sub("\n\n", _BEGUN.sub("", text))
