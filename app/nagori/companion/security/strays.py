"""Keys that nothing uses any more, as after a restore or a changed address."""

import asyncio
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from nagori.companion.brain.links import all_links
from nagori.companion.companion import Companion
from nagori.companion.narration import SpeechService
from nagori.companion.security.grant import Deed
from nagori.domain.bots import PLATFORMS, token_name
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.backups.keeping import key_account
from nagori.store.backups.register import read_register
from nagori.store.home import Home
from nagori.store.keys import key_names, read_key, write_key

_PIECE = re.compile(r"^(mcp/.+)/\d+$")


async def stray_keys(companion: Companion, speech: SpeechService) -> dict[str, Deed]:
    """The way to forget each, by its name in the key store."""

    async def forget(names: list[str]) -> None:
        for name in names:
            await asyncio.to_thread(write_key, companion.home, name, "")
            speech.drop_key(name)
            if await asyncio.to_thread(read_key, companion.home, name):
                raise NagoriError(_("The system's keyring kept the key. Delete it there."))

    used = {speech.account, *(it.name for it in companion.sources.all)}
    used |= {f"mcp/{name}" for name in await companion.mcp.known()}
    used |= {*map(token_name, PLATFORMS), companion.pictures.studio.account}
    strays = await asyncio.to_thread(_stored_besides, companion.home, used)
    return {title: partial(forget, names) for title, names in strays.items()}


def _stored_besides(home: Home, used: set[str]) -> dict[str, list[str]]:
    used = used | {"brain/identity", *(key_account(Path(it)) for it in read_register(home).depots)}
    used |= {f"brain/remote/{it.remote}" for it in all_links(home).values()}
    strays = defaultdict(list)
    for name in key_names(home):
        if (title := _PIECE.sub(r"\1", name)) not in used and read_key(home, name):
            strays[title].append(name)
    return strays
