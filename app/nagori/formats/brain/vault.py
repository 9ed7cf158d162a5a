"""Keys as Mem-Forever's vault holds them: a tar, encrypted with age. All of this blocks."""

import hashlib
import io
import json
import re
import tarfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from types import ModuleType

import msgspec
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.formats.brain.folder import MAX_FILE_BYTES
from nagori.store.files import readable_json

FOLDER, RECIPIENTS = "vault/", "vault/recipients.txt"

_KEYS = "keys/nagori.env"
_NOTED_KEY = re.compile(r'^# (\{.*\})\n\w+=(".*")$', re.MULTILINE)


class Key(Struct, frozen=True):
    """An AI source's key, with the address that it may be sent to."""

    name: str
    protocol: str
    url: str
    model: str
    value: str = ""

    def __repr__(self) -> str:
        return f"Key({self.name!r})"


def _age() -> ModuleType:
    try:
        import pyrage
    except ImportError:
        message = _(
            "The vault needs the pyrage library, which is not made for Windows on ARM. "
            "Everything else in a brain works without it."
        )
        raise NagoriError(message) from None
    module: ModuleType = pyrage
    return module


def new_identity() -> str:
    return str(_age().x25519.Identity.generate())


def recipient_of(identity: str) -> str:
    return str(_age().x25519.Identity.from_str(identity).to_public())


def _recipient(text: str) -> object:
    age = _age()
    try:
        return (age.ssh if text.startswith("ssh-") else age.x25519).Recipient.from_str(text)
    except age.RecipientError:
        # It is not repeated, since it may be a private key that was pasted by mistake.
        raise NagoriError(_("That is not a public key. One starts with age1.")) from None


def name_for(day: date) -> str:
    return f"{FOLDER}keys-{day}.age"


def name_beside(path: str, vault: bytes) -> str:
    """For another home's vault of the same day. It sorts before `path`, which stays current."""
    return f"{path.removesuffix('.age')}-{hashlib.sha256(vault).hexdigest()[:8]}.age"


def is_vault(path: str) -> bool:
    return bool(re.fullmatch(rf"{FOLDER}keys-[^/]*\.age", path))


def sealed(keys: Sequence[Key], recipients: Sequence[str], at: datetime) -> bytes:
    readers = list(map(_recipient, recipients))
    values = {"format": "brain-memory-values/1", "values": [], "unresolved": []}
    members = {_KEYS: "".join(_env(keys)).encode(), "memory-values.json": readable_json(values)}
    listed = [
        {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        | {"mtime": at.isoformat(timespec="seconds")}
        for path, data in members.items()
    ]
    members["MANIFEST.json"] = readable_json({"format": "brain-vault/1", "files": listed})
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, data in members.items():
            member = tarfile.TarInfo(path)
            member.size, member.mode, member.mtime = len(data), 0o600, int(at.timestamp())
            tar.addfile(member, io.BytesIO(data))
    return bytes(_age().encrypt(packed.getvalue(), readers))


def _env(keys: Sequence[Key]) -> Iterator[str]:
    for number, key in enumerate(keys, 1):
        about = msgspec.structs.asdict(key)
        value = json.dumps(about.pop("value"))
        yield f"# {json.dumps(about)}\nNAGORI_KEY_{number}={value}\n"


def opened(vault: bytes, identity: str) -> list[Key]:
    """Nagori's keys in it. Nothing is unpacked to disk."""
    age = _age()
    try:
        packed = age.decrypt(vault, [age.x25519.Identity.from_str(identity)])
    except age.DecryptError:
        message = _(
            "This computer cannot open the vault. Add its public key on the computer that has "
            "the keys, seal them again there, and sync."
        )
        raise NagoriError(message) from None
    try:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as tar:
            file = tar.extractfile(_KEYS) if _KEYS in tar.getnames() else None
            text = file.read(MAX_FILE_BYTES).decode() if file else ""
        noted = (
            json.loads(it) | {"value": json.loads(key)} for it, key in _NOTED_KEY.findall(text)
        )
        return msgspec.convert(list(noted), list[Key])
    except (tarfile.TarError, ValueError, KeyError, RecursionError):
        raise NagoriError(_("The vault is damaged.")) from None
