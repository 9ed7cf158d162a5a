"""Which theme is in force: the user's choice, the system's light or dark, and edits to its file."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from nagori.companion.options import AUTOMATIC
from nagori.domain.errors import NagoriError
from nagori.domain.settings import Setting
from nagori.store.home import Home
from nagori.ui.navigator import Navigator
from nagori.ui.options import DARK_THEME, LIGHT_THEME, THEME
from nagori.widgets.own_themes import read_theme
from nagori.widgets.theme import Theme, theme, themes

SETTLE_MILLISECONDS = 200
"""An editor empties or removes a file before it writes the new text."""


def own_folder(home: Home) -> Path:
    return home.root / "themes"


def system_is_light() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light


def setting_in_force(navigator: Navigator) -> Setting[str]:
    """The one that holds a shipped theme's id, or the name of a file of the user's."""
    return _system_setting() if navigator.companion.preferences.get(THEME) == AUTOMATIC else THEME


def _system_setting() -> Setting[str]:
    return LIGHT_THEME if system_is_light() else DARK_THEME


def switch_theme(navigator: Navigator) -> None:
    preferences = navigator.companion.preferences
    preferences.set(THEME, preferences.get(LIGHT_THEME if theme().dark else DARK_THEME))


class Looks(QObject):
    edited = Signal()
    """The file of the theme in force now gives other colours."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator = navigator
        self._watcher: QFileSystemWatcher | None = None
        self._last_good: dict[str, Theme] = {}
        self._told = ""
        navigator.closing.connect(self._stop_watching)

    def tokens(self) -> Theme:
        """A theme that cannot be read is reported once, and its last good colours stay."""
        companion = self._navigator.companion
        chosen = companion.preferences.get(setting_in_force(self._navigator))
        if chosen in themes():
            self._told = ""
            return themes()[chosen]
        path = own_folder(companion.home) / Path(chosen).name
        self._watch(path)
        try:
            self._last_good[chosen], self._told = read_theme(path), ""
        except NagoriError as error:
            self._tell(error)
        return self._last_good.get(chosen) or themes()[_system_setting().default]

    def _tell(self, error: NagoriError) -> None:
        if str(error) != self._told:
            self._told, events = str(error), self._navigator.companion.events
            # The notice is to wear the theme that is about to be applied.
            QTimer.singleShot(0, self, lambda: events.fault(error))

    def _watch(self, path: Path) -> None:
        if self._watcher is None:
            self._watcher = QFileSystemWatcher(self)
            settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
            settled.timeout.connect(self._reread)
            self._watcher.fileChanged.connect(lambda: settled.start())
            self._watcher.directoryChanged.connect(lambda: settled.start())
        watched = self._watcher.files() + self._watcher.directories()
        for each in (path, path.parent):
            if each.exists() and each not in map(Path, watched):
                self._watcher.addPath(str(each))

    def _reread(self) -> None:
        if self.tokens() != theme():
            self.edited.emit()

    def _stop_watching(self) -> None:
        """Windows cannot move a folder that is watched, as a restore must."""
        if self._watcher and (watched := self._watcher.files() + self._watcher.directories()):
            self._watcher.removePaths(watched)
