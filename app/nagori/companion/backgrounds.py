"""The picture behind a chat. It is copied among the character's assets, so backups have it."""

import asyncio
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.characters import asset_path, write_attachment
from nagori.store.chat import Chat
from nagori.store.files import reading
from nagori.store.home import Home

MOST_MEGABYTES = 64


def background_of(home: Home, chat: Chat) -> Path | None:
    file = chat.info.background
    return asset_path(home, chat.character, file) if file else None


async def keep_background(home: Home, chat: Chat, picture: Path) -> str:
    """Store a copy for this chat, and give the name for `Chats.set_background`."""
    chat.require_kept()
    return await asyncio.to_thread(_copy, home, chat.character, picture)


def _copy(home: Home, character_id: str, picture: Path) -> str:
    from nagori.formats.assets import suffix_of

    with reading(picture), picture.open("rb") as file:
        data = file.read(MOST_MEGABYTES * 2**20 + 1)
    if (kind := suffix_of(data[:16])) in ("bin", "avif") or len(data) > MOST_MEGABYTES * 2**20:
        message = _("{file} is no PNG, JPEG, WebP, GIF or BMP picture of at most {size} MB.")
        raise NagoriError(message.format(file=picture.name, size=MOST_MEGABYTES))
    return write_attachment(home, character_id, picture.name, f"image/{kind}", data).file
