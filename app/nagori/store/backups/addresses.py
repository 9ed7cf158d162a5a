"""Keeping the passwords inside addresses out of backups, and on this computer."""

import json
import re
from collections.abc import Callable

_WITH_ADDRESSES = ("settings.json", "mcp.json", "bots.json", "scrap.json")
# Found in the text, not in parsed JSON, so that a damaged file gives none away either.
_ADDRESS = re.compile(r'("[\w.]*(?:url|proxy|remote)"\s*:\s*")((?:[^"\\\n]|\\.)*)')
_LOGIN = re.compile(
    r"^(\s*https?://)[^/]*@|^(\s*(?:\w+://)?)[^/@]*:(?!//|\d{1,5}/).*@", re.IGNORECASE
)
_SECRET = re.compile(r"([?&][\w-]*(?:key|token|secret|password|sig|code)=)[^&#]*", re.IGNORECASE)


def has_addresses(name: str) -> bool:
    file = name.rpartition("/")[2]
    is_own = not name.startswith("sandbox/")
    return is_own and (file in _WITH_ADDRESSES or file.endswith(".link.json"))


def _bare(address: str) -> str:
    # A ${variable} only names a secret.
    return address if "${" in address else _SECRET.sub(r"\1", _LOGIN.sub(r"\1\2", address))


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def _rewritten(data: bytes, rewrite: Callable[[str], str]) -> bytes:
    text = _ADDRESS.sub(lambda found: found[1] + rewrite(found[2]), _text(data))
    return data if text == _text(data) else text.encode()


def without_passwords(data: bytes) -> bytes:
    return _rewritten(data, _bare)


def with_passwords_of(current: bytes, restored: bytes) -> bytes:
    """Each address that this computer still uses gets its password again."""
    known = {_bare(it): it for _key, it in _ADDRESS.findall(_text(current)) if it != _bare(it)}
    return _rewritten(restored, lambda address: known.get(address, address))
