"""The file and line that a line of a command's output points to."""

import re
from contextlib import suppress
from typing import NamedTuple

from nagori.domain.errors import NagoriError
from nagori.workspace.folder import Folder

LONGEST = 1000
"""Of a line. Compilers and test runners name the place near its start."""

_PLACE = re.compile(
    r'File "(?P<quoted>[^"]+)", line (?P<python>\d{1,9})'
    r"|(?<![\w./\\@+~-])(?P<bare>(?:[A-Za-z]:)?[\w./\\@+~-]+)(?:[:(](?P<line>\d{1,9}))?"
)


class Place(NamedTuple):
    name: str
    line: int
    """0 if none is given."""


def place_in(folder: Folder, text: str) -> Place | None:
    """The first that is a file of the project."""
    for found in _PLACE.finditer(text[:LONGEST]):
        with suppress(NagoriError, OSError):
            path = folder.locate(found["quoted"] or found["bare"])
            if path.is_file():
                return Place(folder.name_of(path), int(found["python"] or found["line"] or 0))
    return None
