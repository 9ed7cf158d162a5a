"""Each character's outfit as the pet, saved as it changes."""

from pathlib import Path

from nagori.companion.damage import read_or_set_aside
from nagori.companion.events import Events, OutfitChanged
from nagori.domain.pet import Outfit
from nagori.store.home import Home
from nagori.store.scribe import Scribe


class Outfits:
    def __init__(self, home: Home, scribe: Scribe, events: Events) -> None:
        self._home, self._scribe, self._events = home, scribe, events
        self._known: dict[str, Outfit] = {}

    def _path(self, character_id: str) -> Path:
        return self._home.characters / character_id / "pet.json"

    def of(self, character_id: str) -> Outfit:
        if character_id not in self._known:
            self._known[character_id] = self._read(self._path(character_id))
        return self._known[character_id]

    def _read(self, path: Path) -> Outfit:
        return read_or_set_aside(path, Outfit, self._home, self._events) or Outfit()

    def forget(self, character_id: str) -> None:
        self._known.pop(character_id, None)

    def keep(self, character_id: str, outfit: Outfit) -> None:
        if outfit != self.of(character_id):
            self._known[character_id] = outfit
            self._scribe.save(self._path(character_id), outfit)
            self._events.emit(OutfitChanged(character_id))
