"""Running one command against an open companion, whoever's terminal it came from."""

import time
from argparse import Namespace
from collections.abc import Callable

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.companion.events import JobsChanged, Notice
from nagori.companion.jobs import explained

PROGRESS_SECONDS = 2.0


def relay_news(companion: Companion, console: Console) -> Callable[[], None]:
    """Write notices and progress to the console until the returned function is called."""
    last_told = time.monotonic()

    def tell_progress(event: JobsChanged) -> None:
        nonlocal last_told
        if companion.jobs.running and time.monotonic() - last_told > PROGRESS_SECONDS:
            last_told = time.monotonic()
            console.err(companion.jobs.running[-1].progress.spelled())

    stops = (
        companion.events.on(Notice, lambda notice: console.err(notice.text)),
        companion.events.on(JobsChanged, tell_progress),
    )

    def stop() -> None:
        for each in stops:
            each()

    return stop


async def run_command(companion: Companion, flags: Namespace, console: Console) -> int:
    try:
        await flags.run(companion, flags, console)
        await companion.flush()
    except BrokenPipeError:
        return 1
    except Exception as error:
        console.err(str(explained(error)))
        return 1
    return 0
