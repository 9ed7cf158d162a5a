"""The process that owns a home runs the commands of any other that wants it."""

import asyncio
import json
import os
import secrets
import threading
import time
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from nagori.cli.console import Console
from nagori.cli.running import relay_news, run_command
from nagori.companion.companion import Companion
from nagori.companion.events import SettingChanged
from nagori.companion.security.options import GUESTS
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import SERVERS
from nagori.domain.progress import in_daemon
from nagori.store.files import read_json, readable_json, replacing
from nagori.store.home import Home

KNOCK_SECONDS = 5
POLL_SECONDS = 0.05
REQUEST_SECONDS = 0.25
ERRAND = "--errand"
"""In place of a command: the next argument is a call from `nagori mcp`."""


class Visitor(Protocol):
    def out(self, text: str) -> None: ...

    def err(self, text: str) -> None: ...

    def wait_for_line(self) -> str: ...


class Connection(Protocol):
    """A socket's, or on Windows a named pipe's. The two have no public class in common."""

    def send_bytes(self, data: bytes, /) -> None: ...

    def recv_bytes(self) -> bytes: ...

    def close(self) -> None: ...


class _Door(Struct):
    """Where the owner listens, and the secret that only the home's user can read."""

    address: str
    secret: bytes


def _send(connection: Connection, *message: object) -> None:
    # JSON rather than the connection's own pickles, which could run code.
    connection.send_bytes(json.dumps(message).encode())


def _receive(connection: Connection) -> Any:
    return json.loads(connection.recv_bytes())


def _knock(door: _Door) -> Connection:
    """An owner that is frozen never answers, and `Client` would wait for good."""
    answer: Future[Connection] = Future()

    def knock() -> None:
        try:
            answer.set_result(Client(door.address, authkey=door.secret))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=knock, daemon=True).start()
    return answer.result(KNOCK_SECONDS)


def request(home: Home) -> None:
    """Ask those that only borrow the home to give it up, and to leave it alone for a moment.

    The sign is a date ahead on the lock, since nothing may be written into a home that is being
    restored. It runs out by itself if the process that asked has died.
    """
    until = time.time() + REQUEST_SECONDS
    with suppress(OSError):
        os.utime(home.lock, (until, until))


def is_requested(home: Home) -> bool:
    with suppress(OSError):
        # A date much further ahead comes from a clock that was set back.
        return 0 < home.lock.stat().st_mtime - time.time() < 2 * REQUEST_SECONDS
    return False


def visit(home: Home, arguments: list[str], terminal: Visitor) -> int | None:
    """Have the owner run a command. `None` means that it takes no guests just now."""
    try:
        door = read_json(home.door, _Door)
        connection = _knock(door)
        _send(connection, arguments, str(Path.cwd()))
        _receive(connection)
    except (NagoriError, OSError, EOFError, AuthenticationError):
        return None
    with closing(connection), suppress(EOFError, ConnectionError):
        while True:
            match _receive(connection):
                case ["out", text]:
                    terminal.out(text)
                case ["err", text]:
                    terminal.err(text)
                case ["read"]:
                    _send(connection, terminal.wait_for_line())
                case ["variable", name]:
                    _send(connection, os.environ.get(name, ""))
                case ["exit", int(code)]:
                    return code
    raise NagoriError(_("Nagori was closed before the command finished."))


class _Guest:
    """The `Console` of another process. Sending waits in a thread, so a slow reader costs none."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sender = ThreadPoolExecutor(1)
        self._lines: asyncio.Queue[str] = asyncio.Queue()

    def tell(self, *message: object) -> None:
        self._sender.submit(_send, self._connection, *message)

    def out(self, text: str) -> None:
        self.tell("out", text)

    def err(self, text: str) -> None:
        self.tell("err", text)

    async def hear(self) -> Any:
        return await in_daemon(lambda: _receive(self._connection))

    async def read_line(self) -> str:
        self.tell("read")
        return await self._lines.get()

    async def variable(self, name: str) -> str:
        self.tell("variable", name)
        return await self._lines.get()

    async def attend(self, command: asyncio.Task[int]) -> None:
        """Take the guest's input, and cancel its command if it hangs up."""
        with suppress(EOFError, OSError):
            while True:
                self._lines.put_nowait(*await self.hear())
        command.cancel()

    def leave(self) -> None:
        self._sender.submit(self._connection.close)
        self._sender.shutdown(wait=False)


async def _obey(companion: Companion, guest: _Guest, flags: Namespace) -> None:
    """Run a guest's command, for as long as the owner allows guests."""

    def is_refused() -> bool:
        return not companion.preferences.get(GUESTS)

    SERVERS.note("Another process sent a command; refused: %s", is_refused())
    if not is_refused():
        stop_news = relay_news(companion, guest)
        command = asyncio.create_task(run_command(companion, flags, guest))
        attending = asyncio.create_task(guest.attend(command))
        stop_watch = companion.events.on(
            SettingChanged, lambda _it: is_refused() and command.cancel()
        )
        try:
            guest.tell("exit", await command)
            return
        except asyncio.CancelledError:
            if not is_refused():
                raise
        finally:
            attending.cancel()
            stop_news()
            stop_watch()
    guest.err(
        _("The open Nagori takes no commands. Close it, or allow them in its security centre.")
    )
    guest.tell("exit", 1)


async def _run_errand(companion: Companion, flags: Namespace, console: Console) -> None:
    from nagori.server.mcp.answering import answer
    from nagori.server.mcp.errands import Errand

    console.out(await answer(companion, msgspec.json.decode(flags.errand, type=Errand)))


def _flags_in(arguments: list[str], folder: str) -> Namespace:
    if arguments[:1] == [ERRAND]:
        return Namespace(run=_run_errand, errand=arguments[1])
    from nagori.cli.arguments import parser

    return parser(Path(folder)).parse_args(arguments)


async def _serve(companion: Companion, guest: _Guest, show: Callable[[], None] | None) -> None:
    try:
        arguments, folder = await guest.hear()
        guest.tell("welcome")
        flags = _flags_in(arguments, folder)
    except (EOFError, OSError):
        return
    except SystemExit:
        # The guest has parsed these already, so it must be another version.
        guest.err(_("The Nagori that is running does not know this command. Close it first."))
        guest.tell("exit", 2)
        return
    if flags.run:
        # The window takes guests before it has read its characters.
        await companion.opened.wait()
        await _obey(companion, guest, flags)
    elif show:
        show()
        guest.tell("exit", 0)
    else:
        guest.err(_("Nagori is running in a terminal. End it there, then open the window."))
        guest.tell("exit", 1)


def _open_door(home: Home, secret: bytes) -> Listener:
    with replacing(home.door) as file:
        # A disk that is full says so here, where the socket would only lack a temporary folder.
        file.write(b" ")
        file.flush()
        listener = Listener(authkey=secret, backlog=16)
        file.write(readable_json(_Door(str(listener.address), secret)))
    return listener


@asynccontextmanager
async def hosting(
    companion: Companion, show: Callable[[], None] | None = None
) -> AsyncIterator[None]:
    """Take guests. A window, which `show` raises, ends theirs with it; a command waits for them."""
    loop = asyncio.get_running_loop()
    visits: set[asyncio.Task[None]] = set()
    leaving = threading.Event()
    secret = secrets.token_bytes(32)
    try:
        listener = await asyncio.to_thread(_open_door, companion.home, secret)
    except NagoriError as error:
        # On a full disk one can still read, export, and empty the trash.
        companion.events.fault(error)
        listener = None
    if listener is None:
        yield
        return

    def admit(connection: Connection) -> None:
        if leaving.is_set():
            connection.close()
            return
        guest = _Guest(connection)
        task = companion.jobs.spawn(_serve(companion, guest, show))
        visits.add(task)
        task.add_done_callback(visits.discard)
        task.add_done_callback(lambda _task: guest.leave())

    def listen() -> None:
        while not leaving.is_set():
            with suppress(OSError, EOFError, AuthenticationError, RuntimeError):
                loop.call_soon_threadsafe(admit, listener.accept())

    threading.Thread(target=listen, daemon=True).start()
    try:
        yield
        while visits and show is None:
            await asyncio.wait(visits)
    finally:
        leaving.set()
        with suppress(OSError):
            companion.home.door.unlink()
        listener.close()
