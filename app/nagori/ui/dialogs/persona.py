"""Saying who the user is."""

from nagori.companion.options import PERSONA
from nagori.domain.chat import new_id
from nagori.domain.i18n import _
from nagori.domain.people import Persona
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of, field
from nagori.widgets.inputs import TextBox, line_edit
from nagori.widgets.layouts import STRETCH, column


async def edit_persona(navigator: Navigator, persona_id: str = "") -> None:
    personas = navigator.companion.personas
    known = next((each for each in personas.all if persona_id and each.id == persona_id), None)
    persona = known or Persona(new_id(), "")
    dialog = Dialog(navigator.window, _("Persona"), 480)
    name, about = (
        line_edit(_("Name"), persona.name),
        TextBox(_("About you"), persona.description, (5, 12)),
    )

    async def save() -> None:
        await personas.save(Persona(persona.id, name.text().strip(), about.text))
        navigator.companion.preferences.set(PERSONA, persona.id)

    async def delete() -> None:
        await personas.throw_away(persona)
        deleted = _("Deleted “{title}”.").format(title=persona.name)
        navigator.offer_undo(deleted, lambda: personas.save(persona))

    hint = _("Every character is told this with each message.")
    body = column(field(_("Name"), name), field(_("About you"), about, hint), STRETCH, gap=12)
    remove = known and Button(
        _("Delete"), lambda: navigator.run(dialog.finish_with(delete)), "danger"
    )
    keep = Button(_("Save"), lambda: navigator.run(dialog.finish_with(save)), "primary")
    dialog.lay_out(body, remove or 0, STRETCH, dialog.cancel_button(), keep)
    name.setFocus()
    await answer_of(dialog)
