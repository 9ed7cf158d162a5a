"""What was sent to the model for one reply."""

from collections.abc import Iterator
from html import escape

from PySide6.QtWidgets import QTextEdit

from nagori.companion.sent import Sent, read_sent
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH
from nagori.widgets.prose import plain_html
from nagori.widgets.theme import theme

_ORIGINS = {
    "preset": N_("Preset"),
    "character": N_("Character"),
    "persona": N_("Persona"),
    "chat": N_("Chat"),
}


def _sections(sent: Sent, origins: dict[str, str]) -> Iterator[str]:
    for part in sent.snapshot.parts:
        origin = _(origins.get(part.origin, part.origin))
        heading = _("{origin} · about {count} tokens").format(origin=origin, count=part.tokens)
        yield f'<p style="color: {theme().accent}; font-size: 12px">{escape(heading)}</p>'
        if part.segment == "history":
            yield from (plain_html(f"{it.speaker}: {it.text}") for it in sent.history)
        else:
            yield plain_html(part.text)


async def show_sent(navigator: Navigator, chat: Chat, reply_id: str) -> None:
    sent = await read_sent(navigator.companion.home, chat, reply_id)
    if sent is None:
        raise NagoriError(_("This reply was made in another chat, which has the record of it."))
    origins = _ORIGINS | {feature.id: feature.title for feature in navigator.companion.features}
    dialog, page = Dialog(navigator.window, _("What was sent")), QTextEdit(readOnly=True)
    page.setAccessibleName(_("What was sent"))
    page.document().setDocumentMargin(12)
    page.setHtml("".join(_sections(sent, origins)))
    model = label(f"{sent.snapshot.source} · {sent.snapshot.model}", "caption")
    dialog.lay_out(page, model, STRETCH, Button(_("Close"), dialog.accept, "primary"))
    dialog.resize(720, 660)
    await answer_of(dialog)
