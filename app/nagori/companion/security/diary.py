"""Who may recall the diary, as the security centre lists it."""

from collections.abc import Iterable
from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant
from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.diary import Reader
from nagori.domain.i18n import _


async def reader_names(companion: Companion, readers: Iterable[Reader]) -> dict[Reader, str]:
    """Without those whose character is gone."""
    names = {}
    for reader in readers:
        if character := companion.characters.get(reader.character):
            names[reader] = character.name
            if reader.universe != MAIN_UNIVERSE:
                universes = await companion.universes.names(character.id)
                names[reader] += f" · {universes.get(reader.universe, reader.universe)}"
    return names


async def readers(companion: Companion) -> list[Grant]:
    await (diary := companion.diary).load_sharing()
    return [
        Grant(name, _("May recall your diary"), partial(diary.let_read, reader, may=False))
        for reader, name in (await reader_names(companion, diary.sharing.readers)).items()
    ]
