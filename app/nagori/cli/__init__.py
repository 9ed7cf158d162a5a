"""The command line."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `nagori` with these arguments, by default the process's, and return its exit code."""
    # Imported late, since the built-in model's child process imports this package too.
    from nagori.cli.start import start

    return start(arguments)
