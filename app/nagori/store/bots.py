"""The bots' settings. Their tokens are in the key store."""

import msgspec

from nagori.domain.bots import BotSetup
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home

FILE = "bots.json"


def read_setups(home: Home) -> dict[str, BotSetup]:
    """By platform."""
    path = home.root / FILE
    return read_json(path, dict[str, BotSetup]) if path.exists() else {}


def write_setup(home: Home, platform: str, setup: BotSetup) -> None:
    """A damaged file raises, and is not written over."""
    setups = read_setups(home) | {platform: setup}
    replace_file(home.root / FILE, readable_json(msgspec.to_builtins(setups)))
