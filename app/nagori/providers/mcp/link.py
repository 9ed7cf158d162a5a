"""The tie to one approved server, which outlasts its hangs and deaths."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import PureWindowsPath
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from nagori.domain.audit import Sent, record
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.logs import SERVERS, Public
from nagori.domain.mcp import Launch, ServerTool
from nagori.providers.hosts import server_of
from nagori.providers.mcp.log import Log

if TYPE_CHECKING:
    from nagori.providers.mcp.session import Session

START_SECONDS = 120.0
"""The first start may have to download the server."""
LIST_SECONDS = 8.0

State = Literal["stopped", "starting", "running", "failed"]


class LostError(NagoriError):
    """The server is gone, so its session is of no more use."""


def place_of(launch: Launch) -> str:
    """Its host, or its program's name. The rest of either may hold a secret."""
    return server_of(launch.url) or PureWindowsPath(launch.command).name


def _load_sdk() -> ModuleType:
    from nagori.providers.mcp import session

    return session


class Link:
    def __init__(self, launch: Launch, log: Log, changed: Callable[[], None]) -> None:
        self.launch, self.log = launch, log
        self.state: State = "stopped"
        self.since = time.monotonic()
        self.fault = ""
        self.tools: list[ServerTool] = []
        """As last listed. They stay when it dies, so that the next call can start it again."""
        self.failed_starts = 0
        """In a row."""
        self.settled = asyncio.Event()
        """Set unless it is starting."""
        self.settled.set()
        self._changed = changed
        self._session: Session | None = None
        self._ending = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._calls = 0

    @property
    def place(self) -> str:
        return self.log.mask(place_of(self.launch))

    def start(self) -> None:
        if self.state in ("stopped", "failed"):
            self._ending = asyncio.Event()
            self._task = asyncio.create_task(self._live(self._task, self._ending))
            self._become("starting", _("Starting…"))
            record(Sent(purpose="connect", host=self.place))

    def stop(self) -> None:
        if self.state != "stopped":
            self._become("stopped", _("Stopped."))

    async def close(self) -> None:
        """Stop, and wait until its processes are gone."""
        self.stop()
        if self._task:
            await asyncio.wait([self._task])

    def _become(self, state: State, news: str) -> None:
        if self.state == "starting" and state != "stopped":
            self.failed_starts = self.failed_starts + 1 if state == "failed" else 0
        if state in ("stopped", "failed"):
            self._session = None
            self._ending.set()
        self.state, self.since = state, time.monotonic()
        self.fault = self.log.mask(news) if state == "failed" else ""
        (self.settled.clear if state == "starting" else self.settled.set)()
        self.log.add(f"— {news}")
        SERVERS.note(
            "The MCP server %s is %s, with %s tools", self.place, Public(state), len(self.tools)
        )
        self._changed()

    async def _live(self, before: "asyncio.Task[None] | None", ending: asyncio.Event) -> None:
        def fail(why: str) -> None:
            if not ending.is_set():
                self._become("failed", why)

        def opened(session: "Session", tools: list[ServerTool]) -> None:
            deadline.cancel()
            if not ending.is_set():
                self._session, self.tools = session, tools
                self._become("running", _("Connected."))

        deadline = asyncio.get_running_loop().call_later(START_SECONDS, fail, _late(START_SECONDS))
        try:
            if before:
                # It may still hold a port or a lock.
                await asyncio.wait([before])
            sdk = await asyncio.to_thread(_load_sdk)
            if not ending.is_set():
                await sdk.converse(self.launch, self.log, ending, opened)
        except Exception as error:
            fail(str(error))
        finally:
            deadline.cancel()

    async def revive(self, seconds: float) -> None:
        """Make sure that it answers, starting it again if need be, and that `tools` is current."""
        # A server that does one thing at a time cannot answer while another chat's call runs.
        if (session := self._session) and not self._calls:
            try:
                async with asyncio.timeout(LIST_SECONDS):
                    tools = await session.tools()
            except (NagoriError, TimeoutError) as error:
                self._lose(session, str(error) or _late(LIST_SECONDS))
            else:
                if tools != self.tools:
                    self.tools = tools
                    self._changed()
        if self.state == "failed":
            self.start()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.settled.wait(), max(seconds, LIST_SECONDS))
        if not self._session:
            raise NagoriError(self.fault or _("The server is not running."))

    async def call(self, tool: str, arguments: dict[str, Any], seconds: float) -> str:
        """A call is never sent twice, since the server may have acted on it."""
        if not (session := self._session):
            raise NagoriError(self.fault or _("The server is not running."))
        self.log.add(f"→ {tool}")
        size = len(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
        record(Sent(purpose="tool", host=self.place, tool=tool, size=size))
        self._calls += 1
        try:
            async with asyncio.timeout(seconds) as limit:

                def alive() -> None:
                    with suppress(RuntimeError):
                        limit.reschedule(asyncio.get_running_loop().time() + seconds)

                return self.log.mask(await session.call(tool, arguments, alive))
        except (TimeoutError, LostError) as error:
            why = str(error) or _late(seconds)
            self._lose(session, why)
            note = _("The call may or may not have taken effect. The next one restarts the server.")
            raise NagoriError(f"{self.log.mask(why)} {note}") from None
        except NagoriError as error:
            raise NagoriError(self.log.mask(str(error))) from None
        finally:
            self._calls -= 1

    def _lose(self, session: "Session", why: str) -> None:
        if session is self._session:
            self._become("failed", why)


def _late(seconds: float) -> str:
    return _("The server did not answer within {seconds} s.").format(seconds=f"{seconds:g}")
