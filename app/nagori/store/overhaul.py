"""Work that rewrites the home, such as a restore, and so runs while nothing else has it open."""

from collections.abc import Callable
from dataclasses import dataclass

from nagori.domain.progress import Report
from nagori.store.home import Home


@dataclass(frozen=True)
class Overhaul:
    title: str
    work: Callable[[Home, Report], str]
    """Blocks, and returns what to tell the user. Cancel ends it at its next report."""
