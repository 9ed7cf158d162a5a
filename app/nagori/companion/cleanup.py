"""What the user can do to a chat's context: see what it holds, hide parts, and bring them back."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from nagori.companion.events import ContextChanged, Events
from nagori.companion.making import Tooling
from nagori.companion.prompting import Prompter
from nagori.companion.replies import Replies
from nagori.companion.summaries import Summaries
from nagori.domain.cleaning import USER, Cleaning, Summary, Uncleaning, UpkeepRecord
from nagori.domain.errors import NagoriError, PromptTooLongError
from nagori.domain.i18n import _
from nagori.features.recall import Recall
from nagori.prompt import contents
from nagori.prompt.contents import Item
from nagori.prompt.layout import Plan
from nagori.prompt.tokens import estimate_tokens
from nagori.store.chat import Chat
from nagori.store.cleaned import sealed, span_of

Undo = Callable[[], Awaitable[object]]

RECENT = 2
SUMMARY_CHARACTERS = 20_000


@dataclass(frozen=True)
class Inventory:
    """The context of the reply under way, or else of the next."""

    plan: Plan
    context: int
    items: Sequence[Item]
    origins: Counter[str]
    """The tokens of all that is not the chat, whether or not it can be hidden."""
    withheld: Summary | None
    """The newest summary, if its messages have changed since."""
    lengthened: Summary | None = None
    """The summary, after the withheld one of the turns before it. It is only on offer."""

    @property
    def summary(self) -> Summary | None:
        return self.plan.stage.cleaned.summary

    @property
    def shown(self) -> list[Item]:
        return [item for item in self.items if item.hider is None]

    @property
    def percent(self) -> int:
        """As the model is told."""
        work = sum(it.tokens for it in self.shown if it.sort in ("call", "result"))
        return contents.fullness(self.plan, self.context, work)

    @property
    def tokens(self) -> int:
        return self.origins.total() + sum(it.tokens for it in self.shown if it.sort != "injection")


@dataclass
class Cleanup:
    prompter: Prompter
    replies: Replies
    summaries: Summaries
    events: Events

    async def inventory(self, chat: Chat) -> Inventory:
        prompter, source = self.prompter, self.replies.sources.for_replies
        live = self.replies.live.get(chat.id)
        length = min(live.position, len(chat)) if live else len(chat)
        turn = await prompter.turn(chat, length, source, making=live.message.id if live else USER)
        tooling = self.replies.maker.tooling.get(chat.id, Tooling())
        turn.tool_guide = tooling.guide
        try:
            plan = await prompter.plan(chat, turn, source, share=tooling.prompt_share)
        except PromptTooLongError:
            plan = await prompter.plan(chat, turn, source)
        work: list[Item] = []
        if live and live.sweep:
            live.sweep.rounds.cleaned = turn.cleaned
            work += contents.work_items(live.sweep.rounds)
        attached = partial(prompter.attached, turn)
        said = await asyncio.to_thread(
            lambda: list(contents.chat_items(plan, attached, prompter.block_tags))
        )
        origins = contents.origin_tokens(plan) + Counter(tools=tooling.declared_tokens)
        if any(feature.id == Recall.id for feature in prompter.enabled):
            origins[Recall.id] = _recalled_tokens(plan)
        items = _with_recent([*said, *work, *contents.injection_items(plan, origins)])
        newest = next(reversed(chat.upkeep.summaries), None)
        withheld = newest if newest != turn.cleaned.summary else None
        lengthened = _lengthened(chat, turn.cleaned.summary)
        return Inventory(plan, source.context, items, origins, withheld, lengthened)

    async def hide(self, chat: Chat, keys: Collection[str]) -> Undo:
        return await self._hide(chat, await self.inventory(chat), keys)

    async def _hide(self, chat: Chat, inventory: Inventory, keys: Collection[str]) -> Undo:
        plan, wanted = inventory.plan, set(keys)
        items = [item for item in inventory.shown if item.key in wanted]
        left = contents.fullness(plan, inventory.context, -sum(it.tokens for it in items))
        if hidden := tuple(item.key for item in items):
            await self._record(chat, Cleaning(hidden, USER, contents.oldest_in(plan), left))
        return partial(self.restore, chat, hidden)

    async def restore(self, chat: Chat, keys: Collection[str]) -> None:
        if hidden := tuple(key for key in keys if key in chat.upkeep.holders):
            await self._record(chat, Uncleaning(hidden))

    async def restore_all(self, chat: Chat) -> Undo:
        """Bring back what anyone hid, and as many of the summarised turns as fit."""
        before = chat.upkeep
        await self._record(chat, Uncleaning(tuple(before.holders)), Summary())
        return partial(self._record, chat, *before.cleanings, *before.summaries)

    async def clean_all(self, chat: Chat) -> Undo:
        """Summarise the old turns, and hide the older files and process content that remain."""
        before = chat.upkeep.summaries
        await self.summaries.summarise(chat, (await self.inventory(chat)).plan)
        inventory = await self.inventory(chat)
        noise = [it for it in inventory.items if it.kind in ("files", "process")]
        unhide = await self._hide(chat, inventory, [it.key for it in noise if not it.is_recent])

        async def undo() -> None:
            await unhide()
            await self._record(chat, Summary(), *before)

        return undo

    async def rewrite_summary(self, chat: Chat, summary: Summary, text: str) -> None:
        """The user's word for it, so it holds for its messages as they are now."""
        if len(text) > SUMMARY_CHARACTERS:
            message = _("A summary can hold at most {count} characters.")
            raise NagoriError(message.format(count=f"{SUMMARY_CHARACTERS:,}"))
        forgotten = await self.summaries.forgotten(chat)
        if not (span := span_of(chat, summary)):
            raise NagoriError(_("The turns that this summary is about are no longer in the chat."))
        await self._record(chat, sealed(chat, span, text.strip(), forgotten))

    async def _record(self, chat: Chat, *records: UpkeepRecord) -> None:
        await chat.keep_up(*records)
        self.events.emit(ContextChanged(chat.id))


def _lengthened(chat: Chat, summary: Summary | None) -> Summary | None:
    for old in reversed(chat.upkeep.summaries):
        span = span_of(chat, old)
        if summary and span and span.start < span_of(chat, summary).start:
            return replace(summary, text=f"{old.text}\n{summary.text}", since=old.since)
    return None


def _recalled_tokens(plan: Plan) -> int:
    """Recall differs each turn, so the last reply's stands for the next."""
    if plan.stage.cleaned.hides_origin(Recall.id):
        return 0
    last = next((it for said in plan.said[:-3:-1] if (it := said.message.recollection)), None)
    texts = ([last.note] if last.note else [line.text for line in last.lines]) if last else []
    return sum(map(estimate_tokens, texts))


def _with_recent(items: Sequence[Item]) -> list[Item]:
    seen: Counter[tuple[str, str]] = Counter()
    marked = []
    for item in reversed(items):
        seen[item.kind, item.sort] += 1
        is_recent = item.kind in ("messages", "process") and seen[item.kind, item.sort] <= RECENT
        marked.append(replace(item, is_recent=True) if is_recent else item)
    return marked[::-1]
