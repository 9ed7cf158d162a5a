"""Carrying the AI sources' keys in a brain's vault. Nothing here happens unless it is asked for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import ValidationError, convert

from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import BUILT_IN, Source
from nagori.formats.brain import vault
from nagori.formats.brain.folder import read_folder, require_as_read, write_folder
from nagori.formats.brain.vault import Key
from nagori.store.keys import read_key, write_key

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

_IDENTITY = "brain/identity"


@dataclass
class Keys:
    companion: "Companion"

    def __post_init__(self) -> None:
        self._making = asyncio.Lock()

    async def _identity(self) -> str:
        def held_or_new() -> str:
            if not (identity := read_key(self.companion.home, _IDENTITY)):
                write_key(self.companion.home, _IDENTITY, identity := vault.new_identity())
            return identity

        async with self._making:
            return await asyncio.to_thread(held_or_new)

    async def public_key(self) -> str:
        """What another computer needs, to seal its keys for this one."""
        return vault.recipient_of(await self._identity())

    async def has_identity(self) -> bool:
        return bool(await asyncio.to_thread(read_key, self.companion.home, _IDENTITY))

    async def forget_identity(self) -> None:
        await asyncio.to_thread(write_key, self.companion.home, _IDENTITY, "")

    async def seal(self, root: Path, others: Sequence[str]) -> int:
        """The folder's own list is never trusted: whoever can push could add themselves to it."""
        sources = self.companion.sources
        stored = (it for it in sources.all if it.protocol != BUILT_IN and not it.key_env)
        keys = [
            Key(it.name, it.protocol, it.url, it.model, await sources.key_of(it)) for it in stored
        ]
        if not (keys := [key for key in keys if key.value]):
            raise NagoriError(_("No AI source has a stored key."))
        recipients = list(dict.fromkeys([await self.public_key(), *others]))

        identity = await self._identity()

        def write() -> None:
            before, listed = _vault_files(root), "".join(f"{it}\n" for it in recipients).encode()
            sealed = {(name := vault.name_for(now().date())): vault.sealed(keys, recipients, now())}
            if name in before and _holds_others(before[name], identity, keys):
                sealed[vault.name_beside(name, before[name])] = before[name]
            require_as_read(root, before, after := before | sealed | {vault.RECIPIENTS: listed})
            write_folder(root, before, after)

        await asyncio.to_thread(write)
        return len(keys)

    async def take(self, root: Path) -> list[str]:
        """Says what became of each key. None that is here is replaced."""
        files = await asyncio.to_thread(_vault_files, root)
        if not (sealed := [files[it] for it in sorted(files, reverse=True) if vault.is_vault(it)]):
            raise NagoriError(_("This brain has no vault."))
        if not (keys := await asyncio.to_thread(_keys_in, sealed, await self._identity())):
            raise NagoriError(_("The vault holds no keys that Nagori sealed."))
        return [(await self._take(it)).format(name=it.name, url=it.url) for it in keys]

    async def _take(self, key: Key) -> str:
        sources = self.companion.sources
        known = sources.named(key.name)
        if known and (known.url, known.protocol) != (key.url, key.protocol):
            return _("{name}: not taken, since it has another address here.")
        if known and (known.key_env or await sources.key_of(known)):
            return _("{name}: it has a key here already.")
        fields = {"name": key.name, "protocol": key.protocol, "url": key.url, "model": key.model}
        try:
            await sources.save(known or convert(fields, Source), key.value)
        except (NagoriError, ValidationError):
            return _("{name}: not taken, since Nagori cannot use that source.")
        return _("{name}: took the key for {url}.")


def _holds_others(data: bytes, identity: str, keys: Sequence[Key]) -> bool:
    try:
        return bool({it.name for it in vault.opened(data, identity)} - {it.name for it in keys})
    except NagoriError:
        return True


def _keys_in(vaults: Sequence[bytes], identity: str) -> list[Key]:
    """Each home seals only its own keys, so all vaults count, and for each source the newest."""
    keys: dict[str, Key] = {}
    faults = []
    for data in vaults:
        try:
            keys = {it.name: it for it in vault.opened(data, identity)} | keys
        except NagoriError as fault:
            faults.append(fault)
    if faults and not keys:
        raise faults[0]
    return list(keys.values())


def _vault_files(root: Path) -> dict[str, bytes]:
    is_there = (root / vault.FOLDER).is_dir()
    return read_folder(root, is_wanted=lambda it: it.startswith(vault.FOLDER)) if is_there else {}
