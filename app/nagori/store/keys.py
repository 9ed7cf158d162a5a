"""API keys: in the system keyring, or else in a file that only its owner can read."""

from contextlib import suppress
from pathlib import Path

from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home

_SERVICE = "Nagori"


def _path(home: Home) -> Path:
    return home.root / "keys.json"


def _account(home: Home, source: str) -> str:
    return f"{source} ({home.root})"


def _filed(home: Home) -> dict[str, str]:
    return read_json(_path(home), dict[str, str]) if _path(home).exists() else {}


def read_key(home: Home, source: str) -> str:
    """A source's key, or an empty string. May block while the keyring asks to be unlocked."""
    if key := _filed(home).get(source):
        return key
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_SERVICE, _account(home, source)) or ""
    return ""


def write_key(home: Home, source: str, key: str) -> None:
    """Store a key; an empty one removes it."""
    import keyring.errors

    before = _filed(home)
    filed = {name: value for name, value in before.items() if name != source}
    try:
        if key:
            keyring.set_password(_SERVICE, _account(home, source), key)
        else:
            keyring.delete_password(_SERVICE, _account(home, source))
    except keyring.errors.KeyringError:
        if key:
            filed[source] = key
    if filed != before:
        replace_file(_path(home), readable_json(filed))
