"""What a prompt holds, item by item, and what hiding each would save."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from nagori.domain.chat import Message
from nagori.domain.cleaning import STANDING, Sort, key_of
from nagori.domain.model import Image
from nagori.domain.tags import THOUGHT_TAGS, blocks_in, without_tags
from nagori.prompt.history import Attached, Said
from nagori.prompt.layout import Plan
from nagori.prompt.tokens import IMAGE_TOKENS, estimate_tokens, message_tokens
from nagori.prompt.tool_rounds import Rounds

Kind = Literal["messages", "files", "injections", "process"]

LABEL_CHARACTERS = 200
MOST_BEFORE = 2000
"""How many cleaned messages ahead of the oldest that is sent still count as in the window."""


class Item(Struct, frozen=True):
    key: str
    kind: Kind
    sort: Sort
    about: str
    """For a message its role, for an injection its origin, and otherwise a name."""
    text: str
    tokens: int
    """What it costs while it is shown."""
    hider: str | None = None
    is_recent: bool = False
    """One of the newest two of its sort, which cleaning by type leaves."""


def fullness(plan: Plan, context: int, more: int = 0) -> int:
    """In percent of what the reply leaves, so that at 100 old messages have to go."""
    used = plan.tokens + plan.note_tokens + more
    return min(100, 100 * used // max(1, context - plan.reply_tokens))


def window_of(plan: Plan) -> range:
    """The history, with the cleaned messages that stand just before it."""
    stage, start = plan.stage, plan.history.start
    earlier = range(start - 1, stage.cleaned.floor - 1, -1)[:MOST_BEFORE]
    for message in stage.history.read(earlier) if stage.cleaned.holders else ():
        if not (message.hidden or key_of("message", message.id) in stage.cleaned):
            break
        start -= 1
    return range(start, plan.history.stop)


def oldest_in(plan: Plan) -> str:
    """The id of the window's first message; empty if the chat has none before it."""
    window = window_of(plan)
    return next(plan.stage.history.read(window)).id if window and window.start else ""


def block_tokens(text: str, tags: Sequence[str]) -> int:
    return estimate_tokens(text) - estimate_tokens(without_tags(text, tags)) if "<" in text else 0


def chat_items(plan: Plan, attached: Attached, tags: Sequence[str]) -> Iterator[Item]:
    """The window's messages, each apart from its files and its blocks. This blocks."""
    sent, window = {said.position: said for said in plan.said}, window_of(plan)
    for position, message in zip(window, plan.stage.history.read(window), strict=True):
        hider = plan.stage.cleaned.hider(key := key_of("message", message.id))
        said = sent.get(position)
        if message.hidden or (said is None and hider is None):
            continue
        parts = [*_files(plan, message, attached), *_blocks(plan, said, tags)] if said else []
        whole = said.tokens if said else message_tokens(message.text)
        own = max(0, whole - sum(it.tokens for it in parts if it.hider is None))
        words = without_tags(message.text[: 20 * LABEL_CHARACTERS], (*tags, *THOUGHT_TAGS))
        text = f"{message.speaker}: {_label(words)}"
        yield Item(key, "messages", "message", message.role, text, own, None if said else hider)
        yield from parts


def _files(plan: Plan, message: Message, attached: Attached) -> Iterator[Item]:
    for attachment in message.attachments:
        if (content := attached(attachment)) is not None:
            key, name = key_of("file", message.id, attachment.file), attachment.name
            tokens = IMAGE_TOKENS if isinstance(content, Image) else estimate_tokens(content)
            yield Item(key, "files", "file", name, name, tokens, plan.stage.cleaned.hider(key))


def _blocks(plan: Plan, said: Said, tags: Sequence[str]) -> Iterator[Item]:
    sorts: dict[Sort, Sequence[str]] = {"thinking": THOUGHT_TAGS, "tags": tags}
    message = said.message
    for sort, names in sorts.items() if message.role == "assistant" else ():
        hider = plan.stage.cleaned.hider(key := key_of(sort, message.id))
        text = said.line.text if hider is None else message.text
        if (tokens := block_tokens(text, names)) and (first := next(blocks_in(text, names), None)):
            yield Item(key, "process", sort, first.tag, _label(first.body), tokens, hider)


def work_items(rounds: Rounds) -> Iterator[Item]:
    """Of a reply that is still using its tools."""
    hider = rounds.cleaned.hider
    for it in rounds.long_calls(hidden_too=True):
        text = _label(", ".join(result.title for result in it.results))
        yield Item(it.key, "process", "call", "", text, it.tokens, hider(it.key))
    for result in rounds.results(hidden_too=True):
        kind: Kind = "files" if result.is_read else "process"
        text, key = _label(result.title), result.key
        yield Item(key, kind, "result", result.tool, text, result.tokens, hider(key))


def origin_tokens(plan: Plan) -> Counter[str]:
    """Of everything but the chat's own messages."""
    tokens: Counter[str] = Counter()
    for line in (*plan.leading, *plan.chat, *plan.below, *plan.after):
        for span, cost in zip(line.spans, line.costs, strict=True):
            tokens[span.origin] += cost * (span.origin != "chat" and bool(span.text.strip()))
    return +tokens


def injection_items(plan: Plan, tokens: Counter[str]) -> Iterator[Item]:
    """One for each origin that can be hidden. What a hidden one would cost is not known."""
    cleaned, prefix = plan.stage.cleaned, key_of("injection", "")
    hidden = [key.removeprefix(prefix) for key in cleaned.holders if key.startswith(prefix)]
    for origin in sorted({*tokens, *hidden} - STANDING):
        hider = cleaned.hider(key := key_of("injection", origin))
        yield Item(key, "injections", "injection", origin, "", tokens[origin], hider)


def _label(text: str) -> str:
    return " ".join(text[: 4 * LABEL_CHARACTERS].split())[:LABEL_CHARACTERS]
