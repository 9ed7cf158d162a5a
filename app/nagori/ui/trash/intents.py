"""Asking for a message or for memories to be erased. The rest is loaded only then."""

from collections.abc import Sequence

from nagori.companion.erasing.wish import Wish
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator


async def erase_message(navigator: Navigator, chat: Chat, message_id: str) -> None:
    from nagori.ui.trash.erasing import erase

    is_asked = (message := chat.find(message_id)) is not None and message.role == "user"
    await erase(navigator, Wish(chat.character, messages=(message_id,), with_replies=is_asked))


async def erase_memories(navigator: Navigator, character: str, ids: Sequence[str]) -> None:
    from nagori.ui.trash.erasing import erase

    await erase(navigator, Wish(character, items=tuple(ids)))
