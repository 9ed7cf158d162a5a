"""Reading a small file whose loss is too slight to keep the window shut for."""

from pathlib import Path
from typing import TypeVar

from nagori.companion.events import Events
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import read_json
from nagori.store.home import Home

T = TypeVar("T")


def read_or_set_aside(path: Path, shape: type[T], home: Home, events: Events) -> T | None:
    """`None` if it is missing or damaged. A damaged one goes to the trash, and the user is told."""
    try:
        return read_json(path, shape) if path.exists() else None
    except NagoriError:
        message = _("{file} could not be read, so it was moved to {place}.")
        events.fault(NagoriError(message.format(file=path.name, place=home.throw_away(path))))
        return None
