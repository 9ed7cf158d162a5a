"""The command line."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


@contextmanager
def _loading() -> Iterator[None]:
    """Modules leave no garbage, so the collector need not walk them, now or later."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_on:
            gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `nagori` with these arguments, by default the process's, and return its exit code."""
    # Imported late, since the built-in model's child process imports this package too.
    with _loading():
        from nagori.cli.start import start

    return start(arguments)
