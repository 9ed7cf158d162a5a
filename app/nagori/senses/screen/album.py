"""The pictures that are kept, and the log of those that were sent. All of this blocks."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import SCREEN_PREFIX, Attachment, Zoned
from nagori.store.files import (
    FORMAT,
    advice_without_backup,
    read_json,
    readable_json,
    refuse_newer,
    remove_file,
    replace_file,
)

MOST_PICTURES = 200
MOST_LINES = 1000
LOG_FILE = "log.json"

Cause = Literal["asked", "passive", "glance", "quiet"]


class Shot(Struct, frozen=True, omit_defaults=True):
    id: str
    at: Zoned
    cause: Cause
    subject: str
    sent_to: tuple[str, ...] = ()
    """Each source and model that was given it."""
    as_text: bool = False
    titles: tuple[str, ...] = ()
    """Of the windows in it, for words that are blocklisted later. They go with the picture."""

    def has_expired(self, moment: datetime, hours: int) -> bool:
        return moment - self.at >= timedelta(hours=hours)

    @property
    def file(self) -> str:
        return f"{SCREEN_PREFIX}{self.id}.jpeg"

    def attachment(self, name: str) -> Attachment:
        return Attachment(name, "image/jpeg", self.file)


class _Log(Struct):
    format: int
    shots: list[Shot]


class Album:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / LOG_FILE

    def picture(self, shot: Shot) -> Path:
        return self.folder / Path(shot.file).name

    def text(self, shot: Shot) -> Path:
        """Where what was read off the picture is kept."""
        return self.picture(shot).with_suffix(".txt")

    def read(self) -> list[Shot]:
        if not self.log.exists():
            return []
        log = read_json(self.log, _Log, advice_without_backup)
        refuse_newer(self.log, log.format)
        return log.shots

    def write(self, shots: Sequence[Shot]) -> None:
        replace_file(self.log, readable_json(_Log(FORMAT, list(shots))))

    def thinned(self, shots: Sequence[Shot], moment: datetime, hours: int) -> list[Shot]:
        """Delete the pictures that are too old or too many, and return the lines that stay."""
        young = [it for it in shots if not it.has_expired(moment, hours)]
        # A quiet afternoon must not push out the pictures that chats show.
        kept = set(sorted(young, key=lambda it: (it.cause != "quiet", it.at))[-MOST_PICTURES:])
        names = {path.name for it in kept for path in (self.picture(it), self.text(it))}
        for path in self.folder.glob(f"{SCREEN_PREFIX}*"):
            if path.name not in names:
                remove_file(path)
        lines = [it for it in shots if it.sent_to or it in kept][-MOST_LINES:]
        return [it if it in kept else replace(it, titles=()) for it in lines]
