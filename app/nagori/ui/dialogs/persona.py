"""The persona editor: who the user is, and where the prompt says so."""

import msgspec

from nagori.companion.options import PERSONA
from nagori.domain.chat import new_id
from nagori.domain.i18n import _
from nagori.domain.people import Persona
from nagori.ui.dialogs.editor import Editor, page, role_names
from nagori.ui.navigator import Navigator
from nagori.ui.personas import choose
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import answer_of
from nagori.widgets.forms import Form, evenly


class PersonaEditor(Editor):
    def __init__(self, navigator: Navigator, known: Persona | None) -> None:
        super().__init__(navigator, _("Persona"))
        self._persona = known or Persona(new_id(), "")
        self._form = form = Form(msgspec.to_builtins(self._persona), self.changed)
        places = {
            0: _("Where the preset puts it"),
            2: _("Above the author's note"),
            3: _("Below the author's note"),
            4: _("In the chat, at a depth"),
            9: _("Nowhere"),
        }
        books = {"": _("None")} | {book.name: book.name for book in self.companion.books.all}
        role = form.choice("role", _("Role"), dict(enumerate(role_names())), 0)
        body = page(
            form.line("name", _("Name")),
            form.text("description", _("About you"), _("Every character is told this."), (5, 12)),
            evenly(
                form.choice("position", _("Position"), places, 0),
                evenly(form.number("depth", _("Depth"), 2), role),
            ),
            form.choice("book", _("World book"), books, ""),
        )
        delete = Button(
            _("Delete"), lambda: navigator.run(self.finish_with(self._delete)), "danger"
        )
        self.lay_out_editor(body, (560, 520), delete if known else 0)

    async def save(self) -> None:
        values = self._form.values
        persona = msgspec.convert(values | {"name": values["name"].strip()}, Persona)
        personas = self.companion.personas
        is_new = personas.get(persona.id) is None
        # With none chosen the first by name is the usual one, which a new name must not change.
        self.companion.preferences.set(PERSONA, personas.current.id)
        await personas.save(persona)
        if is_new:
            await choose(self.navigator, persona.id)

    async def _delete(self) -> None:
        personas, persona = self.companion.personas, self._persona
        await personas.throw_away(persona)
        deleted = _("Deleted “{title}”.").format(title=persona.name)
        self.navigator.offer_undo(deleted, lambda: personas.save(persona))


async def edit_persona(navigator: Navigator, persona_id: str = "") -> None:
    personas = navigator.companion.personas.all
    known = next((each for each in personas if persona_id and each.id == persona_id), None)
    await answer_of(PersonaEditor(navigator, known))
