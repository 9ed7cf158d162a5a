"""Traits: how the user likes things done. A model reports each sighting, and code judges."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Literal

from msgspec.structs import replace

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Edit, Item, Refusal, Step
from nagori.memory import places
from nagori.memory.files.values import digest_of
from nagori.memory.state import Memory

TAG = "userTrait"
PLACE = places.TRAITS
AVOID, CONFIRMED = "avoid", "confirmed"
"""An item's `subtype`: the user rejected it, or stated it. Its `title` says when it holds."""

SIGHTINGS = 3
UNSEEN = timedelta(30)
LONGEST = 200
MOST_LINES = 4

Standing = Literal["tentative", "confirmed", "avoid", "retired"]

TOO_LONG = N_("A trait is one short sentence.")
NO_CONDITIONS = N_("Two traits that conflict each need a “when”.")

_FIELD = re.compile(r"\s*[-*]?\s*(seen|avoid|when|unlike)\s*[:：]\s*(.*)", re.IGNORECASE)
_FRAMING = re.compile(
    r"\b(?:the|an?|user|(?:prefer|like|want|enjoy|use)s?)\b|用[户戶]|喜[欢歡]|偏好|希望|ユーザーは"
)


def sightings(trait: Item) -> int:
    return max(1, len({origin.message for origin in trait.origins}))


def last_seen(trait: Item) -> date:
    return trait.last_recalled or trait.day


def standing_of(trait: Item, today: date) -> Standing:
    """It is derived, so a sighting that is swiped away also takes back what it confirmed."""
    if trait.subtype == AVOID:
        return "avoid"
    if trait.subtype == CONFIRMED or trait.pinned or sightings(trait) >= SIGHTINGS:
        return "confirmed"
    return "retired" if today - last_seen(trait) >= UNSEEN else "tentative"


def trait_item(text: str, day: date, *, when: str = "", subtype: str = "") -> Item:
    """One wording gives one id, so that chats which see the same trait add up their sightings."""
    id = digest_of([PLACE, subtype == AVOID, text.casefold().strip(" .。")])
    return Item(id=id, place=PLACE, day=day, text=text, title=when, subtype=subtype)


def noted(bodies: Iterable[str], memory: Memory, day: date) -> tuple[list[Step], list[Refusal]]:
    """The steps for the lines of a reply's `<userTrait>` blocks."""
    steps: list[Step] = []
    refused: list[Refusal] = []
    lines = [line.strip() for body in bodies for line in body.splitlines()]
    for line in [it for it in lines if it.strip("<!->`")][:MOST_LINES]:
        fields = list(_fields(line))
        if any(len(text) > LONGEST for _name, text in fields):
            refused.append(Refusal(line[:LONGEST], TOO_LONG))
        elif fields and fields[0][0] in ("seen", AVOID):
            new = _sighting(fields, memory.after(*steps), day)
            steps += new or []
            refused += [Refusal(line, NO_CONDITIONS)] * (new is None)
    return steps, refused


def _fields(line: str) -> Iterator[tuple[str, str]]:
    for at, part in enumerate(re.split("[|｜]", line.removeprefix("<!--").removesuffix("-->"))):
        found = _FIELD.match(part)
        name, text = (found[1].lower(), found[2]) if found else ("when" if at else "seen", part)
        if text := " ".join(text.split()):
            yield name, text


def _sighting(fields: list[tuple[str, str]], memory: Memory, day: date) -> list[Step] | None:
    """`None` for a conflict that does not say when each side holds."""
    names = [name for name, _text in fields]
    cut = names.index("unlike") if "unlike" in names else len(fields)
    (kind, text), own, other = fields[0], dict(fields[:cut]), dict(fields[cut:])
    is_rejection, when = kind == AVOID, own.get("when", "")
    item = trait_item(text, day, when=when, subtype=AVOID * is_rejection)
    known = _alike(text, memory, is_rejection=is_rejection)
    item = replace(item, id=known.id) if known else item
    rival = _alike(other.get("unlike", text), memory, is_rejection=False)
    rival = None if rival is known else rival
    steps: list[Step] = [Edit(item.id, title=when)] if known and when and not known.title else []
    if rival is None:
        return [Add(item), *steps]
    if is_rejection and not when:
        return [Add(replace(item, replaces=(rival.id,))), *steps]
    own_when, its_when = when or (known.title if known else ""), other.get("when") or rival.title
    if not (own_when and (its_when or is_rejection)) or own_when == its_when:
        return None
    return [Add(item), *steps, *[Edit(rival.id, title=its_when)] * (its_when != rival.title)]


def _alike(text: str, memory: Memory, *, is_rejection: bool) -> Item | None:
    """Models seldom repeat a wording exactly. One word that differs can be the whole point."""
    wanted = _gist(text)
    for trait in memory.at(PLACE):
        if (trait.subtype == AVOID) == is_rejection and _gist(trait.text) == wanted:
            return trait
    return None


def _gist(text: str) -> list[str]:
    """Small words stay, since "more" or "not" can be all that tells two traits apart."""
    from nagori.recall.words import fold, runs_of, word_term

    bare = _FRAMING.sub(" ", fold(text))
    words = runs_of(re.sub(r"(?<=[^\x00-\x7f]) +", "", bare))
    return [word_term(word) or word for word in words] or [text]
