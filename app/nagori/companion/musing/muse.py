"""What the three kinds of musing share: the talk that they read, and one request to a model."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date

from nagori.companion.asking import DeclinedError, Filler
from nagori.companion.jobs import Jobs
from nagori.companion.musing.spending import Spending
from nagori.companion.presets import is_small
from nagori.companion.sitting import Outcome, Sittings
from nagori.domain.chat import Message, Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Change, Origin
from nagori.domain.progress import Progress, Report
from nagori.memory.answers import prose_in
from nagori.memory.discretion import without_secrets_of
from nagori.memory.musing.material import Material
from nagori.memory.options import MEMORY
from nagori.memory.refusals import is_refusal
from nagori.memory.tending.periods import Said
from nagori.store.chat import Chat

LOOK_BACK = 400
"""The messages at a chat's end among which its talk is sought."""


@dataclass(frozen=True)
class Brief:
    """One kind of request, with the most tokens for the whole of it and for its answer."""

    preset: str
    tokens: int
    answer_tokens: int


@dataclass(frozen=True)
class Answer:
    text: str
    prompt: str
    is_cut: bool
    is_doubted: bool
    """The model is small, and likely to make things up or to copy its examples."""


@dataclass
class Muse:
    sittings: Sittings
    jobs: Jobs
    _locks: defaultdict[object, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )

    def __post_init__(self) -> None:
        self.asking, self.memories = self.sittings.asking, self.sittings.memories

    def require_memory(self) -> None:
        if not self.asking.staging.preferences.get(MEMORY):
            raise NagoriError(_("Memory is switched off."))

    @asynccontextmanager
    async def working(self, brief: Brief, scope: Scope, label: str) -> AsyncIterator[Report]:
        self.require_memory()
        with self.jobs.watched() as report:
            report(Progress(label))
            async with self._locks[brief.preset, scope.character, scope.circle]:
                yield report

    async def talk(self, chat: Chat, day: date | None = None) -> list[Said]:
        """The end of a chat, as far as memory may know it."""
        await chat.refresh()
        memory, transcript = await self.memories.of(chat.info.scope), chat.transcript()
        forgotten = (await self.memories.history(chat.info.scope)).forgotten

        def is_known(message: Message) -> bool:
            is_shut = message.hidden or message.off_record or message.id in forgotten
            # A greeting is the same message in every chat that opens with it.
            is_greeting = message.role == "assistant" and not (message.parent or message.ending)
            is_withheld = Origin.of(chat.id, message).mark in memory.withheld_marks
            is_then = day in (None, message.at.date())
            return is_then and not (is_shut or is_greeting or is_withheld)

        def read() -> list[Said]:
            end = transcript.read(range(max(0, len(transcript) - LOOK_BACK), len(transcript)))
            return [(chat.id, message) for message in end if is_known(message)]

        return await asyncio.to_thread(read)

    async def ask(
        self,
        brief: Brief,
        scope: Scope,
        material: Material,
        fillers: Mapping[str, Filler],
        day: date,
        spending: Spending | None,
    ) -> Answer:
        """With `spending` it is idle work, which is counted and may raise `OverCapError`."""
        self.require_memory()
        exchange = await self.asking.begin(
            brief.preset,
            scope.character,
            {"period": f"{day}", "current_date": f"{day}", "language": material.language},
            fillers,
            most_tokens=min(brief.tokens, spending.cap if spending else brief.tokens),
            longest_answer=brief.answer_tokens,
        )
        if exchange is None:
            message = _("This needs a source, and the memory preset “{preset}” switched on.")
            raise NagoriError(message.format(preset=self.asking.presets.name_of(brief.preset)))
        if not material.shown:
            message = _("The memory preset “{preset}” shows its model no messages.")
            raise NagoriError(message.format(preset=self.asking.presets.name_of(brief.preset)))
        prompt = "\n".join(message.text for message in exchange.messages)
        text = await (spending.paid(brief.preset, exchange) if spending else exchange.answer())
        if is_refusal(prose_in(text)):
            raise DeclinedError
        if exchange.is_cut and not text:
            raise NagoriError(_("The model used up its tokens before it answered."))
        text = await asyncio.to_thread(without_secrets_of, material.messages, text)
        return Answer(text, prompt, exchange.is_cut, is_small(exchange.connection.source))

    async def keep(self, scope: Scope, change: Change, said: str = "") -> Outcome:
        """The character may have been deleted, or Memory switched off, while the model wrote."""
        self.require_memory()
        if self.asking.staging.characters.get(scope.character) is None:
            return Outcome("")
        await self.memories.commit(scope, change)
        return Outcome(said, (change,))
