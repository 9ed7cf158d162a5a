"""What the chat says under a message about its place in the context."""

from collections.abc import Set
from dataclasses import dataclass

from nagori.domain.chat import Message
from nagori.domain.cleaning import USER, key_of
from nagori.domain.i18n import _, ngettext
from nagori.store.chat import Chat
from nagori.store.cleaned import cleaned_in


@dataclass(frozen=True)
class Mark:
    text: str
    keys: tuple[str, ...] = ()
    """What Restore brings back."""


def marks_of(chat: Chat, message: Message, forgotten: Set[str]) -> tuple[Mark, ...]:
    upkeep, id = chat.upkeep, message.id
    files = (key_of("file", id, attachment.file) for attachment in message.attachments)
    whole, parts = key_of("message", id), (*files, key_of("thinking", id), key_of("tags", id))
    hid = tuple(key for it in upkeep.cleanings if it.by == id for key in it.keys)
    is_held = any(key in upkeep.holders for key in (whole, *parts))
    if not (hid or is_held or any(it.through == id for it in upkeep.summaries)):
        return ()
    cleaned, marks = cleaned_in(chat, len(chat), forgotten=forgotten), []
    if (hider := cleaned.hider(whole)) is not None:
        by_user = _("Cleaned from the context. It can still be recalled.")
        by_model = _("The model cleaned this from its context. It can still be recalled.")
        marks.append(Mark(by_user if hider == USER else by_model, (whole,)))
    elif hidden := tuple(key for key in parts if key in cleaned):
        of_files = _("An attachment is cleaned from the context.")
        of_process = _("Its process content is cleaned from the context.")
        marks.append(Mark(of_files if hidden[0].startswith("file:") else of_process, hidden))
    if hid:
        text = ngettext(
            "This reply hid {count} item from the context.",
            "This reply hid {count} items from the context.",
            len(hid),
        )
        marks.append(Mark(text.format(count=len(hid)), hid))
    if cleaned.summary and cleaned.summary.through == id:
        marks.append(Mark(_("Up to here, the model reads a summary.")))
    return tuple(marks)
