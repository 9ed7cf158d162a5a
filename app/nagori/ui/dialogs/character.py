"""Making a character, or changing one."""

import asyncio

from msgspec.structs import replace

from nagori.domain.i18n import N_, _
from nagori.domain.people import Card, Character
from nagori.ui.navigator import Navigator
from nagori.widgets.avatar import Avatar, Face
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of, ask_files, field
from nagori.widgets.inputs import TextBox, line_edit
from nagori.widgets.layouts import STRETCH, column, row, scrolling
from nagori.widgets.pictures import encoded, forget_thumbnails, read_picture

_FIELDS = {
    "description": N_("Description"),
    "personality": N_("Personality"),
    "scenario": N_("Scenario"),
    "first_mes": N_("Greeting"),
    "mes_example": N_("Example dialogue"),
}


class CharacterDialog(Dialog):
    def __init__(self, navigator: Navigator, character: Character | None) -> None:
        super().__init__(navigator.window, _("Edit character") if character else _("New character"))
        self._navigator, self._character = navigator, character
        self._card = character.card if character else Card(name="")
        self._portrait: bytes | None = None
        self._avatar = Avatar(Face(self._card.name, character.portrait if character else None), 56)
        self.name = line_edit(_("Name"), self._card.name)
        self.boxes = {
            key: TextBox(_(name), getattr(self._card, key)) for key, name in _FIELDS.items()
        }
        choose = Button(_("Portrait…"), lambda: navigator.run(self._choose_portrait(), self))
        name = field(_("Name"), row(self.name, choose, grow=self.name))
        fields = [field(_(_FIELDS[key]), box) for key, box in self.boxes.items()]
        top = row(self._avatar, name, gap=16, grow=name)
        body = scrolling(column(top, *fields, STRETCH, gap=12, margins=(0, 0, 4, 0)))
        save = Button(_("Save"), lambda: navigator.run(self.finish_with(self._save)), "primary")
        self.lay_out(body, STRETCH, self.cancel_button(), save)
        self.resize(640, 660)
        self.name.setFocus()

    async def _choose_portrait(self) -> None:
        kinds = _("Pictures") + " (*.png *.jpg *.jpeg *.webp)"
        for path in await ask_files(self, _("Portrait…"), kinds, many=False):
            picture = await asyncio.to_thread(read_picture, path)
            self._portrait = (await asyncio.to_thread(encoded, picture, "png")).data
            self._avatar.show_face(Face(self.name.text(), path))

    async def _save(self) -> None:
        # A box respells line ends and spaces, so a field that was not touched is left alone.
        typed = {key: box.text for key, box in self.boxes.items() if box.document().isModified()}
        card = replace(self._card, name=self.name.text().strip(), **typed)
        character_id = self._character.id if self._character else ""
        saved = await self._navigator.companion.characters.save(card, character_id, self._portrait)
        forget_thumbnails()
        await self._navigator.open_character(saved.id)


async def edit_character(navigator: Navigator, character_id: str = "") -> None:
    await answer_of(CharacterDialog(navigator, navigator.companion.characters.get(character_id)))
