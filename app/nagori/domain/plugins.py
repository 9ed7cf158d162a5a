"""Plugins: what a program's manifest says, and the text that it may push."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from nagori.domain.i18n import _

ENTRY_POINTS = "nagori.features"
LONGEST_PUSH = 8000
LONGEST_LIFE = 86_400

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][\w.-]{0,63}\Z")]
Variable = Annotated[str, Meta(pattern=r"\A[A-Za-z_]\w*\Z")]


class Runtime(Struct, frozen=True):
    type: Literal["python", "node", "executable"]
    entry: str
    args: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """The entry, also if it was written on Windows."""
        return self.entry.replace("\\", "/")


class Manifest(Struct, frozen=True):
    id: Name
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    runtime: Runtime
    version: Annotated[str, Meta(max_length=40)] = ""
    description: Annotated[str, Meta(max_length=2000)] = ""
    env: tuple[Variable, ...] = ()
    """The variables that it is given besides the basics."""
    heartbeat: Annotated[float, Meta(gt=0, le=3600)] = 60
    """The seconds of silence after which it counts as hung."""


class Push(Struct, frozen=True):
    content: Annotated[str, Meta(max_length=LONGEST_PUSH)]
    """Empty, it withdraws the text with the same key."""
    ttl: Annotated[float, Meta(gt=0, le=LONGEST_LIFE)] = 60
    key: Annotated[str, Meta(max_length=64)] = ""
    once: bool = False


@dataclass(frozen=True, kw_only=True)
class Found:
    """A program or a package as it stands on disk."""

    id: str
    name: str
    version: str = ""
    description: str = ""
    folder: Path | None = None
    """In `plugins`. A package in Nagori's own environment has none."""
    manifest: Manifest | None = None
    entries: tuple[str, ...] = ()
    """A package's features, each as `module:name`."""
    digest: str = ""
    """An approval covers this and nothing else."""
    fault: str = ""


def silent_for(seconds: float) -> str:
    return _("It did not answer for {seconds} seconds.").format(seconds=f"{seconds:g}")
