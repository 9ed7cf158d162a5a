"""API keys: in the system keyring, or else in a file that only its owner can read."""

import threading
from contextlib import suppress
from pathlib import Path

from nagori.domain.i18n import _
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home

_SERVICE = "Nagori"
_KEYRING_FAILURE = Exception
"""Not only `KeyringError`: on Windows the system's own errors come through, as for a long key."""
_changing = threading.Lock()


def _path(home: Home) -> Path:
    return home.root / "keys.json"


def _account(home: Home, source: str) -> str:
    return f"{source} ({home.root})"


def advice_on_keys() -> str:
    return _("No backup holds keys. Move this file out of the data folder, and enter them again.")


def _filed(home: Home) -> dict[str, str]:
    """A keyring cannot be listed, so what it holds is named here, with an empty value."""
    return read_json(_path(home), dict[str, str], advice_on_keys) if _path(home).exists() else {}


def key_names(home: Home) -> list[str]:
    """Of all that may be stored."""
    return list(_filed(home))


def read_key(home: Home, source: str) -> str:
    """A source's key, or an empty string. May block while the keyring asks to be unlocked."""
    if key := _filed(home).get(source):
        return key
    import keyring

    with suppress(_KEYRING_FAILURE):
        return keyring.get_password(_SERVICE, _account(home, source)) or ""
    return ""


def write_key(home: Home, source: str, key: str) -> None:
    """Store a key; an empty one removes it."""
    with _changing:
        _write_key(home, source, key)


def _write_key(home: Home, source: str, key: str) -> None:
    import keyring

    filed = dict(before := _filed(home))
    try:
        if key:
            keyring.set_password(_SERVICE, _account(home, source), key)
            filed[source] = ""
        else:
            keyring.delete_password(_SERVICE, _account(home, source))
            filed.pop(source, None)
    except _KEYRING_FAILURE:
        if key:
            filed[source] = key
        elif filed.get(source):
            del filed[source]
    if filed != before:
        replace_file(_path(home), readable_json(filed))
