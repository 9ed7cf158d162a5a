"""What an import brought in, and what it did not."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

ImportedKind = Literal[
    "card",
    "chat",
    "scene",
    "preset",
    "worldbook",
    "regex",
    "persona",
    "memory",
    "memory_presets",
    "quick_replies",
    "diary",
]


@dataclass(frozen=True)
class Imported:
    kind: ImportedKind
    id: str
    name: str
    character: str = ""
    warnings: tuple[str, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)
    is_new: bool = True
    """If not, it was here before and nothing was added."""
    undo: Callable[[], Awaitable[object]] | None = field(default=None, compare=False)


@dataclass
class Outcome:
    """Filled as an import goes, so that it holds true even if the import is cancelled."""

    imported: list[Imported] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """What a data folder holds that Nagori has no use for."""
    applied: list[str] = field(default_factory=list)
    """The settings that a data folder changed."""
    dating: list[str] = field(default_factory=list)
    """Where the dates of imported notes came from."""
    locked: list[Path] = field(default_factory=list)
    """The files that would give more with Risu's rpack table."""
    is_whole: bool = False

    async def undo_memories(self) -> None:
        """Take back the memories and memory presets. The rest is deleted like anything else."""
        for imported in reversed(self.imported):
            if imported.undo:
                await imported.undo()
