"""Traits: how the user likes things done. A model reports each sighting, and code judges."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from nagori.domain.i18n import N_
from nagori.domain.memory import Add, Edit, Item, Refusal, Restore, Step, Trash
from nagori.memory import places
from nagori.memory.files.values import digest_of
from nagori.memory.state import Memory

TAG = "userTrait"
PLACE = places.TRAITS
AVOID, CONFIRMED = "avoid", "confirmed"
"""An item's `subtype`: the user rejected it, or stated it. Its `title` says when it holds."""

SIGHTINGS = 3
UNSEEN = timedelta(30)
KEPT_OUT = timedelta(30)
"""For so long, what was deleted or rejected is not learned again."""
LONGEST = 200
MOST_LINES = 4

Standing = Literal["tentative", "confirmed", "avoid", "retired"]

TOO_LONG = N_("A trait is one short sentence.")
NO_CONDITIONS = N_("Two traits that conflict each need a “when”.")

_FIELD = re.compile(r"\s*[-*]?\s*(seen|avoid|when|unlike)\s*[:：]\s*(.*)", re.IGNORECASE)
_FRAMING = re.compile(
    r"\b(?:the|an?|user|when|while|(?:prefer|like|want|enjoy|use)s?)\b"
    r"|用户|喜欢|喜爱|偏好|偏爱|希望(?![すし])|想要|(?<!目)的|时候?$|ユーザー[はが]|の?とき$"
    r"|(?:を(?:好|望)(?:む|みます|んでい(?:る|ます))|を希望(?:する|します)"
    r"|(?:の方|のほう)?が(?:好き|好み|いい|良い|欲しい|ほしい)(?:です|だ)?)\W*$"
)
"""It is matched against Simplified characters. A denial has another ending, and so it stays."""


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
    known = _alike(text, when, memory, is_rejection=is_rejection)
    if not is_rejection:
        rejection = _opposite(item, memory)
        if _stands_firm(rejection, day) or (not known and _was_just_deleted(item, memory)):
            return []
        if rejection and known and sightings(known) + 1 >= SIGHTINGS:
            item = replace(item, replaces=(rejection.id,))
    item = replace(item, id=known.id if known else _free_id(item, memory))
    steps: list[Step] = [Edit(item.id, title=when)] if known and when and not known.title else []
    opposed = other.get("unlike", text * is_rejection)
    rival = _alike(opposed, other.get("when", ""), memory, is_rejection=False)
    rival = rival or _alike(opposed, "", memory, is_rejection=False)
    if rival is None or rival is known:
        return [Add(item), *steps]
    if is_rejection and not when:
        ended = {rival.id, *(it.id for it in _worded(opposed, memory.at(PLACE), avoid=False))}
        return [Add(replace(item, replaces=tuple(sorted(ended)))), *steps]
    own_when, its_when = when or (known.title if known else ""), other.get("when") or rival.title
    if not (own_when and (its_when or is_rejection)) or own_when == its_when:
        return None
    return [Add(item), *steps, *[Edit(rival.id, title=its_when)] * (its_when != rival.title)]


def stating(trait: Item, memory: Memory) -> list[Step]:
    """For one that the user typed. It may be there already, and it ends its opposite."""
    known = _alike(trait.text, trait.title, memory, is_rejection=trait.subtype == AVOID)
    id, opposite = known.id if known else _free_id(trait, memory), _opposite(trait, memory)
    added = Add(replace(trait, id=id, replaces=(opposite.id,) if opposite else ()))
    return [added, Restore(id), Edit(id, text=trait.text, title=trait.title, subtype=trait.subtype)]


def unopposed(traits: Sequence[Item]) -> list[Item]:
    """Without those that a model has seen, but that the user's rejection still outweighs."""
    avoided = {_claim(it) for it in traits if it.subtype == AVOID}
    return [it for it in traits if it.subtype or not avoided or _claim(it) not in avoided]


def _opposite(trait: Item, memory: Memory) -> Item | None:
    others = (it for it in memory.at(PLACE) if (it.subtype == AVOID) != (trait.subtype == AVOID))
    return next((it for it in others if _claim(it) == _claim(trait)), None)


def _claim(trait: Item) -> tuple[Sequence[str], Sequence[str]]:
    return _gist(trait.text), _gist(trait.title)


def _stands_firm(rejection: Item | None, day: date) -> bool:
    """What the user typed or pinned never gives way to a model's impressions."""
    if rejection is None:
        return False
    return rejection.pinned or not rejection.origins or day - last_seen(rejection) < KEPT_OUT


def _was_just_deleted(trait: Item, memory: Memory) -> bool:
    trashed = (it for it in memory.items.values() if it.place == PLACE and it.trashed)
    ids = {it.id for it in _worded(trait.text, trashed, avoid=False)}
    lately = (it for it in memory.changes if trait.day - it.at.date() < KEPT_OUT) if ids else ()
    return any(isinstance(step, Trash) and step.item in ids for it in lately for step in it.steps)


def _free_id(trait: Item, memory: Memory) -> str:
    """A trait that was deleted or ended starts over, as does one for another occasion."""

    def is_spent(known: Item) -> bool:
        return known.id not in memory.live or _gist(known.text) == _gist(trait.text)

    id = trait.id
    while id in memory.items and is_spent(memory.items[id]):
        id = digest_of([id])
    return id


def _alike(text: str, when: str, memory: Memory, *, is_rejection: bool) -> Item | None:
    """A sighting on another occasion bears out nothing about this one."""
    worded = _worded(text, memory.at(PLACE), avoid=is_rejection)
    same = [it for it in worded if _gist(it.title) == _gist(when)]
    return next(iter(same or [it for it in worded if not (when and it.title)]), None)


def _worded(text: str, traits: Iterable[Item], *, avoid: bool) -> list[Item]:
    """Models seldom repeat a wording exactly. One word that differs can be the whole point."""
    return [it for it in traits if (it.subtype == AVOID) == avoid and _gist(it.text) == _gist(text)]


@lru_cache(maxsize=4096)
def _gist(text: str) -> tuple[str, ...]:
    """Small words stay, since "more" or "not" can be all that tells two traits apart."""
    from nagori.recall.variants import unify
    from nagori.recall.words import fold, runs_of, word_term

    bare = _FRAMING.sub(" ", unify(fold(text)))
    words = runs_of(re.sub(r"(?<=[^\x00-\x7f]) +", "", bare))
    return tuple(word_term(word) or word for word in words) or (text,)
