"""The pictures that an erasure takes along."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.wish import Wish
from nagori.domain.errors import NagoriError
from nagori.domain.pictures import Picture
from nagori.store.pictures import RECORDS, read_picture


def _pictures(haul: Haul) -> Iterator[tuple[Path, Picture]]:
    for record in (it for folder in haul.folders for it in folder.glob(RECORDS)):
        with suppress(NagoriError):
            yield record.parent, read_picture(record)


def follow_pictures(haul: Haul, wish: Wish) -> None:
    """Those of a message that goes, and those whose prompt has the words."""
    chats = {log.stem for log in haul.logs}
    for folder, picture in _pictures(haul):
        is_thrown = any(it.name in wish.parcels for it in folder.parents)
        follows = picture.message in haul.messages or (
            picture.is_on_greeting and picture.chat in chats
        )
        is_matched = picture.id not in wish.spared and wish.is_in(picture.prompt)
        if is_thrown or follows or is_matched:
            # The records of what was sent since then tell of it.
            haul.times.append(picture.at)
        if not is_thrown and (follows or is_matched):
            haul.pictures.append(folder)
            haul.lose(Loss(picture.id, "picture", picture.prompt, "", not follows))
