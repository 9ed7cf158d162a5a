"""Where a command reads and writes: this process's terminal, or another's."""

import io
import os
import sys
from typing import Protocol

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon


class Console(Protocol):
    def out(self, text: str) -> None:
        """Write a result, at once and as it is."""

    def err(self, text: str) -> None:
        """Write a line of progress or an error."""

    async def read_line(self) -> str:
        """The next line of input, or an empty string at its end."""

    async def variable(self, name: str) -> str:
        """From the environment that the command was typed in."""


class Terminal:
    def __init__(self) -> None:
        # Pipes on Windows would otherwise use a legacy code page.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")

    def out(self, text: str) -> None:
        try:
            print(text, end="", flush=True)
        except OSError as error:
            # Or the text that is still buffered would fail again, with a traceback, at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            message = _("Could not write the output: {cause}.")
            raise NagoriError(message.format(cause=error.strerror)) from None

    def err(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def wait_for_line(self) -> str:
        try:
            return sys.stdin.readline()
        except UnicodeDecodeError:
            raise NagoriError(_("The input is not UTF-8 text.")) from None

    async def read_line(self) -> str:
        return await in_daemon(self.wait_for_line)

    async def variable(self, name: str) -> str:
        return os.environ.get(name, "")
