"""The app lock's passcode, of which only a salted hash is kept. It encrypts nothing."""

import hashlib
import hmac
import secrets
import unicodedata

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import FORMAT, read_json, readable_json, remove_file, replace_file
from nagori.store.home import Home

SHORTEST = 4


class _Hashed(msgspec.Struct):
    salt: bytes
    scrypt: bytes
    format: int = FORMAT


def has_passcode(home: Home) -> bool:
    return home.passcode.exists()


def set_passcode(home: Home, passcode: str) -> None:
    if len(passcode) < SHORTEST:
        raise NagoriError(
            _("Use a passcode of at least {count} characters.").format(count=SHORTEST)
        )
    salt = secrets.token_bytes(16)
    replace_file(home.passcode, readable_json(_Hashed(salt, _hash(passcode, salt))))


def remove_passcode(home: Home) -> None:
    remove_file(home.passcode)


def opens(home: Home, passcode: str) -> bool:
    """Any passcode does once the file is gone, which is the way out for whoever forgot theirs."""
    if not has_passcode(home):
        return True
    kept = read_json(home.passcode, _Hashed, lambda: _("Delete it to remove the lock."))
    return hmac.compare_digest(kept.scrypt, _hash(passcode, kept.salt))


def _hash(passcode: str, salt: bytes) -> bytes:
    # An input method may type the same digits at full width.
    typed = unicodedata.normalize("NFKC", passcode).encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt, n=2**14, r=8, p=1)
