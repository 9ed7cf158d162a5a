"""Sharing a budget between lists, so that a long one cannot crowd out the others."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def share_out(lists: Iterable[Iterable[T]], room: int, cost: Callable[[T], int]) -> list[list[T]]:
    """The start of each list. They take turns, and one ends at its first entry that is too big."""
    turns = deque[tuple[Iterable[T], list[T]]]((iter(entries), []) for entries in lists)
    shares = [share for _entries, share in turns]
    while turns:
        entries, share = turn = turns.popleft()
        for entry in entries:
            if (price := cost(entry)) <= room:
                room -= price
                share.append(entry)
                turns.append(turn)
            break
    return shares
