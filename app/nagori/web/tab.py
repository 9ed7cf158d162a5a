"""One chat's tab in the driven browser. It is used only on the browser's own thread."""

import asyncio
from collections import defaultdict, deque
from contextlib import suppress
from itertools import count

from playwright.async_api import Dialog, Download, Error, Locator, Request
from playwright.async_api import Page as Window

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Image
from nagori.web.gate import Gate
from nagori.web.guard import server_in, web_address
from nagori.web.outline import Line, Target, lines_of, written
from nagori.web.reading import Page

ACTION_MILLISECONDS = 5000
SETTLE_MILLISECONDS = 2000
PAUSE_SECONDS = 0.15
"""For what a click starts, such as a request or a new tab, to begin."""
MOST_DIALOGS = 3

_ERROR_PAGE = "chrome-error://chromewebdata/"


class Tab:
    def __init__(self, window: Window, gate: Gate) -> None:
        self._gate = gate
        self._windows: list[Window] = []
        self._failed: list[Request] = []
        self._downloads: list[Download] = []
        self._said = deque[str](maxlen=MOST_DIALOGS)
        self._numbers = defaultdict[Target, int](count(1).__next__)
        self._adopt(window)

    def _adopt(self, window: Window) -> None:
        self._windows.append(window)
        window.on("popup", lambda popup: self._adopt(popup))
        window.on("requestfailed", lambda request: self._failed.append(request))
        window.on("download", lambda download: self._downloads.append(download))
        window.on("dialog", lambda dialog: self._dismiss(dialog))

    async def _dismiss(self, dialog: Dialog) -> None:
        """The owner approved a click, and not whatever the page asks after it."""
        if dialog.type != "beforeunload":
            fate = "said" if dialog.type == "alert" else "asked, and was answered Cancel"
            self._said.append(f"(The page {fate}: {' '.join(dialog.message.split())[:300]})")
        with suppress(Error):
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    @property
    def is_open(self) -> bool:
        return not all(it.is_closed() for it in self._windows)

    @property
    def _window(self) -> Window:
        return next(it for it in reversed(self._windows) if not it.is_closed())

    async def close(self) -> None:
        for window in self._windows:
            await window.close()

    async def open(self, url: str) -> Page:
        self._begin()
        try:
            await self._window.goto(url, wait_until="domcontentloaded")
        except Error as error:
            # The event that names the failed request may come just after the error.
            await asyncio.sleep(PAUSE_SECONDS)
            await self._raise_for_failure()
            raise error
        return await self._settled()

    async def snapshot(self) -> Page:
        window, lines = self._window, await self._lines()
        for old in [it for it in self._numbers if it.page != window.url]:
            del self._numbers[old]
        text = written(lines, self._numbers.__getitem__)
        if refused := self._refused():
            text = f"(Parts of the page did not load, from: {', '.join(refused[:5])})\n{text}"
        return Page(window.url, await window.title(), "\n".join([*self._said, text]))

    async def screenshot(self) -> Image:
        self._check_page()
        return Image("image/jpeg", await self._window.screenshot(type="jpeg", quality=70))

    async def target(self, number: int, *, is_typing: bool) -> Target:
        """What the model was shown under this number, if the page still has it."""
        target = next((it for it, given in self._numbers.items() if given == number), None)
        if target is None:
            raise NagoriError(f"There is no target @{number}. Take a snapshot.")
        await self._element(target, is_typing=is_typing)
        return target

    async def click(self, target: Target) -> Page:
        element = await self._element(target, is_typing=False)
        self._begin()
        await element.click(timeout=ACTION_MILLISECONDS, no_wait_after=True)
        return await self._settled()

    async def type(self, target: Target, text: str, *, submit: bool) -> Page:
        element = await self._element(target, is_typing=True)
        self._begin()
        if await element.locator("option").count():
            await element.select_option(label=text, timeout=ACTION_MILLISECONDS)
        else:
            await element.fill(text, timeout=ACTION_MILLISECONDS)
        if submit:
            await element.press("Enter")
        return await self._settled()

    async def _element(self, target: Target, *, is_typing: bool) -> Locator:
        if target not in (it.target for it in await self._lines()):
            raise NagoriError(_("The page has changed, so nothing was done."))
        element = self._window.locator(f"aria-ref={target.ref}")
        kind = (await element.get_attribute("type") or "").lower()
        if kind == "file" or (kind == "password" and is_typing):
            raise NagoriError(_("Passwords and files are for you to enter in the browser."))
        return element

    async def _lines(self) -> list[Line]:
        self._check_page()
        window = self._window
        tree = await window.aria_snapshot_json(mode="ai")
        passwords = set()
        for frame in (it for it in window.frames if it.url):
            for box in await frame.locator("input[type=password i]").all():
                passwords.add(" ".join((await box.input_value()).split()))
        return lines_of(tree, window.url, passwords)

    def _check_page(self) -> None:
        """The owner may have opened a file or the browser's settings by hand."""
        if not self._window.url.startswith(("http://", "https://")):
            raise NagoriError(_("No web page is open in the browser."))

    def _begin(self) -> None:
        self._failed.clear()
        self._downloads.clear()
        self._said.clear()

    async def _settled(self) -> Page:
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(Error):
            await self._window.wait_for_load_state("load", timeout=SETTLE_MILLISECONDS)
        await self._raise_for_failure()
        try:
            return await self.snapshot()
        except Error:
            # The page went on to another in the middle of it.
            await self._window.wait_for_load_state("domcontentloaded")
            await self._raise_for_failure()
            return await self.snapshot()

    async def _raise_for_failure(self) -> None:
        if self._downloads:
            raise NagoriError(_("That is a download, and the browser takes none."))
        for request in reversed(self._failed):
            is_page = request.is_navigation_request() and request.frame.parent_frame is None
            if is_page and (fault := self._gate.faults.get(_server(request))):
                # The browser's page of error comes later, and would cut the next visit short.
                with suppress(Error):
                    await request.frame.wait_for_url(_ERROR_PAGE, timeout=SETTLE_MILLISECONDS)
                raise NagoriError(fault)

    def _refused(self) -> list[str]:
        return sorted(self._gate.faults.keys() & set(map(_server, self._failed)))


def _server(request: Request) -> str:
    try:
        return server_in(web_address(request.url))
    except NagoriError:
        return ""
