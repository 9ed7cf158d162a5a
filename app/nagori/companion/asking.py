"""Putting a memory preset's prompts to its model."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from nagori.companion.memory_presets import MemoryPresets
from nagori.companion.presets import is_small
from nagori.companion.sources import Connection, Sources
from nagori.companion.staging import Staging
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory_presets import MemoryPreset, ModelChoice
from nagori.domain.model import (
    Finished,
    PromptMessage,
    ReasoningDelta,
    Request,
    Sampling,
    Source,
    TextDelta,
)
from nagori.memory.answers import without_thoughts
from nagori.memory.macros import UNFILLED
from nagori.prompt.macros import Expander, MacroScene
from nagori.prompt.tokens import estimate_tokens, message_tokens

Filler = Callable[[int], str]
"""Gives a macro's text in at most this many tokens. It is called in a thread."""

LONGEST_ANSWER = 200_000
"""In characters, for a service that ignores the limit that it was given."""


class DeclinedError(NagoriError):
    def __init__(self) -> None:
        super().__init__(_("The model declined to answer."))


@dataclass
class Exchange:
    """One preset's conversation with its model."""

    connection: Connection
    messages: list[PromptMessage]
    opening: tuple[PromptMessage, ...]
    """The preset's last words in the assistant's voice, which every answer goes on from."""
    sampling: Sampling
    context: int
    is_cut: bool = False
    """The last answer ran out of tokens."""
    spent: int = 0
    """The tokens of all its answers with their prompts, as reported or else as estimated."""

    @property
    def most_cost(self) -> int:
        """The tokens that the next answer may cost with its prompt, by the estimate."""
        return self.context - self.room

    @property
    def room(self) -> int:
        """The tokens that can still be added."""
        used = sum(message_tokens(each.text) for each in (*self.messages, *self.opening))
        return self.context - self.sampling.max_tokens - used

    async def answer(self) -> str:
        """Without its reasoning."""
        compact, text, thoughts, end = is_small(self.connection.source), "", "", None
        request = Request(
            (*self.messages, *self.opening), self.sampling, compact=compact, purpose="memory"
        )
        try:
            async with self.connection.stream(request) as events:
                async for event in events:
                    text += event.text if isinstance(event, TextDelta) else ""
                    thoughts += event.text if isinstance(event, ReasoningDelta) else ""
                    end = event if isinstance(event, Finished) else None
                    if len(text) > LONGEST_ANSWER:
                        raise NagoriError(_("The model's answer would not end."))
        except NagoriError:
            # A request that was turned down is free, unlike one that broke off.
            self.spent += self._cost(thoughts + text, None) * bool(thoughts or text)
            raise
        except asyncio.CancelledError:
            self.spent += self._cost(thoughts + text, None)
            raise
        self.spent += self._cost(thoughts + text, end)
        self.is_cut = bool(end and end.ending == "length")
        if end and end.ending == "refused":
            raise DeclinedError
        self.messages.append(PromptMessage("assistant", said := without_thoughts(text)))
        return said

    def _cost(self, written: str, end: Finished | None) -> int:
        reported = end.usage.input + end.usage.output if end and end.usage else 0
        return reported or self.most_cost - self.sampling.max_tokens + estimate_tokens(written)

    def add(self, text: str) -> None:
        self.messages.append(PromptMessage("user", text))


@dataclass
class Asking:
    presets: MemoryPresets
    sources: Sources
    staging: Staging

    def has_model(self, preset_id: str) -> bool:
        preset = self.presets[preset_id]
        is_written = any(entry.enabled and entry.content.strip() for entry in preset.prompts)
        has_source = _choice(preset).source or self.sources.for_tending
        return bool(preset.enabled and is_written and has_source)

    def context(self, preset_id: str, character_id: str = "") -> int:
        """The tokens that its model takes, or the local one that stands in for this character."""
        choice = _choice(self.presets[preset_id])
        source = self._named(choice.source) or self.sources.for_tending or self.sources.built_in
        return (self.sources.suited(source, {character_id}) if character_id else source).context

    def uses(self, preset_id: str, macro: str) -> bool:
        return _uses(self.presets[preset_id], macro)

    async def ask(self, preset_id: str, character_id: str, macros: Mapping[str, str]) -> str | None:
        """One answer; `None` if the preset is off or there is no source."""
        exchange = await self.begin(preset_id, character_id, macros)
        return await exchange.answer() if exchange else None

    async def begin(
        self,
        preset_id: str,
        character_id: str,
        macros: Mapping[str, str],
        fillers: Mapping[str, Filler] | None = None,
        *,
        most_tokens: int = 10**9,
        longest_answer: int = 10**9,
        spare: float = 0,
    ) -> Exchange | None:
        """The `fillers` share the room but for a `spare` part. Put the smallest first."""
        if not self.has_model(preset_id):
            return None
        preset = self.presets[preset_id]
        source = self.sources.suited(self._source(preset), {character_id})
        connection = await self.sources.connect(source, whose={character_id})
        context, choice = min(most_tokens, connection.source.context), _choice(preset)
        sampling = Sampling(
            max_tokens=max(16, min(choice.max_tokens, longest_answer, context // 4)),
            temperature=choice.temperature,
            effort="off",
        )
        scene = self.staging.scene(self.staging.characters[character_id], source)
        spell = partial(_exchange, preset, scene, connection, sampling, context)
        used = {name: it for name, it in (fillers or {}).items() if _uses(preset, name)}
        exchange = await asyncio.to_thread(_filled, spell, macros, used, spare)
        if exchange.room < 0:
            message = _("The prompts of {preset} do not fit in {count} tokens.")
            raise NagoriError(message.format(preset=preset.id, count=f"{context:,}"))
        return exchange

    def _named(self, name: str) -> Source | None:
        built_in = self.sources.built_in
        return built_in if name == built_in.name else self.sources.named(name)

    def _source(self, preset: MemoryPreset) -> Source:
        choice = _choice(preset)
        # Another source is no stand-in: the one that was named may be the only one trusted.
        source = self._named(choice.source) if choice.source else self.sources.for_tending
        if source is None:
            message = _("{preset} is set to use the source “{source}”, which does not exist.")
            raise NagoriError(message.format(preset=preset.id, source=choice.source))
        return replace(source, model=choice.model.strip() or source.model)


def _choice(preset: MemoryPreset) -> ModelChoice:
    return preset.api_config if preset.api_config.use_custom else ModelChoice()


def _uses(preset: MemoryPreset, macro: str) -> bool:
    written = "".join(entry.content for entry in preset.prompts if entry.enabled)
    return "{{" + macro.lower() + "}}" in "".join(written.lower().split())


def _filled(
    spell: Callable[[Mapping[str, str]], Exchange],
    macros: Mapping[str, str],
    fillers: Mapping[str, Filler],
    spare: float,
) -> Exchange:
    texts = dict(macros) | dict.fromkeys(fillers, "…")
    room = int(spell(texts).room * (1 - spare))
    for done, (name, filler) in enumerate(fillers.items()):
        texts[name] = filler(max(0, room) // (len(fillers) - done))
        room -= estimate_tokens(texts[name])
    return spell(texts)


def _exchange(
    preset: MemoryPreset,
    scene: MacroScene,
    connection: Connection,
    sampling: Sampling,
    context: int,
    macros: Mapping[str, str],
) -> Exchange:
    blank = dict.fromkeys((*UNFILLED, "presetList"), "") | {"current_date": f"{scene.now:%F}"}
    added = {name.lower(): text for name, text in (blank | dict(macros)).items()}
    scene = replace(scene, added=added, last_user_message=added.get("lastusermessage", ""))
    expand = Expander(scene).expand
    messages = [
        PromptMessage("user" if entry.content.strip() == "{{chat_history}}" else entry.role, text)
        for entry in preset.prompts
        if entry.enabled and (text := expand(entry.content).strip())
    ]
    last_words: list[str] = []
    while messages and messages[-1].role == "assistant":
        last_words.insert(0, messages.pop().text)
    begun = PromptMessage("assistant", "\n".join(last_words), begins_reply=True)
    return Exchange(connection, messages, (begun,) if last_words else (), sampling, context)
