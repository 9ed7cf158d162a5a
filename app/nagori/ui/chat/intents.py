"""What the user can ask for of messages and replies."""

from collections.abc import Callable

from nagori.companion.reply import Reply
from nagori.domain.i18n import _
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator


async def _restart(navigator: Navigator, chat: Chat, start: Callable[[], Reply]) -> None:
    if navigator.has_source():
        await navigator.companion.replies.stop(chat.id)
        # Of two quick presses, the other may have started a reply while this one waited.
        if chat.id not in navigator.companion.replies.live:
            start()


async def regenerate(navigator: Navigator, chat: Chat, message_id: str = "") -> None:
    replies = navigator.companion.replies
    await _restart(navigator, chat, lambda: replies.regenerate(chat, message_id))


async def go_on(navigator: Navigator, chat: Chat) -> None:
    await _restart(navigator, chat, lambda: navigator.companion.replies.go_on(chat))


async def retry(navigator: Navigator, chat: Chat) -> None:
    await _restart(navigator, chat, lambda: navigator.companion.replies.retry(chat))


async def stop(navigator: Navigator, chat: Chat) -> None:
    await navigator.companion.replies.stop(chat.id)


async def swipe(navigator: Navigator, chat: Chat, message_id: str, step: int) -> None:
    """Keep the next or the previous alternative. Past the last reply's last, make another."""
    await stop(navigator, chat)
    position = chat.position(message_id)
    if position is None:
        return
    navigator.companion.replies.dismiss_failure(chat.id)
    at_end = step > 0 and chat.alternatives(position)[-1] == message_id
    if at_end and 0 < position == len(chat) - 1 and chat[position].role == "assistant":
        await regenerate(navigator, chat, message_id)
    else:
        await navigator.companion.chats.swipe(chat, message_id, step)


async def swipe_last(navigator: Navigator, chat: Chat, step: int) -> None:
    await stop(navigator, chat)
    if len(chat):
        await swipe(navigator, chat, chat.id_at(len(chat) - 1), step)


async def branch(navigator: Navigator, chat: Chat, message_id: str) -> None:
    made = await navigator.companion.chats.branch(chat, message_id)
    await navigator.open_chat(made.character, made.id)


async def delete(navigator: Navigator, chat: Chat, message_id: str) -> None:
    await stop(navigator, chat)
    navigator.companion.replies.dismiss_failure(chat.id)
    undo = await navigator.companion.chats.delete_message(chat, message_id)
    navigator.offer_undo(_("Message deleted."), undo)
