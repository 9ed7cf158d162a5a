"""Bringing in SillyTavern's groups as scenes, and logs of several speakers as their chats."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.companion.chats import id_from
from nagori.companion.imported import Imported
from nagori.domain.chat import Message, Swipes
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.people import Card, Character
from nagori.domain.progress import Report
from nagori.domain.scenes import MOST_MEMBERS, Cast, Member
from nagori.domain.state import State
from nagori.formats.chat_log import ChatFile
from nagori.formats.reader import name_of
from nagori.formats.tavern_folder import key_of
from nagori.formats.tavern_group import GroupFile, card_of
from nagori.prompt.story import data_of, metadata_of, starting_state

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing


@dataclass
class SceneImport:
    importing: "Importing"
    cards: dict[str, str] = field(default_factory=dict)
    """The characters of the folder that is being imported, by the file name of their card."""
    _chats: dict[str, tuple[str, GroupFile]] = field(default_factory=dict)
    """By the name of a log, the scene and the group that list it."""

    async def add_folder(self, groups: Iterable[Path], logs: Iterable[Path]) -> None:
        importing = self.importing
        for path in groups:
            with importing.attempt(path):
                await importing.add_parts(await importing.read(path), name_of(path))
        for path in logs:
            with importing.attempt(path):
                await self._add_log(await importing.read(path), name_of(path))

    async def _add_log(self, parts: Iterable[object], title: str) -> None:
        async def add(report: Report) -> AsyncIterator[Imported]:
            for part in parts:
                if not isinstance(part, ChatFile):
                    raise NagoriError(_("It is no chat."))
                yield await self.add_chat(part, title)

        await self.importing.store(add)

    def lists(self, title: str) -> bool:
        """Whether a group of this import has a chat of that name."""
        return key_of(title) in self._chats

    async def add_group(self, group: GroupFile) -> Imported:
        """Importing it again adds the members whose cards have come since, and nothing else."""
        characters, id = self.importing.transfer.characters, id_from("group", group.id, group.name)
        found = {card: self._character(card, card) for card in group.members}
        cast = known = characters.cast_of(id)
        for card, member in found.items():
            if member and member not in cast.ever:
                cast = cast.placing(member, "muted" if card in group.muted else "here")
        missing = ", ".join(card for card, member in found.items() if not member)
        warning = _("Import the cards of these members, and then the group again: {names}.")
        warnings = (warning.format(names=missing),) if missing else ()
        if not cast.members:
            raise NagoriError("".join(warnings) or _("The group has no members."))
        if cast != known:
            about = characters[id].card if known.members else Card(name=group.name)
            await self._save(about, cast if known.members else replace(cast, order=group.order), id)
        self._chats |= dict.fromkeys(group.chats, (id, group))
        counts = {"members": len(cast.current)}
        return Imported("scene", id, group.name, id, warnings, counts, cast != known)

    async def add_chat(self, log: ChatFile, title: str, scene: Character | None = None) -> Imported:
        """Unless a line says who heard it, every member did: SillyTavern lets nobody be away."""
        characters = self.importing.transfer.characters
        if listed := self._chats.get(key_of(title)):
            scene = scene or characters.get(listed[0])
            metadata = listed[1].chats[key_of(title)]
            log = replace(log, header={"chat_metadata": metadata} | log.header) if metadata else log
        scene = scene or await self._scene_for(log)
        cast = characters.cast_of(scene.id)
        lines = await asyncio.to_thread(self._cast_lines, log.lines, cast)
        log = _without_shared_state(replace(log, lines=lines), cast)
        return await self.importing.intake.add_chat(log, self.importing.scope_of(scene.id), title)

    def _cast_lines(self, lines: tuple[Swipes, ...], cast: Cast) -> tuple[Swipes, ...]:
        @cache
        def member(actor: str, card: str, name: str) -> str:
            found = actor if actor in cast.ever else self._character(card, name, cast.ever)
            return found if found in cast.ever else ""

        said = [message for line in lines for message in line.messages]
        is_stated = any(message.witnesses for message in said)
        # In another home the same members may have other ids.
        ids = {it.actor: member(it.actor, "", it.speaker) for it in said if it.actor}

        def casting(message: Message, kept: Message) -> Message:
            is_reply = message.role == "assistant"
            actor = member(message.actor, card_of(kept), message.speaker) if is_reply else ""
            heard = [ids.get(it, it) for it in message.witnesses] if is_stated else cast.current
            witnesses = dict.fromkeys(it for it in (*heard, actor) if it in cast.ever)
            return replace(message, actor=actor, witnesses=tuple(witnesses))

        return tuple(
            Swipes(tuple(casting(it, line.kept) for it in line.messages), line.chosen)
            for line in lines
        )

    def _speaker(self, message: Message) -> str:
        if self.importing.transfer.characters.get(message.actor):
            return message.actor
        return self._character(card_of(message), message.speaker)

    def _character(self, card: str, name: str, among: Iterable[str] = ()) -> str:
        """A namesake who is a member, or who came in this import, is the one that is meant."""
        if card in self.cards:
            return self.cards[card]
        characters = self.importing.transfer.characters
        near = [it.id for it in self.importing.outcome.imported if it.kind == "card"][::-1]
        known = (*characters.each([*among, *near]), *characters.all)
        wanted = {key_of(name).casefold(), card.casefold()}
        return next((it.id for it in known if key_of(it.name).casefold() in wanted), "")

    async def _scene_for(self, log: ChatFile) -> Character:
        """The smallest that has all who speak in the log, or else a new one of them."""
        characters = self.importing.transfer.characters
        said = (it.kept for it in log.lines if it.kept.role == "assistant" and not it.kept.hidden)
        voices = {message.speaker: message for message in said}
        known = {name: self._speaker(message) for name, message in voices.items()}
        ids = set(filter(None, known.values()))
        fitting = [it for it in characters.scenes if ids <= {*characters.cast_of(it.id).ever}]
        named = [it for it in fitting if it.name == log.character_name]
        if ids and fitting:
            return min(named or fitting, key=lambda it: len(characters.cast_of(it.id).ever))
        _check_size(len(known))
        members = [id or (await self.importing.owner(name, "")).id for name, id in known.items()]
        if not members:
            raise NagoriError(_("The group has no members."))
        name = ", ".join(voices) if log.character_name in voices else log.character_name
        cast = Cast(tuple(map(Member, dict.fromkeys(members))))
        scene = await self._save(Card(name=name), cast, "")
        self.importing.outcome.imported.append(Imported("scene", scene.id, name, scene.id))
        return scene

    async def _save(self, card: Card, cast: Cast, scene_id: str) -> Character:
        _check_size(len(cast.current))
        return await self.importing.transfer.characters.save_scene(card, cast, scene_id)


def _without_shared_state(log: ChatFile, cast: Cast) -> ChatFile:
    """A header's variables reach every member, so if one missed a line they go on the last."""
    metadata = metadata_of(log.header)
    state = starting_state(metadata)
    if state == State() or all({*cast.ever} <= {*it.kept.witnesses} for it in log.lines):
        return log
    *earlier, last = log.lines
    holders = (replace(it, state=replace(state, data=data_of(it))) for it in last.messages)
    rest = {key: it for key, it in metadata.items() if key not in ("variables", "timedWorldInfo")}
    lines = (*earlier, Swipes(tuple(holders), last.chosen))
    return replace(log, header=log.header | {"chat_metadata": rest}, lines=lines)


def alone(lines: tuple[Swipes, ...]) -> tuple[Swipes, ...]:
    """A scene's lines for one character's own chat, where they can name no member."""

    def plain(line: Swipes) -> Swipes:
        return Swipes(
            tuple(replace(it, actor="", witnesses=()) for it in line.messages), line.chosen
        )

    return tuple(
        plain(line) if any(it.actor or it.witnesses for it in line.messages) else line
        for line in lines
    )


def _check_size(members: int) -> None:
    if members > MOST_MEMBERS:
        message = _("A group scene needs from 1 to {most} members.")
        raise NagoriError(message.format(most=MOST_MEMBERS))
