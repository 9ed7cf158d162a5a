"""Keys that work whichever program is in front. Each is a setting, empty until it is chosen."""

import sys
from collections.abc import Callable
from itertools import count
from typing import Protocol

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeySequence

from nagori.companion.events import Events
from nagori.companion.preferences import Preferences
from nagori.devices.system import desktop
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.settings import Setting

Run = Callable[[], object]

_COMMANDING = (
    Qt.KeyboardModifier.ControlModifier
    | Qt.KeyboardModifier.AltModifier
    | Qt.KeyboardModifier.MetaModifier
)
_SPARE_KEYS = (Qt.Key.Key_Pause, Qt.Key.Key_Print, Qt.Key.Key_ScrollLock)


class SystemKeys(Protocol):
    def code(self, key: Qt.Key) -> int:
        """The system's number for a key, or 0 if it has none."""

    def grab(self, number: int, keys: QKeyCombination) -> bool: ...
    def release(self, number: int) -> None: ...
    def close(self) -> None: ...


def _system_keys(moved: Callable[[int, bool], None]) -> SystemKeys:
    if sys.platform == "win32" and desktop() == "windows":
        from nagori.devices.win32 import Keys

        return Keys(moved)
    if sys.platform == "linux" and desktop() == "x11":
        from nagori.devices.x11 import Keys

        return Keys(moved)
    raise NagoriError(_("Global hotkeys work on Windows and X11, but not on this desktop."))


class Hotkeys:
    def __init__(
        self, preferences: Preferences, events: Events, is_muted: Callable[[], bool] = lambda: False
    ) -> None:
        self._preferences, self._events, self._is_muted = preferences, events, is_muted
        self._system: SystemKeys | None = None
        self._numbers = count(1)
        self._grabbed: dict[Setting[str], int] = {}
        self._handlers: dict[Setting[str], tuple[Run, Run]] = {}

    def follow(self, setting: Setting[str], pressed: Run, released: Run = lambda: None) -> None:
        """Call these whenever the setting's keys go down and come up, now and if it changes."""
        self._handlers[setting] = pressed, released
        if setting not in self._grabbed and (keys := self._preferences.get(setting)):
            try:
                self._grabbed[setting] = self._grab(setting, keys)
            except NagoriError as error:
                self._events.fault(error)

    def choose(self, setting: Setting[str], keys: str) -> None:
        """Take these keys, or none. If they cannot be had, this raises and the old ones stay."""
        if keys == self._preferences.get(setting) and setting in self._grabbed:
            return
        number = self._grab(setting, keys) if keys else 0
        if self._system and setting in self._grabbed:
            self._system.release(self._grabbed.pop(setting))
        if number:
            self._grabbed[setting] = number
        self._preferences.set(setting, keys)

    def close(self) -> None:
        if system := self._system:
            self._system = None
            while self._grabbed:
                system.release(self._grabbed.popitem()[1])
            system.close()

    def _grab(self, setting: Setting[str], keys: str) -> int:
        system = self._system = self._system or _system_keys(self._moved)
        sequence = QKeySequence(keys)
        combination: QKeyCombination = sequence[0]  # type: ignore[index]
        key = combination.key()
        if sequence.count() != 1 or not system.code(key):
            raise NagoriError(_("{keys} cannot be a global hotkey.").format(keys=keys))
        is_spare = key in _SPARE_KEYS or Qt.Key.Key_F1.value <= key.value <= Qt.Key.Key_F24.value
        if not (is_spare or combination.keyboardModifiers() & _COMMANDING):
            message = _("{keys} is needed for typing. Hold Ctrl or Alt as well, or use an F key.")
            raise NagoriError(message.format(keys=keys))
        for other in self._grabbed.keys() - {setting}:
            if QKeySequence(self._preferences.get(other)) == sequence:
                message = _("{keys} is already the hotkey for “{title}”.")
                raise NagoriError(message.format(keys=keys, title=_(other.title)))
        if not system.grab(number := next(self._numbers), combination):
            message = _("Another program has taken {keys}. Choose another hotkey.")
            raise NagoriError(message.format(keys=keys))
        return number

    def _moved(self, number: int, is_down: bool) -> None:
        for setting, (pressed, released) in list(self._handlers.items()):
            if self._grabbed.get(setting) == number and not self._is_muted():
                (pressed if is_down else released)()
