"""Running an overhaul from a terminal."""

import time

from filelock import FileLock

from nagori.cli.console import Console
from nagori.cli.owner import KNOCK_SECONDS, POLL_SECONDS, request
from nagori.cli.running import PROGRESS_SECONDS
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress
from nagori.store.home import Home
from nagori.store.migrations import make_ready
from nagori.store.overhaul import Overhaul


def _claim(home: Home) -> FileLock:
    """A process that takes no guests may only have borrowed the home, and is worth waiting for."""
    deadline = time.monotonic() + KNOCK_SECONDS
    while not (lock := home.claim()):
        if home.door.exists() or time.monotonic() > deadline:
            message = _("Nagori is using {folder}. Close it first, or do this in its window.")
            raise NagoriError(message.format(folder=home.root))
        request(home)
        time.sleep(POLL_SECONDS)
    return lock


def carry_out(overhaul: Overhaul, console: Console) -> None:
    """No companion is opened, so it also works on a home that is too damaged for one."""
    home, last_told = Home.default(), time.monotonic()

    def report(progress: Progress) -> None:
        nonlocal last_told
        if time.monotonic() - last_told > PROGRESS_SECONDS:
            last_told = time.monotonic()
            console.err(progress.spelled())

    lock = _claim(home)
    try:
        if account := make_ready(home):
            console.err(account)
        console.out(overhaul.work(home, report) + "\n")
    finally:
        lock.release()
