"""Finding the browser that the user has installed. Nagori never downloads one."""

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
_ON_WINDOWS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_ON_MACOS = ("Chromium", "Google Chrome", "Microsoft Edge")


def browser_program(chosen: str) -> str:
    """The program to drive. Otherwise the error says what is missing."""
    if getattr(sys, "frozen", False):
        raise NagoriError(
            _(
                "This build leaves browser automation out. It needs Nagori installed with pip, "
                "with the extra “browser”."
            )
        )
    if not find_spec("playwright"):
        message = _("Browser automation needs Playwright. Install it with: {command}")
        raise NagoriError(message.format(command=f'"{sys.executable}" -m pip install playwright'))
    # Windows puts quotes around a path that it copies.
    chosen = chosen.strip().strip('"')
    if found := next(filter(None, map(shutil.which, [chosen] if chosen else _usual())), None):
        return found
    if chosen:
        raise NagoriError(_("There is no program at {path}.").format(path=chosen))
    raise NagoriError(
        _("No Chromium, Chrome or Edge was found. Install one, or name its program in “The web…”.")
    )


def _usual() -> Iterator[str]:
    yield from _COMMANDS
    roots = map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"))
    yield from (str(Path(root, it)) for root in roots if root for it in _ON_WINDOWS)
    for root in (Path("/Applications"), Path.home() / "Applications"):
        yield from (str(root / f"{it}.app/Contents/MacOS/{it}") for it in _ON_MACOS)
