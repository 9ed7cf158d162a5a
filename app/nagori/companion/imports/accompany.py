"""Importing one of always-accompany's folders or zips: each character's card, chats and memory."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from nagori.companion.imported import Imported
from nagori.domain.i18n import _
from nagori.domain.people import Character
from nagori.formats.accompany import AccompanyMemory
from nagori.formats.accompany_folder import Holding, Name, Tree
from nagori.formats.faults import shown
from nagori.formats.kinds import parts_of
from nagori.formats.reader import name_of

if TYPE_CHECKING:
    from nagori.companion.imports.importing import Importing


class AccompanyImport:
    """Making one blocks."""

    def __init__(self, importing: "Importing", tree: Tree) -> None:
        self._importing, self._tree = importing, tree
        self._holdings, self._shared = tree.holdings(), tree.shared()
        is_bare = any(
            it.memory == Name() or it.card == Name("chardata.json") for it in self._holdings
        )
        top = (it for it in tree.files if len(it.parts) == 1 and it.suffix.lower() == ".json")
        # An exported file that was left beside the folders is wanted too.
        exports = (it for it in top if "preset" in it.name.lower() or it.name == "config_data.json")
        self._shared += [it for it in exports if not is_bare and it not in self._shared]

    @property
    def file_count(self) -> int:
        own = (bool(it.card) + (it.memory is not None) + len(it.chats) for it in self._holdings)
        return len(self._shared) + sum(own)

    async def run(self) -> None:
        importing, is_many = self._importing, len({it.name for it in self._holdings}) > 1
        if is_many and importing.to:
            note = _("{file} holds several characters, so each keeps their own chats and memory.")
            importing.outcome.applied.append(note.format(file=shown(self._tree.path.name)))
        for holding in self._holdings:
            with importing.attempt(self._tree.path):
                await self._add_holding(holding, "" if is_many else importing.to)
        for name in self._shared:
            await self._add(name, "")

    async def _add_holding(self, holding: Holding, to: str) -> None:
        importing, character = self._importing, None
        characters = importing.transfer.characters
        is_wanted = not to or (to.casefold() == holding.name.casefold() and not characters.find(to))
        if holding.card and is_wanted:
            cards = await self._add(holding.card, holding.name)
            character = characters.get(cards[0].character) if cards else None
        elif holding.card:
            note = _("{file}, since the character was chosen")
            importing.outcome.skipped.append(note.format(file=shown(str(holding.card))))
        memory = None
        if holding.memory is not None:
            with importing.attempt(self._tree.path):
                memory = await self._read_memory(holding)
        if memory or holding.chats:
            character = character or await importing.owner(holding.name, to)
        for name in holding.chats:
            await self._add(name, character.name if character else "", character)
        if memory:
            await importing.add_parts([memory], name_of(self._tree.path), character)

    async def _read_memory(self, holding: Holding) -> AccompanyMemory:
        def read(advance: Callable[[int, int], None]) -> AccompanyMemory:
            return self._tree.memory(holding, advance)

        return await self._importing.read_with(self._tree.path, read)

    async def _add(
        self, name: Name, speaker: str, character: Character | None = None
    ) -> list[Imported]:
        path = self._tree.path / name
        with self._importing.attempt(path):
            found = await self._importing.read_with(
                path, lambda _advance: self._tree.document(name, speaker)
            )
            return await self._importing.add_parts(parts_of(found), name_of(path), character)
        return []
