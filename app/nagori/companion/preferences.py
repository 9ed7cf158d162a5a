"""The user's settings, saved as they change."""

from nagori.companion.events import Events, SettingChanged, SourcesChanged
from nagori.domain.model import Source
from nagori.domain.settings import Setting, T
from nagori.store.home import Home
from nagori.store.scribe import Scribe
from nagori.store.settings import read_settings, settings_path


class Preferences:
    def __init__(self, home: Home, scribe: Scribe, events: Events) -> None:
        self._settings = read_settings(home)
        self._path = settings_path(home)
        self._scribe = scribe
        self._events = events

    def get(self, setting: Setting[T]) -> T:
        return self._settings.get(setting)

    def set(self, setting: Setting[T], value: T) -> None:
        if value != self.get(setting):
            self._settings.values[setting.key] = value
            self._scribe.save(self._path, self._settings)
            self._events.emit(SettingChanged(setting.key))

    @property
    def sources(self) -> list[Source]:
        return list(self._settings.sources)

    def set_sources(self, sources: list[Source]) -> None:
        self._settings.sources = sources
        self._scribe.save(self._path, self._settings)
        self._events.emit(SourcesChanged())
