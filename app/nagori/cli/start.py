"""From the arguments to a face or a command, with the home's lock held."""

import asyncio
import gc
import locale
import logging
import os
import signal
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from nagori.cli.console import Terminal
from nagori.cli.owner import POLL_SECONDS, hosting, request, visit
from nagori.cli.running import is_off_the_record, relay_news, run_command
from nagori.companion.companion import Companion
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.privacy import may_log_to_file, unrecorded
from nagori.domain.probe import PROBE_FLAG, has_display
from nagori.store.catalogues import language_for, speak
from nagori.store.files import writing
from nagori.store.home import Home
from nagori.store.migrations import is_newer, make_ready
from nagori.store.ring import catch_everything

OWNER_SECONDS, QUIET_SECONDS = 30, 2
BACKGROUND_SECONDS = 20
INTERRUPTED = 130


def start(given: Sequence[str] | None) -> int:
    arguments = list(sys.argv[1:] if given is None else given)
    if arguments == [PROBE_FLAG]:
        from nagori.devices.probe import main as probe

        return probe()
    terminal = Terminal()
    speak(language_for(system_locale()))
    if not arguments and not has_display():
        terminal.err(_("There is no display for the window, so this is a chat in the terminal."))
        arguments = ["chat"]
    flags = _flags_in(arguments)
    try:
        if flags.run_alone:
            return flags.run_alone(flags, terminal) or 0
        return _own_or_visit(Home.default(), arguments, flags, terminal)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        terminal.err(str(explained(error)))
        return 1


def _flags_in(arguments: list[str]) -> Namespace:
    """The window does not wait for every command to be loaded and described."""
    if not arguments:
        return Namespace(run=None, run_alone=None)
    from nagori.cli.arguments import parser

    return parser(Path.cwd()).parse_args(arguments)


def _own_or_visit(home: Home, arguments: list[str], flags: Namespace, terminal: Terminal) -> int:
    began, is_told = time.monotonic(), False
    while (waited := time.monotonic() - began) < OWNER_SECONDS:
        if waited > QUIET_SECONDS and not is_told:
            terminal.err(
                _("Waiting for the Nagori that is using {folder}…").format(folder=home.root)
            )
            is_told = True
        if lock := home.claim():
            try:
                return _own(home, flags, terminal)
            finally:
                lock.release()
        if (code := visit(home, arguments, terminal)) is not None:
            return code
        request(home)
        time.sleep(POLL_SECONDS)
    raise unanswered(home)


def unanswered(home: Home) -> NagoriError:
    message = _(
        "Another Nagori is using {folder} and does not answer. If it is restoring, upgrading or "
        "erasing, let it finish. Otherwise close it. Then try again."
    )
    return NagoriError(message.format(folder=home.root))


def _own(home: Home, flags: Namespace, terminal: Terminal) -> int:
    # A newer home is refused below, and gets not even a log.
    if not is_newer(home):
        _log_to(home.root / "logs" / "nagori.log")
    if flags.run:
        if account := make_ready(home):
            terminal.err(account)
        return asyncio.run(_unless_ended(_command(home, flags, terminal)))
    # The window collects garbage by its own timer, and loading it makes none.
    gc.disable()
    from nagori.ui.app import run_window

    return run_window(home, hosting)


async def _unless_ended(command: Awaitable[int]) -> int:
    """A service manager or a closed terminal ends it as cleanly as Ctrl+C, plugins and all."""
    task, received = asyncio.ensure_future(command), list[int]()

    def end(number: int) -> None:
        if not received:
            task.cancel()
        received.append(number)

    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGHUP):
            # Unless nohup, or a program that calls `main`, has other plans for it.
            if signal.getsignal(number) == signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(number, end, number)
    try:
        return await task
    except asyncio.CancelledError:
        if not received:
            raise
        return 128 + received[0]


async def _command(home: Home, flags: Namespace, terminal: Terminal) -> int:
    companion = Companion(home)
    companion.speak(system_locale())
    relay_news(companion, terminal)
    patience = 0
    try:
        await companion.open()
        async with hosting(companion):
            code = await run_command(companion, flags, terminal)
        patience = BACKGROUND_SECONDS
    finally:
        with unrecorded(is_off_the_record(flags)):
            await companion.close(patience)
    return code


def _log_to(path: Path) -> None:
    file: logging.Handler = logging.NullHandler()
    # A disk with no room for the log is no reason to keep the user from their data.
    with suppress(NagoriError), writing(path):
        file = RotatingFileHandler(path, maxBytes=1 << 20, backupCount=2, encoding="utf-8")
    file.addFilter(lambda _record: may_log_to_file())
    logging.raiseExceptions = False
    logging.basicConfig(handlers=[file], format="%(asctime)s %(name)s: %(message)s", force=True)
    catch_everything()


def system_locale() -> str:
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
