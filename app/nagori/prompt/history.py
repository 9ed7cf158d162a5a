"""Which messages of a chat a prompt holds, and in what words."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count, islice

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import Attachment, Message
from nagori.domain.cleaning import Cleaned, key_of
from nagori.domain.model import Image
from nagori.prompt.lines import Line, Span, Speaking
from nagori.prompt.pages import GONE as PAGE_GONE
from nagori.prompt.screens import GONE, screen_words
from nagori.prompt.tokens import message_tokens
from nagori.prompt.workings import Workings

Attached = Callable[[Attachment], str | Image | None]
"""Gives `None` for a screen capture that the prompt may not hold."""

MAX_SILENCE = 500
"""After this many messages in a row that scripts have emptied, older ones are not read."""

REUSED_CHARACTERS = 4096

_BACKTICKS = re.compile("`{3,}")
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_]")


class Heard(Struct, frozen=True):
    position: int
    message: Message
    text: str
    """After the prompt's regex scripts."""


class Said(Struct, frozen=True):
    """A message of the chat, ready to send. An empty one only counts towards depths."""

    position: int
    message: Message
    line: Line
    tokens: int


class Hearing:
    """The visible messages, newest first, read only as far as they are asked for."""

    def __init__(self, workings: Workings) -> None:
        self._workings = workings
        self._stage = stage = workings.stage
        positions = range(stage.length - 1, stage.cleaned.floor - 1, -1)
        numbered = zip(positions, stage.history.read(positions), strict=True)
        self._unread = (each for each in numbered if self._is_sent(*each))
        self._heard: list[Heard] = []
        self._scripted = any(it.prompt_only and not it.disabled for it in stage.scripts)
        self._greeting = self._read_greeting()
        # Scripts may set variables that the preset reads, so they run before it does.
        self._read_more()

    def __iter__(self) -> Iterator[Heard]:
        for at in count():
            if at == len(self._heard) and not self._read_more():
                return
            yield self._heard[at]

    def _is_sent(self, position: int, message: Message) -> bool:
        stage = self._stage
        if message.hidden or not stage.cleaned.holders:
            return not message.hidden
        # No reply can be made without the words that it answers or goes on from.
        is_needed = message.role == "user" or stage.scene.trigger == "continue"
        is_cleaned = key_of("message", message.id) in stage.cleaned
        return not is_cleaned or (is_needed and position == stage.length - 1)

    def latest(self, most: int) -> list[tuple[str, str]]:
        return [(heard.message.speaker, heard.text) for heard in islice(self, most)]

    def _read_greeting(self) -> str | None:
        for first in self._stage.history.read(range(min(1, self._stage.length))):
            if first.role == "assistant" and not first.hidden:
                return self._workings.in_chat(self._stage.wording(first))
        return None

    def _read_more(self) -> bool:
        """Read one message; or, if there are scripts, a context's worth, to run oldest first."""
        batch, room = [], self._stage.scene.context if self._scripted else 0
        for position, message in self._unread:
            batch.append((position, message))
            if not room or (room := max(0, room - message_tokens(message.text))) == 0:
                break
        # What scripts set in older messages must not undo what they set in newer ones.
        workings = Workings(self._stage) if self._heard and self._scripted else self._workings
        top = len(self._heard) - (self._stage.scene.trigger == "continue")
        heard = []
        for depth, (position, message) in reversed(list(enumerate(batch, top))):
            text = self._stage.wording(message)
            text = text if position or self._greeting is None else self._greeting
            heard.append(Heard(position, message, workings.for_prompt(message, text, depth)))
        self._heard += reversed(heard)
        return bool(batch)


def newest_first(hearing: Hearing, workings: Workings, attached: Attached) -> Iterator[Said]:
    silence = 0
    for heard in hearing:
        line = _line(heard, workings, attached)
        yield Said(heard.position, heard.message, line, line.tokens)
        silence = 0 if heard.text or line.images else silence + 1
        if silence == MAX_SILENCE:
            return


def fit_history(backwards: Iterable[Said], room: int, *, blocks: bool) -> tuple[list[Said], bool]:
    """The messages to send, oldest first, and whether they are the whole chat.

    A start that moved with every turn would defeat the service's prompt cache. So with `blocks`,
    of the starts that fill between half and all of `room`, this takes the roundest position in
    binary. That stays the roundest for many turns, and nothing has to be remembered between them.
    """
    fitting: list[Said] = []
    spent = latest_start = 0
    for said in backwards:
        if blocks and said.tokens > room:
            # It could never be sent, and must not hide all that was said before it.
            continue
        if spent + said.tokens > room:
            start = _roundest(said.position + 1, latest_start) if blocks else 0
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


def _line(heard: Heard, workings: Workings, attached: Attached) -> Line:
    message, stage = heard.message, workings.stage
    naming = stage.preset.names_behavior
    sent_as = message.extra.get("force_avatar") and message.speaker != stage.scene.persona.name
    is_prefixed = message.role != "system" and (naming == 2 or (naming == 0 and sent_as))
    role = message.role
    if message.witnesses and (role != "assistant" or stage.scene.trigger == "impersonate"):
        # In a scene all the others speak to the model, which would go on from lines in its role.
        is_prefixed, role = True, "user" if role == "system" else role
    prefix = f"{message.speaker}: " if is_prefixed else ""
    words = prefix + workings.in_chat(heard.text.replace("\r", ""))
    if is_prefixed and message.author and stage.preset.literal_chat:
        # So that no line of a member's message can pass for another member's.
        words = "\n    ".join(words.splitlines())
    text, images = _with_attachments(words, message, attached, stage.cleaned)
    position = heard.position if text == message.text else None
    spoken = _spoken if len(text) < REUSED_CHARACTERS else _spoken.__wrapped__
    line = spoken(role, message.speaker, text, position, naming == 1)
    return replace(line, images=images) if images else line


@lru_cache(maxsize=4096)
def _spoken(role: Speaking, speaker: str, text: str, position: int | None, named: bool) -> Line:
    """The same line serves turn after turn, so its tokens are counted once."""
    name = _field_name(speaker) if named else ""
    span = Span(text, "chat", speaker, "history", position=position)
    return Line(role, (span,), name, name and speaker)


def _field_name(speaker: str) -> str:
    # JavaScript counts a character beyond the basic plane as two.
    return _NOT_IN_NAME.sub(lambda found: "__" if found[0] > "\uffff" else "_", speaker)[:64]


def _with_attachments(
    words: str, message: Message, attached: Attached, cleaned: Cleaned
) -> tuple[str, tuple[Image, ...]]:
    texts, images = [], []
    for attachment in message.attachments:
        if key_of("file", message.id, attachment.file) in cleaned:
            texts.append(f"[Attached file, hidden to save room: {_one_line(attachment.name)}]")
            continue
        content = attached(attachment)
        if isinstance(content, Image):
            images.append(content)
        elif attachment.is_page:
            texts.append(content or PAGE_GONE)
            continue
        if content is None:
            texts.append("" if words else GONE)
        elif attachment.is_screen:
            # In a remark the model would take them for its own words, and imitate them.
            texts.append(screen_words(content) if message.role == "user" else "")
        elif isinstance(content, str):
            texts.append(_fenced(attachment.name, content))
    # Models answer better when the question follows the document.
    return "\n\n".join(filter(None, (*texts, words))), tuple(images)


def _one_line(name: str) -> str:
    return " ".join(name.split())


def _fenced(name: str, content: str) -> str:
    # A fence longer than any inside, so that the file cannot close it.
    fence = "`" + max(_BACKTICKS.findall(content), key=len, default="``")
    return f"Attached file: {_one_line(name)}\n{fence}\n{content}\n{fence}"
