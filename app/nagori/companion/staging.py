"""Gathering a prompt's `Stage`: from a home for a turn, or from loose files for a command."""

import asyncio
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from nagori.companion.characters import Characters
from nagori.companion.documents import Documents
from nagori.companion.events import Events
from nagori.companion.isolation import others_stage
from nagori.companion.macros import Globals, Macros
from nagori.companion.options import (
    CARD_INSTRUCTIONS,
    CARD_PROMPT,
    REPLY_TOKENS,
    default_note,
    world_from,
)
from nagori.companion.personas import Personas
from nagori.companion.preferences import Preferences
from nagori.companion.presets import Presets
from nagori.companion.sources import Sources
from nagori.domain.chat import Message, Transcript, is_fleeting, now
from nagori.domain.errors import NagoriError
from nagori.domain.lore import Book, Reach, WorldSettings
from nagori.domain.model import Source
from nagori.domain.people import Card, Character, NotePlace, Persona
from nagori.domain.scripts import RegexScript
from nagori.features.story import RegexScripts, Variables, WorldBooks
from nagori.prompt.arrivals import with_starting_data
from nagori.prompt.macros import MacroScene
from nagori.prompt.preset import Preset, read_preset
from nagori.prompt.stage import DepthPrompt, Stage
from nagori.prompt.story import Held, leniently, metadata_of, object_at
from nagori.store.chat import Chat
from nagori.store.documents import Document

__all__ = ["Props", "Stage", "Staging"]

Json = dict[str, Any]
Wording = Callable[[Message], str]


def _as_written(message: Message) -> str:
    return message.text


@dataclass(frozen=True, kw_only=True)
class Props:
    """The documents that a stage is read from."""

    scene: MacroScene
    card: Json
    tags: Sequence[str] | None = None
    """Those that the user gave, which stand in place of the card's."""
    preset: Document
    books: Sequence[tuple[Reach, Document]] = ()
    embedded_book: bool = True
    scripts: Sequence[Document] = ()
    runs_scripts: bool = True
    keeps_variables: bool = True
    world: WorldSettings = field(default_factory=WorldSettings)
    note_place: NotePlace = "nowhere"
    default_note: Json = field(default_factory=dict)
    on_fault: Callable[[str], None]

    def stage(
        self, history: Transcript, length: int, metadata: Json, wording: Wording = _as_written
    ) -> Stage:
        """The stage after a chat's first `length` messages. This blocks."""
        card = object_at(self.card, "data")
        tags = card.get("tags") if self.tags is None else [*self.tags]
        stage = Stage(
            preset=_preset(self.preset.name, _Same(self.preset.data)),
            scene=self.scene,
            history=history,
            books=tuple(self._books()),
            world=self.world,
            scripts=tuple(self._scripts(card)) if self.runs_scripts else (),
            note_place=self.note_place,
            depth_prompt=leniently(object_at(_extensions(card), "depth_prompt"), DepthPrompt),
            tags=tuple(map(str, tags)) if isinstance(tags, list) else (),
            wording=wording,
            keeps_variables=self.keeps_variables,
            on_fault=self.on_fault,
        )
        return with_starting_data(stage.after(length, self.default_note | metadata))

    def _books(self) -> Iterator[tuple[Reach, Book]]:
        sources = [(reach, book.name, book.data) for reach, book in self.books]
        embedded = object_at(object_at(self.card, "data"), "character_book")
        if self.embedded_book and embedded and (own := _embedded(_Same(self.card))):
            name = str(embedded.get("name") or self.scene.card.name)
            sources.insert(0, ("character", name, own))
        for reach, name, data in sources:
            try:
                yield reach, _book(name, _Same(data))
            except NagoriError as error:
                self.on_fault(f"{name}: {error}")

    def _scripts(self, card: Json) -> Iterator[RegexScript]:
        carried = (_extensions(each).get("regex_scripts") for each in (self.preset.data, card))
        for items in filter(None, (*(each.data.get("scripts") for each in self.scripts), *carried)):
            try:
                yield from _scripts(_Same(items))
            except NagoriError as error:
                self.on_fault(str(error))


@dataclass
class Staging:
    preferences: Preferences
    characters: Characters
    personas: Personas
    presets: Presets
    books: Documents
    scripts: Documents
    macros: Macros
    globals: Globals
    sources: Sources
    events: Events
    language: str = "en"
    with_memory: set[str] = field(default_factory=set)
    """The off-the-record chats that may read memory."""
    _told: set[str] = field(default_factory=set)
    _own_globals: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    """By chat or by character, for those whose words must reach no other's prompt."""

    def _holder(self, character: str, chat_id: str) -> str:
        if is_fleeting(chat_id):
            return chat_id
        return character if self.sources.privacy.is_local_only(character) else ""

    async def keep_globals(
        self, character: str, chat_id: str, before: Mapping[str, Any], after: Mapping[str, Any]
    ) -> None:
        if not (holder := self._holder(character, chat_id)):
            await self.globals.change(before, after)
        elif before != after:
            self._own_globals[holder] = after

    def let_go(self, chat_id: str) -> None:
        self.with_memory.discard(chat_id)
        self._own_globals.pop(chat_id, None)

    async def stage(
        self,
        chat: Chat,
        length: int | None = None,
        source: Source | None = None,
        *,
        history: Transcript | None = None,
        wording: Wording = _as_written,
        preset_id: str = "",
        **facts: Any,
    ) -> Stage:
        """The stage after `length` messages, by default all. `facts` are more of the scene's."""
        history = chat.transcript() if history is None else history
        metadata = metadata_of(chat.info.extra)
        character = self.characters[chat.character]
        length = len(history) if length is None else length
        facts = {"seed": chat.id} | _swiping(chat, length, facts.get("trigger")) | facts
        facts["persona"] = self.personas.in_chat(chat.info)
        if (own_globals := self._own_globals.get(self._holder(character.id, chat.id))) is not None:
            facts["globals"] = dict(own_globals)
        cast = self.characters.cast_of(chat.info.scene or chat.character)
        facts["group"] = ", ".join(it.card.spoken_name for it in self.characters.each(cast.hearing))
        props = await self._props(character, metadata, source, facts)
        if not (scope := chat.info.scope).is_owners:
            preset = self.presets.as_shipped(source or self.sources.for_replies)
            return await asyncio.to_thread(others_stage, props, preset, scope, history, length)
        if preset_id and (own := self.presets.get(preset_id)):
            props = dataclasses.replace(props, preset=own)
        stage = await asyncio.to_thread(props.stage, history, length, metadata, wording)
        if not chat.info.scope.project:
            return stage
        # Code is full of what looks like a macro, such as `List<User>` and `{{ date }}`.
        return dataclasses.replace(stage, preset=replace(stage.preset, literal_chat=True))

    async def opening(self, character: Character, chat_id: str) -> Stage:
        """The stage of a chat that is about to begin."""
        props = await self._props(character, {}, None, {"seed": chat_id})
        return await asyncio.to_thread(props.stage, Held(), 0, {})

    def scene(self, character: Character, source: Source | None = None) -> MacroScene:
        source = source or self.sources.for_replies
        return MacroScene(
            self._card(character),
            self.personas.with_character(character.id),
            now(),
            source.model,
            character_note=character.links.note,
            default_note=default_note(self.preferences)["note_prompt"],
            globals=self.globals.all,
            own={name.lower(): text for name, text in self.macros.all.items()},
            language=self.language,
            context=source.context,
            reply_tokens=self.preferences.get(REPLY_TOKENS),
        )

    def _card(self, character: Character) -> Card:
        """Without the overrides that the user has switched off."""
        switches = {"system_prompt": CARD_PROMPT, "post_history_instructions": CARD_INSTRUCTIONS}
        unused = {name: "" for name, switch in switches.items() if not self.preferences.get(switch)}
        return replace(character.card, **unused)

    def tell(self, fault: str) -> None:
        """Report a fault unless it has been already: a broken script fails on every turn."""
        if fault not in self._told:
            self._told.add(fault)
            self.events.fault(NagoriError(fault))

    async def _props(
        self, character: Character, metadata: Json, source: Source | None, facts: Mapping[str, Any]
    ) -> Props:
        source = source or self.sources.for_replies
        card = await self.characters.document(character.id)
        own = self.books.named(str(_extensions(object_at(card, "data")).get("world") or ""))
        has_books = self.preferences.get(WorldBooks().switch)
        loop = asyncio.get_running_loop()

        def on_fault(fault: str) -> None:
            # A thread may outlive the loop.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(self.tell, fault)

        scene = replace(self.scene(character, source), **facts)
        return Props(
            scene=scene,
            card=card,
            tags=character.links.tags,
            preset=self.presets.used(source),
            books=self._linked(character, scene.persona, own, metadata) if has_books else (),
            embedded_book=has_books and own is None,
            scripts=[each for each in self.scripts.all if each.everywhere],
            runs_scripts=self.preferences.get(RegexScripts().switch),
            keeps_variables=self.preferences.get(Variables().switch),
            world=world_from(self.preferences),
            note_place=character.links.note_place,
            default_note=default_note(self.preferences),
            on_fault=on_fault,
        )

    def _linked(
        self, character: Character, persona: Persona, own: Document | None, metadata: Json
    ) -> list[tuple[Reach, Document]]:
        """A book that is linked in several ways counts once, by the first of them here."""
        ways: dict[Reach, Iterable[Document | None]] = {
            "global": (each for each in self.books.all if each.everywhere),
            "chat": [self.books.named(str(metadata.get("world_info") or ""))],
            "persona": [self.books.named(persona.book)],
            "character": [own, *map(self.books.get, character.links.books)],
        }
        linked: dict[str, tuple[Reach, Document]] = {}
        for reach, books in ways.items():
            for book in filter(None, books):
                linked.setdefault(book.id, (reach, book))
        return list(linked.values())


def _swiping(chat: Chat, length: int, trigger: str | None) -> Json:
    """How the newest message stands among its alternatives, if it is a reply."""
    position = length if trigger == "swipe" else length - 1
    if not 0 <= position < len(chat) or chat[position].role != "assistant":
        return {}
    ids = chat.alternatives(position)
    before = len(ids) if trigger == "swipe" else ids.index(chat.id_at(position))
    return {"swipe": before + 1, "swipes": len(ids)}


def _extensions(fields: Json) -> Json:
    return object_at(fields, "extensions")


class _Same:
    """A key that stands for one object. Documents are never changed in place."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


@lru_cache(maxsize=8)
def _preset(name: str, document: _Same) -> Preset:
    try:
        return read_preset(name, document.value)
    except NagoriError as error:
        return Preset(id=name, name=name, fault=str(error))


@lru_cache(maxsize=64)
def _book(name: str, document: _Same) -> Book:
    from nagori.formats.books import book_of

    return book_of(name, document.value)


@lru_cache(maxsize=8)
def _embedded(card: _Same) -> Json | None:
    from nagori.formats.books import embedded_book

    return embedded_book(card.value)


@lru_cache(maxsize=64)
def _scripts(items: _Same) -> tuple[RegexScript, ...]:
    from nagori.formats.regex import scripts_of

    return scripts_of(items.value)
