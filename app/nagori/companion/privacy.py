"""The gate: whose words may go where. Every way out asks `Privacy.check`."""

import asyncio
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from nagori.companion.characters import Characters
from nagori.companion.events import CharactersChanged, Events
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.privacy import NOBODY, KeptLocalError, Outlet, Whose
from nagori.store.files import read_json, readable_json, replace_file
from nagori.store.home import Home


class Marks(Struct, frozen=True, forbid_unknown_fields=True):
    """Kept apart from the cards, so that no import, deletion or sync of one touches it."""

    local_only: tuple[str, ...] = ()
    heard: dict[str, tuple[str, ...]] = {}
    """For each character, the others whose words they hold, at first or second hand."""


class Privacy:
    def __init__(self, home: Home, characters: Characters, events: Events) -> None:
        self._path, self._characters, self._events = home.privacy, characters, events
        self._marks, self._writing = Marks(), asyncio.Lock()
        self.fault = ""
        """Why the marks could not be read. Until they can, everyone counts as marked."""
        try:
            if self._path.exists():
                self._marks = read_json(self._path, Marks)
        except NagoriError as error:
            until = _("Until it is mended, every character uses local models only.")
            self.fault = f"{error} {until}"

    def check(self, whose: Whose, outlet: Outlet) -> None:
        """Raises unless these characters' words may go there."""
        if not whose:
            raise KeptLocalError(_("A request did not say whose words it carries, so it was kept."))
        if not outlet.is_local and (reason := self.reason(whose)):
            kept = _("Nothing was sent to {place}, which is remote.").format(place=outlet.name)
            raise KeptLocalError(f"{reason} {kept}")

    def reason(self, whose: Whose) -> str:
        """Why these characters' words must stay local, if they must."""
        return next(filter(None, map(self._reason_of, sorted(whose - NOBODY))), "")

    def _reason_of(self, character: str) -> str:
        if self.fault:
            return self.fault
        if self.is_marked(character):
            return _("{name} uses local models only.").format(name=self.name_of(character))
        if members := self._characters.cast_of(character).ever:
            # A scene's own chats hold the words of everyone who was ever in it.
            return self.reason(set(members))
        if secrets := self.confided_by(character):
            message = _("{name} knows words of {other}, who uses local models only.")
            return message.format(name=self.name_of(character), other=self.name_of(secrets[0]))
        if self._characters.get(character):
            return ""
        # This is where `ANYBODY` ends up, with any id that is wrong.
        doubt = _("These could be the words of a character who uses local models only.")
        return doubt if self._marks.local_only else ""

    def name_of(self, character: str) -> str:
        known = self._characters.get(character)
        return known.name if known else _("A deleted character")

    def is_marked(self, character: str) -> bool:
        return character in self._marks.local_only

    def confided_by(self, character: str) -> list[str]:
        """The marked characters whose words this one holds."""
        return list(filter(self.is_marked, self._marks.heard.get(character, ())))

    def is_local_only(self, character: str) -> bool:
        """By their own mark, or by what they have heard."""
        return bool(self._reason_of(character))

    def joining_warning(self, members: Iterable[str]) -> str:
        members = set(members)
        bound = set(filter(self.is_local_only, members))
        if not bound or bound == members:
            return ""
        message = _("From now on so will {names}, in every chat, having heard those words.")
        names = ", ".join(sorted(map(self.name_of, members - bound)))
        return f"{self.reason(bound)} {message.format(names=names)}"

    async def mark(self, character: str, *, local_only: bool) -> None:
        async with self._writing:
            others = set(self._marks.local_only) - {character}
            marked = others | {character} if local_only else others
            await self._keep(replace(self._marks, local_only=tuple(sorted(marked))))

    async def pass_to_namesake(self, character: str, name: str) -> None:
        """A newer version of a card is imported as a new character, who must not start out open."""
        if any(map(self.is_marked, self._called(name))):
            await self.mark(character, local_only=True)

    async def note_gift(self, receiver: str, name: str) -> None:
        """Before a chat or a memory that was the so-named character's is given to another."""
        async with self._writing:
            heard, givers = self._marks.heard, self._called(name)
            voices = givers.union(*(heard.get(it, ()) for it in (*givers, receiver))) - {receiver}
            if voices and receiver not in givers:
                news = {receiver: tuple(sorted(voices))}
                await self._keep(replace(self._marks, heard=heard | news))

    def _called(self, name: str) -> set[str]:
        return {it.id for it in self._characters.all if it.name.casefold() == name.casefold()}

    async def note_company(self, members: Iterable[str]) -> None:
        """Before any of them is given another's words. Marked or not, for a mark may come later."""
        members = set(members)
        async with self._writing:
            heard = self._marks.heard
            voices = members.union(*(heard.get(it, ()) for it in members))
            news = {it: tuple(sorted(others)) for it in members if (others := voices - {it})}
            await self._keep(replace(self._marks, heard=heard | news))

    async def release(self, witness: str) -> None:
        """The owner accepts that what this character has heard may be sent anywhere."""
        async with self._writing:
            heard = self._marks.heard
            rest = tuple(it for it in heard.get(witness, ()) if not self.is_marked(it))
            await self._keep(replace(self._marks, heard=heard | {witness: rest}))

    async def _keep(self, marks: Marks) -> None:
        if marks == self._marks:
            return
        if self.fault:
            raise NagoriError(self.fault)
        await asyncio.to_thread(replace_file, self._path, readable_json(marks))
        self._marks = marks
        self._events.emit(CharactersChanged())
