"""The tray icon: pystray's on Windows, and Qt's elsewhere."""

import html
import io
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import QBuffer, QObject, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

LONGEST_TIP = 60
"""Windows keeps 127 UTF-16 units of it, and ctypes refuses more."""


@dataclass(frozen=True)
class TrayItem:
    title: str
    run: Callable[[], object] = field(compare=False)


Items = Sequence[TrayItem | None]
"""`None` is a separator. A click on the icon runs the first."""


class Tray(Protocol):
    @property
    def is_available(self) -> bool:
        """Whether the user can see it now. Some desktops have no tray."""

    def show(self, icon: QIcon, tip: str, items: Items) -> None: ...

    def notify(self, title: str, text: str) -> bool:
        """Show a system notification, and say whether that was possible."""

    def close(self) -> None: ...


def system_tray(parent: QObject) -> Tray:
    if sys.platform == "win32":
        import pystray

        return PystrayTray(parent, pystray)
    return QtTray(parent)


class QtTray(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.menu = QMenu()
        self._items: Items = ()
        self._icon = QSystemTrayIcon(self)
        self._icon.setContextMenu(self.menu)
        self._icon.activated.connect(self._activated)

    @property
    def is_available(self) -> bool:
        return QSystemTrayIcon.isSystemTrayAvailable()

    def show(self, icon: QIcon, tip: str, items: Items) -> None:
        self._items = items
        self.menu.clear()
        for item in items:
            if item is None:
                self.menu.addSeparator()
                continue
            action = self.menu.addAction(item.title.replace("&", "&&"))
            action.triggered.connect(lambda _checked=False, run=item.run: run())
        self._icon.setIcon(icon)
        self._icon.setToolTip(tip)
        self._icon.show()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        is_click = reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin"
        if is_click and (first := self._items[0]):
            first.run()

    def notify(self, title: str, text: str) -> bool:
        if is_possible := self.is_available and QSystemTrayIcon.supportsMessages():
            # Linux desktops read markup in it.
            words = html.escape(text, quote=False) if sys.platform == "linux" else text
            self._icon.showMessage(title, words)
        return is_possible

    def close(self) -> None:
        self._icon.hide()
        self.menu.deleteLater()


class PystrayTray(QObject):
    """pystray runs its own message loop in a thread, and calls back from there."""

    _chosen = Signal(object)
    _ready = Signal()

    def __init__(self, parent: QObject, pystray: Any) -> None:
        super().__init__(parent)
        self.is_available = False
        self._pystray, self._icon = pystray, pystray.Icon("Nagori")
        self._wanted: tuple[QIcon, str, Items] | None = None
        self._untold: list[tuple[str, str]] = []
        """Notifications that came before its loop was running."""
        self._chosen.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self._ready.connect(self._begin, Qt.ConnectionType.QueuedConnection)
        # `run_detached` makes a thread that would keep a failing app from exiting.
        self._thread = threading.Thread(
            target=self._icon.run, args=(lambda _icon: self._ready.emit(),), daemon=True
        )
        self._thread.start()

    def _run(self, item: TrayItem) -> None:
        item.run()

    def _begin(self) -> None:
        self.is_available = True
        if self._wanted:
            self.show(*self._wanted)
        while self._untold:
            self.notify(*self._untold.pop(0))

    def show(self, icon: QIcon, tip: str, items: Items) -> None:
        from PIL import Image

        self._wanted = (icon, tip, items)
        # Until its loop runs, it has no window to attach the icon to.
        if not self.is_available:
            return
        picture = QBuffer()
        icon.pixmap(64).save(picture, "PNG")
        self._icon.icon = Image.open(io.BytesIO(picture.data().data()))
        self._icon.title = tip[:LONGEST_TIP]
        entries = (self._entry(item, is_first=at == 0) for at, item in enumerate(items))
        self._icon.menu = self._pystray.Menu(*entries)
        self._icon.visible = True

    def _entry(self, item: TrayItem | None, *, is_first: bool) -> Any:
        if item is None:
            return self._pystray.Menu.SEPARATOR
        title, choose = item.title.replace("&", "&&"), partial(self._choose, item)
        return self._pystray.MenuItem(title, choose, default=is_first)

    def _choose(self, item: TrayItem, *_icon_and_entry: object) -> None:
        self._chosen.emit(item)

    def notify(self, title: str, text: str) -> bool:
        if self.is_available:
            self._icon.notify(text, title)
        else:
            self._untold.append((title, text))
        return self.is_available

    def close(self) -> None:
        self._wanted = None
        self._icon.stop()
        # Its loop takes the icon off the task bar as it ends.
        self._thread.join(1)
