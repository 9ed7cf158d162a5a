"""The author's note of one chat."""

import msgspec

from nagori.companion.options import DEFAULT_NOTE, default_note
from nagori.domain.i18n import _
from nagori.domain.state import AuthorsNote
from nagori.prompt.story import metadata_of, note_in
from nagori.store.chat import Chat
from nagori.ui.dialogs.editor import Editor, page, role_names
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of
from nagori.widgets.forms import Form, evenly


class NoteEditor(Editor):
    def __init__(self, navigator: Navigator, chat: Chat) -> None:
        super().__init__(navigator, _("Author's note"))
        self._chat = chat
        note = note_in(default_note(self.companion.preferences) | metadata_of(chat.info.extra))
        self._form = form = Form(msgspec.to_builtins(note), self.changed)
        self._reach = Form({"default": False}, self.changed)
        places = {
            1: _("In the chat, at a depth"),
            2: _("Before the main prompt"),
            0: _("After the main prompt"),
        }
        hint = _("Steers this chat alone. Depth 0 is after the newest message.")
        body = page(
            form.text("note_prompt", _("Text"), hint, (6, 12)),
            evenly(
                form.choice("note_position", _("Position"), places, 1),
                form.number("note_depth", _("Depth"), 4),
            ),
            evenly(
                form.choice("note_role", _("Role"), dict(enumerate(role_names())), 0),
                form.number("note_interval", _("Once in this many turns"), 1),
            ),
            self._reach.switch("default", _("Also for every chat without a note of its own")),
        )
        self.lay_out_editor(body, (560, 520))

    async def save(self) -> None:
        note = msgspec.convert(self._form.values, AuthorsNote)
        await self.companion.chats.set_note(self._chat, note)
        if self._reach.values["default"]:
            for name, value in msgspec.to_builtins(note).items():
                self.companion.preferences.set(DEFAULT_NOTE[name], value)


async def edit_note(navigator: Navigator, chat: Chat) -> None:
    await answer_of(NoteEditor(navigator, chat))
