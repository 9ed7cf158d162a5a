"""Which messages of a chat a prompt holds."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from nagori.domain.chat import Attachment, Message, Transcript
from nagori.domain.model import Image, PromptMessage
from nagori.prompt.tokens import message_tokens

Attached = Callable[[Attachment], str | Image]

_BACKTICKS = re.compile("`{3,}")


class Said(Struct, frozen=True):
    """A message of the chat, ready to send."""

    position: int
    message: PromptMessage
    tokens: int


def newest_first(history: Transcript, length: int, attached: Attached) -> Iterator[Said]:
    """What a model may see of the first `length` messages, read only as far as it is asked for."""
    positions = range(length - 1, -1, -1)
    for position, message in zip(positions, history.read(positions), strict=True):
        if message.hidden:
            continue
        if message.attachments:
            sent = _with_attachments(message, attached)
        else:
            sent = PromptMessage(message.role, message.text)
        if sent.text.strip() or sent.images:
            yield Said(position, sent, message_tokens(sent.text, len(sent.images)))


def fit_history(backwards: Iterable[Said], room: int) -> tuple[list[Said], bool]:
    """The messages to send, oldest first, and whether they are the whole chat.

    A start that moved with every turn would defeat the service's prompt cache. So of the starts
    that fill between half and all of `room`, this takes the roundest position in binary. That
    stays the roundest for many turns, and nothing has to be remembered between them.
    """
    fitting: list[Said] = []
    spent = latest_start = 0
    for said in backwards:
        if spent + said.tokens > room:
            start = _roundest(said.position + 1, latest_start)
            return [each for each in reversed(fitting) if each.position >= start], False
        if 2 * spent < room:
            latest_start = said.position
        spent += said.tokens
        fitting.append(said)
    return fitting[::-1], True


def _roundest(low: int, high: int) -> int:
    """The number from `low` to `high` that ends in the most zero bits."""
    while (rounder := high & (high - 1)) >= low:
        high = rounder
    return high


def _with_attachments(message: Message, attached: Attached) -> PromptMessage:
    texts, images = [], []
    for attachment in message.attachments:
        content = attached(attachment)
        if isinstance(content, Image):
            images.append(content)
        else:
            texts.append(_fenced(attachment.name, content))
    # Models answer better when the question follows the document.
    text = "\n\n".join(filter(None, (*texts, message.text)))
    return PromptMessage(message.role, text, images=tuple(images))


def _fenced(name: str, content: str) -> str:
    # A fence longer than any inside, so that the file cannot close it.
    fence = "`" + max(_BACKTICKS.findall(content), key=len, default="``")
    return f"Attached file: {' '.join(name.split())}\n{fence}\n{content}\n{fence}"
