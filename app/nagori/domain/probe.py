"""What a child process, in which Qt may abort, finds out about the desktop for the doctor."""

import os
import sys

from msgspec import Struct

PROBE_FLAG = "--probe-desktop"


def has_display() -> bool:
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return named or sys.platform in ("win32", "darwin")


class Displays(Struct, frozen=True, tag=True):
    platform: str
    sizes: tuple[str, ...]


class Fonts(Struct, frozen=True, tag=True):
    lacking: tuple[str, ...]
    """The languages with letters that no font has."""


class Sound(Struct, frozen=True, tag=True):
    speakers: int
    microphones: int


Probed = Displays | Fonts | Sound
