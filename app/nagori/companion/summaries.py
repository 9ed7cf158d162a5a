"""The rolling summary that stands in for a long chat's old turns."""

import asyncio
import logging
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from nagori.companion.asking import Asking, DeclinedError
from nagori.companion.events import ContextChanged, Events
from nagori.companion.jobs import Jobs, explained
from nagori.domain.chat import Message
from nagori.domain.cleaning import SUMMARY, key_of
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress
from nagori.memory.discretion import secrets_among
from nagori.memory.minds import Minds
from nagori.memory.refusals import is_refusal
from nagori.prompt.history import Said
from nagori.prompt.layout import Plan
from nagori.prompt.tokens import estimate_tokens, message_tokens
from nagori.prompt.tool_rounds import abridged
from nagori.store.chat import Chat
from nagori.store.cleaned import cleaned_in, sealed, span_of

KEPT_SHARE = 1 / 3
"""Of the history's room, for the newest messages that stay word for word."""
KEPT_MESSAGES = 2
LEAST_MESSAGES = 4
"""Fewer are not worth a request, so they leave without one."""
MOST_MESSAGES = 2000
MOST_SUMMARY_TOKENS = 1000
MOST_REQUEST_TOKENS = 64_000
LEAST_MESSAGE_TOKENS = 40
RAMBLING_LINES = 5
SHORTEST_SUMMARY = 12
"""In characters. Less is a model's way of saying that it has nothing."""

_UNFINISHED = re.compile(r"(?<=[.!?。！？\n])[^.!?。！？\n]{1,400}\Z")

log = logging.getLogger(__name__)


@dataclass
class Summaries:
    asking: Asking
    minds: Minds
    jobs: Jobs
    events: Events
    writing: set[str] = field(default_factory=set)
    faults: dict[str, str] = field(default_factory=dict)
    """By chat, why its last automatic summary failed."""
    _tried: dict[str, int] = field(default_factory=dict)
    """By chat, where the history started when it failed. The next try is for the next block."""

    async def forgotten(self, chat: Chat) -> Set[str]:
        return {it.message for it in (await self.minds.of(chat.info.scope)).withheld}

    async def follow(self, chat: Chat, plan: Plan, reply: Message) -> None:
        """Sum up the block that is about to leave, so that both changes cost one cache miss."""
        if chat.id in self.writing or self._tried.get(chat.id) == plan.history.start:
            return
        end = _end_of_block(plan, message_tokens(reply.text))
        if end and self.asking.has_model(SUMMARY):
            self.writing.add(chat.id)
            self.jobs.spawn(self._roll(chat, plan, end))

    async def _roll(self, chat: Chat, plan: Plan, end: int) -> None:
        try:
            await self._write(chat, plan, end)
        except Exception as error:
            # The block leaves all the same, and recall still reaches it.
            self._tried[chat.id], self.faults[chat.id] = plan.history.start, str(explained(error))
            log.warning("A summary failed: %s", error)
        finally:
            self._end(chat)

    async def summarise(self, chat: Chat, plan: Plan) -> None:
        """Put a summary in the place of all but the last exchange."""
        if chat.id in self.writing:
            raise NagoriError(_("A summary is being written already."))
        if len(plan.said) <= KEPT_MESSAGES:
            raise NagoriError(_("There are no old turns to summarise."))
        self.writing.add(chat.id)
        self.events.emit(ContextChanged(chat.id))
        try:
            with self.jobs.watched() as report:
                report(Progress(_("Summarising old turns")))
                await self._write(chat, plan, plan.said[-KEPT_MESSAGES].position)
        finally:
            self._end(chat)

    def _end(self, chat: Chat) -> None:
        self.writing.discard(chat.id)
        self.events.emit(ContextChanged(chat.id))

    async def _write(self, chat: Chat, plan: Plan, end: int) -> None:
        """One request, however long the chat is. What left the context unread stays unread."""
        forgotten = await self.forgotten(chat)
        cleaned = cleaned_in(chat, len(chat), forgotten=forgotten)
        earlier = span_of(chat, cleaned.summary) if cleaned.summary else range(0)
        news = range(earlier.stop or plan.history.start, min(end, len(chat)))[-MOST_MESSAGES:]
        if not news:
            return
        blank = sealed(chat, range((earlier or news).start, news.stop), "", forgotten)
        read = await asyncio.to_thread(list[Message], chat.transcript().read(news))
        messages = [
            it
            for it in read
            if not (it.hidden or it.id in forgotten or key_of("message", it.id) in cleaned)
        ]
        so_far = cleaned.summary.text if cleaned.summary else ""
        tokens = min(MOST_SUMMARY_TOKENS, max(128, plan.stage.scene.context // 16))
        text = await self._ask(chat, so_far, messages, tokens)
        # What the user made of the summary meanwhile comes first.
        if cleaned_in(chat, len(chat), forgotten=forgotten).summary == cleaned.summary:
            await chat.keep_up(replace(blank, text=await asyncio.to_thread(_masked, text, read)))
        self.faults.pop(chat.id, None)

    async def _ask(self, chat: Chat, so_far: str, messages: Sequence[Message], tokens: int) -> str:
        lines = await asyncio.to_thread(_lines, messages)
        if not lines:
            raise NagoriError(
                _("These turns are hidden or kept out of memory, so none was summarised.")
            )
        exchange = await self.asking.begin(
            SUMMARY,
            chat.character,
            {"words": str(tokens // 2)},
            {
                "contextSummary": partial(abridged, so_far or "-"),
                "messages": partial(_fitted, lines),
            },
            most_tokens=MOST_REQUEST_TOKENS,
            longest_answer=tokens,
            spare=0.05,
        )
        if exchange is None:
            raise NagoriError(_("Choose a source, and switch the chat summary's prompt on."))
        text = (await exchange.answer()).strip()
        if is_refusal(text):
            raise DeclinedError
        if len(text) < SHORTEST_SUMMARY or _rambles(text, {it.speaker for it in messages}):
            raise NagoriError(_("The model wrote no summary."))
        # A service may ignore the limit, and the summary must not grow from block to block.
        return abridged(_UNFINISHED.sub("", text) if exchange.is_cut else text, tokens * 3 // 2)


def _end_of_block(plan: Plan, reply_tokens: int) -> int:
    """Where the history should start from now on, or 0 while it is not near its limit."""
    said, room = plan.said, plan.history_room
    used = sum(it.tokens for it in said) + reply_tokens
    # The summary has about two turns to arrive before the block would leave without it.
    margin = max(room // 20, min(room // 4, 2 * (reply_tokens + _newest_tokens(said))))
    if used + margin <= room:
        return 0
    for count, each in enumerate(said):
        is_enough = used <= room * KEPT_SHARE or count == len(said) - 1
        if is_enough and each.message.role == "user":
            return each.position if count >= LEAST_MESSAGES else 0
        used -= each.tokens
    return 0


def _newest_tokens(said: Sequence[Said]) -> int:
    return said[-1].tokens if said else 0


def _lines(messages: Sequence[Message]) -> list[str]:
    from nagori.recall.entries import said_in

    lines, day = [], None
    for message in messages:
        if text := said_in(message, 100_000).strip():
            dated = f"[{message.at:%F}] " * (message.at.date() != day)
            lines.append(f"{dated}{message.speaker}: {text}")
            day = message.at.date()
    return lines


def _fitted(lines: Sequence[str], tokens: int) -> str:
    """The longest lose their middles first; if that is not enough, the oldest go."""
    if sum(estimate_tokens(line) + 1 for line in lines) <= tokens:
        return "\n".join(lines)
    lines = lines[-max(1, tokens // LEAST_MESSAGE_TOKENS) :]
    costs, most = sorted(estimate_tokens(line) + 1 for line in lines), tokens
    for done, cost in enumerate(costs):
        most = tokens // (len(costs) - done)
        if cost > most:
            break
        tokens -= cost
    return "\n".join(abridged(line, most - 1) for line in lines)


def _rambles(text: str, speakers: Set[str]) -> bool:
    """A weak model goes on with the dialogue, or loops. What it invents must not pass for past."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    openings = tuple(name + colon for name in speakers for colon in ":：")
    spoken = sum(line.startswith(openings) for line in lines)
    return max(spoken, len(lines) - len(set(lines))) >= max(RAMBLING_LINES, len(lines) // 3)


def _masked(text: str, messages: Sequence[Message]) -> str:
    from nagori.recall.masking import mask_secrets

    return mask_secrets(text, secrets_among(messages))
