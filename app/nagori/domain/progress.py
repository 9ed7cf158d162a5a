"""How long work says where it stands."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct


class Progress(Struct, frozen=True):
    label: str
    done: int = 0
    total: int = 0
    """Zero while the amount of work is unknown."""
    unit: Literal["items", "bytes"] = "items"


Report = Callable[[Progress], None]


def unreported(progress: Progress) -> None:
    """The `Report` for work that nobody watches."""
