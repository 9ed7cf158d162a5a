"""Echoes: a few short phrases for what is on the character's mind."""

from collections.abc import Sequence
from datetime import date, timedelta

from nagori.domain.memory import Edit, Item, Step, Trash
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.state import Memory

FEWEST, MOST = 3, 5
LONGEST = 60
LASTS = timedelta(14)
"""How long one stays without being renewed, and how long a dismissed one is kept out."""


def on_mind(memory: Memory, today: date) -> list[Item]:
    """The pins, and then the newest."""
    held, shut = memory.at(places.ECHOES), memory.unquotable
    sound = [it for it in held if not any(origin.mark in shut for origin in it.origins)]
    pins = [it for it in sound if it.pinned][-MOST:]
    fresh = [it for it in sound if not it.pinned and today - it.day <= LASTS]
    room = MOST - len(pins)
    return pins + (sorted(fresh, key=lambda it: it.day)[-room:] if room else [])


def phrase(echo: Item) -> str:
    """One that was typed into the file can be of any length."""
    return excerpt(echo.words, (), 2 * LONGEST)


def spell_echoes(echoes: Sequence[Item]) -> str:
    return "\n".join(f"- {phrase(echo)}" for echo in echoes)


def dismissing(echo: Item, today: date) -> list[Step]:
    """Its day becomes the one from which it is kept out."""
    return [Edit(echo.id, day=today, pinned=False), Trash(echo.id)]
