"""`settings.json`: the sources, and every setting that the user changed."""

import logging
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.model import Source
from nagori.domain.settings import Setting, T
from nagori.store.files import FORMAT, Version, read_json, refuse_newer
from nagori.store.home import Home

log = logging.getLogger(__name__)


class Settings(Struct):
    format: int = FORMAT
    sources: list[Source] = []
    values: dict[str, Any] = msgspec.field(default_factory=dict)

    def get(self, setting: Setting[T]) -> T:
        value = self.values.get(setting.key, setting.default)
        if setting.accepts(value):
            return value
        log.warning("%s cannot be %r; using %r", setting.key, value, setting.default)
        return setting.default


def settings_path(home: Home) -> Path:
    return home.root / "settings.json"


class _Stated(Struct):
    format: int = 1


def format_of(home: Home) -> int:
    """The format of the whole home. One whose settings are missing or damaged counts as current."""
    try:
        return max(1, read_json(settings_path(home), _Stated).format)
    except NagoriError:
        return FORMAT


def read_settings(home: Home) -> Settings:
    path = settings_path(home)
    if not path.exists():
        return Settings()
    refuse_newer(path, read_json(path, Version).format)
    return read_json(path, Settings)
