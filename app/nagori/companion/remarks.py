"""A turn that nobody asked for: the character glances at the screen, and may stay silent."""

from msgspec.structs import replace

from nagori.companion.events import Events
from nagori.companion.replies import Replies
from nagori.companion.reply import Remark
from nagori.companion.sent import recording
from nagori.companion.sources import Connection
from nagori.domain.chat import Attachment, Message
from nagori.domain.model import Request
from nagori.domain.tags import without_tags
from nagori.features.screen import is_silence
from nagori.prompt.layout import Prompt
from nagori.prompt.views import BOOKKEEPING
from nagori.store.chat import Chat


async def remark_on(glance: Attachment, chat: Chat, replies: Replies) -> Message | None:
    """What the character says of a capture, if anything. It is not stored yet.

    Only the screen prompted it, so its tags are dropped and memory never has it.
    """
    outline = replace(replies.outline(chat, chat.tip), attachments=(glance,), off_record=True)
    remark = Remark(chat, len(chat), outline, Events())

    def is_silent() -> bool:
        return is_silence(without_tags(replies.shown(remark.message), BOOKKEEPING))

    async def deliver(connection: Connection, prompt: Prompt, request: Request) -> None:
        await remark.stream(connection, replace(request, purpose="remark"))
        # Silence leaves no message for a record to belong to, so recording waits for the answer.
        if not is_silent():
            async with recording(replies.maker.home, remark, connection, prompt, request):
                pass

    await replies.maker.make(remark, replies.sources.for_replies, glance, deliver)
    if is_silent():
        return None
    tags = replies.prompter.block_tags
    remark.update(text=without_tags(remark.message.text, tags).strip())
    await replies.keeper.settle(remark, outline)
    return remark.message
