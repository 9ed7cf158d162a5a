"""The user's Chromium, driven from a thread of its own.

Playwright starts a process through asyncio, which the window's event loop cannot do on Windows.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TypeVar

from playwright.async_api import BrowserContext, Error, Page, ViewportSize, async_playwright

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon
from nagori.web.gate import USER, Gate
from nagori.web.guard import Guard
from nagori.web.tab import Tab

T = TypeVar("T")

MOST_TABS = 6
SECONDS = 45
"""For one tool, starting the browser included."""
CLOSING_SECONDS = 10
HIDDEN_SIZE = ViewportSize(width=1280, height=800)
SHOWN_SIZE = ViewportSize(width=880, height=550)
"""A larger window would hide the card that asks for approval, and run off a laptop's screen."""

_FLAGS = (
    # These three leave it no way out but the gate.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    # It would tell Google of each form, and ask who is signed in. The guard refuses this name.
    "--autofill-server-url=https://off.localhost/",
    "--gaia-url=https://off.localhost/",
    "--window-position=0,0",
)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


def _has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _can_sandbox() -> bool:
    """Chromium refuses to start its sandbox for root."""
    return sys.platform != "linux" or os.geteuid() != 0


class Browser:
    def __init__(self, program: str, profile: Path, guard: Guard, *, is_shown: bool) -> None:
        self._program, self._profile, self._is_shown = program, profile, is_shown
        self._gate, self._tabs = Gate(guard), dict[str, Tab]()
        self._spare: list[Page] = []
        self._launching: asyncio.Task[BrowserContext] | None = None
        self._loop, self._ended, self._parts = _new_loop(), asyncio.Event(), AsyncExitStack()
        self._thread = threading.Thread(target=self._run, name="browser", daemon=True)
        self._thread.start()

    async def use(self, chat: str, work: Callable[[Tab], Awaitable[T]]) -> T:
        """Run `work` on the browser's thread, with this chat's tab."""
        closed = NagoriError(_("The browser was closed."))
        if self._ended.is_set():
            raise closed
        future = asyncio.run_coroutine_threadsafe(self._use(chat, work), self._loop)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), SECONDS)
        except TimeoutError:
            raise NagoriError(_("The browser took too long.")) from None
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise closed from None

    async def close(self) -> None:
        self._loop.call_soon_threadsafe(self._ended.set)
        await in_daemon(lambda: self._thread.join(CLOSING_SECONDS))

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._live())

    async def _live(self) -> None:
        await self._ended.wait()
        if self._launching:
            await asyncio.wait([self._launching])
        with suppress(Error):
            await self._parts.aclose()

    async def _use(self, chat: str, work: Callable[[Tab], Awaitable[T]]) -> T:
        try:
            return await work(await self._tab(chat))
        except Error as error:
            cause = error.message.partition("\n")[0].split(": ", 1)[-1][:300]
            raise NagoriError(_("The browser failed: {cause}").format(cause=cause)) from error

    async def _tab(self, chat: str) -> Tab:
        self._launching = self._launching or asyncio.create_task(self._launch())
        # Stop must not leave a browser half started.
        context = await asyncio.shield(self._launching)
        tab = self._tabs.pop(chat, None)
        if not (tab and tab.is_open):
            tab = Tab(await self._blank(context), self._gate)
        self._tabs[chat] = tab
        if len(self._tabs) > MOST_TABS:
            await self._tabs.pop(next(iter(self._tabs))).close()
        return tab

    async def _blank(self, context: BrowserContext) -> Page:
        """It replaces the tab that the browser starts with, which warns of our flags."""
        spare, self._spare = self._spare, []
        page = await context.new_page()
        for unused in (it for it in spare if it.url == "about:blank"):
            await unused.close()
        return page

    async def _launch(self) -> BrowserContext:
        try:
            await self._parts.aclose()
            context = await self._context()
        except BaseException:
            self._forget()
            raise
        # The owner may close its window.
        context.on("close", lambda _context: self._forget())
        self._parts.push_async_callback(context.close)
        self._spare = context.pages[:1]
        return context

    async def _context(self) -> BrowserContext:
        address = await self._gate.open()
        self._parts.callback(self._gate.close)
        playwright = await self._parts.enter_async_context(async_playwright())
        is_shown = self._is_shown and _has_screen()
        return await playwright.chromium.launch_persistent_context(
            self._profile,
            executable_path=self._program,
            headless=not is_shown,
            chromium_sandbox=_can_sandbox(),
            args=_FLAGS,
            proxy={
                "server": address,
                "username": USER,
                "password": self._gate.password,
                # Chromium would otherwise reach loopback and link-local addresses directly.
                "bypass": "<-loopback>",
            },
            accept_downloads=False,
            service_workers="block",
            viewport=SHOWN_SIZE if is_shown else HIDDEN_SIZE,
        )

    def _forget(self) -> None:
        self._launching = None
        self._tabs.clear()
