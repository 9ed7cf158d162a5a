"""The picture behind a chat. It is copied among the character's assets, so backups have it."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from nagori.companion.chats import Chats
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.backgrounds import throw_away_unused, write_background
from nagori.store.characters import asset_path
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


async def change_background(
    home: Home, chats: Chats, chat: Chat, file: str
) -> Callable[[], Awaitable[object]]:
    """The one before goes to the trash, unless another chat shows it. Gives the way back."""
    before = chat.info.background
    await chats.set_background(chat, file)
    trashed = await asyncio.to_thread(throw_away_unused, home, chat.character, before)

    async def undo() -> None:
        if trashed and not asset_path(home, chat.character, before).exists():
            await asyncio.to_thread(home.take_back, trashed)
        await change_background(home, chats, chat, before)

    return undo


def _copy(home: Home, character_id: str, picture: Path) -> str:
    from nagori.formats.assets import suffix_of

    with reading(picture), picture.open("rb") as file:
        data = file.read(MOST_MEGABYTES * 2**20 + 1)
    if (kind := suffix_of(data[:16])) in ("bin", "avif") or len(data) > MOST_MEGABYTES * 2**20:
        message = _("{file} is no PNG, JPEG, WebP, GIF or BMP picture of at most {size} MB.")
        raise NagoriError(message.format(file=picture.name, size=MOST_MEGABYTES))
    return write_background(home, character_id, data, kind)
