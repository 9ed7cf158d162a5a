"""Backups that go outside the home, and the keys that open them."""

import asyncio
from functools import partial
from pathlib import Path

from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant
from nagori.domain.i18n import N_, _
from nagori.store.backups import keeping
from nagori.store.backups.register import read_register
from nagori.store.keys import read_key, write_key


async def second_folder(companion: Companion) -> list[Grant]:
    home, grants = companion.home, []
    register = await asyncio.to_thread(read_register, home)
    if register.second:
        stop = partial(companion.backups.do, lambda _report: keeping.set_second(home, None))
        warning = _("The backups that are there stay. No new ones go there.")
        detail = _("Gets a copy of each backup")
        grants.append(Grant(str(Path(register.second).parent), detail, stop, N_("Stop"), warning))
    for folder in map(Path, register.depots):
        if await asyncio.to_thread(read_key, home, account := keeping.key_account(folder)):
            forget = partial(asyncio.to_thread, write_key, home, account, "")
            warning = _("Those backups then need their passphrase, and none is added without it.")
            detail = _("The key of encrypted backups")
            grants.append(Grant(folder.name, detail, forget, N_("Forget"), warning))
    return grants
