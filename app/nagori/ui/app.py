"""Running the window on the qasync loop, from start to exit."""

import asyncio
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager
from functools import partial

import qasync
from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import isValid

from nagori.companion.companion import Companion
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError
from nagori.store.home import Home
from nagori.store.overhaul import Overhaul
from nagori.ui.navigator import Work
from nagori.ui.window import Window

Hosting = Callable[[Companion, Callable[[], None]], AbstractAsyncContextManager[None]]

SWITCH_SECONDS = 0.0005
"""Each call from Qt into Python waits this long for a busy thread; the default makes it crawl."""
TRAY_MILLISECONDS = 500
"""The window is drawn first."""


class _App(QApplication):
    quit_wanted = Signal()

    def event(self, event: QEvent) -> bool:
        # As from macOS's Cmd+Q. Qt would only close the windows, which the pet outlives.
        if event.type() == QEvent.Type.Quit:
            self.quit_wanted.emit()
            return True
        return super().event(event)


def run_window(home: Home, hosting: Hosting) -> int:
    """Show the window until the user quits. Meanwhile `hosting` takes other processes' commands."""
    sys.setswitchinterval(SWITCH_SECONDS)
    app = _App(["nagori"])
    app.setStyle("Fusion")
    # Saving goes on after the window closes, which a loop that has quit could not run.
    app.setQuitOnLastWindowClosed(False)
    try:
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
            runner.run(_show(app, home, hosting))
    except NagoriError as error:
        # Started from an icon, the app has no terminal to say this in.
        QMessageBox.critical(None, "Nagori", str(error))
        raise
    return 0


def quit_on_signals(window: Window) -> None:
    """A signal that comes once the window has gone is ignored, so that saving can finish."""
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_how: window.quit() if isValid(window) else None)


async def _show(app: _App, home: Home, hosting: Hosting) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(8))
    overhaul = await _visit(app, home, hosting)
    while overhaul:
        from nagori.ui.overhaul import carry_out, tell

        account = await carry_out(overhaul, home)
        telling = partial(tell, title=overhaul.title, account=account)
        overhaul = await _visit(app, home, hosting, telling)


async def _visit(
    app: _App, home: Home, hosting: Hosting, first: Callable[[Window], Work] | None = None
) -> Overhaul | None:
    """The life of one window, and of the companion behind it."""
    companion = Companion(home)
    window = Window(app, companion)
    sys.excepthook = lambda _kind, error, _trace: companion.events.fault(explained(error))
    quit_on_signals(window)
    app.quit_wanted.connect(window.ask_to_quit)
    QTimer.singleShot(
        TRAY_MILLISECONDS, window, lambda: window.closed.is_set() or window.navigator.tray
    )
    window.show()
    try:
        async with hosting(companion, window.come_forward):
            window.navigator.run(window.start())
            if first:
                window.navigator.run(first(window))
            await window.closed.wait()
    finally:
        await companion.close()
    if overhaul := window.overhaul:
        window.deleteLater()
    return overhaul
