"""Makes sure that what the character said first is noticed: as was chosen, or the next best way."""

from functools import partial

from PySide6.QtWidgets import QApplication

from nagori.companion.events import Remarked
from nagori.companion.schedules.events import Arrived
from nagori.domain.i18n import _
from nagori.pet.options import SHOWN
from nagori.ui.navigator import Navigator

LONGEST = 240
"""Characters. Windows refuses a notification of 256."""


def show_arrival(navigator: Navigator, arrived: Arrived) -> None:
    if navigator.is_locked:
        _notify(navigator, "Nagori", _("There is a new message. Unlock Nagori to read it."))
        return
    companion = navigator.companion
    name, text = companion.characters[arrived.scope.character].name, _brief(arrived.text)
    viewer = next((it for it in (*navigator.asides, navigator) if _shows(it, arrived.chat)), None)
    is_in_view = viewer is not None and bool(arrived.message)
    if is_in_view:
        companion.desk.mark_read(arrived.chat)
    pet = navigator.pet.shown if companion.preferences.get(SHOWN) else None
    is_watched = any(it.window.isActiveWindow() for it in (*navigator.asides, navigator))
    if pet and (arrived.arrival == "pet" or not _is_up(navigator)):
        own = pet.talk.chat
        if (
            own is not None
            and own.id == arrived.chat
            and arrived.message
            and not pet.talk.is_replying
        ):
            companion.events.emit(Remarked(arrived.chat, arrived.message))
        pet.talk.hold(arrived.message, f"{name}: {text}")
        if arrived.arrival != "notification":
            return
    if (arrived.arrival == "notification" or not is_watched) and _notify(navigator, name, text):
        return
    QApplication.alert((viewer or navigator).window)
    if not is_in_view or arrived.arrival == "notification":
        show_in_window(navigator, arrived)


def show_in_window(navigator: Navigator, arrived: Arrived) -> None:
    if character := navigator.companion.characters.get(arrived.scope.character):
        opening = partial(navigator.open_chat, character.id, arrived.chat, arrived.message)
        words = f"{character.name}: {_brief(arrived.text)}"
        navigator.toasts.add(words, details=lambda: navigator.run(opening()))


def _notify(navigator: Navigator, title: str, text: str) -> bool:
    return navigator.tray.tray.notify(_brief(title, 30), text)


def _is_up(navigator: Navigator) -> bool:
    return navigator.window.isVisible() and not navigator.window.isMinimized()


def _shows(navigator: Navigator, chat_id: str) -> bool:
    is_open = navigator.chat is not None and navigator.chat.id == chat_id
    return is_open and navigator.page in ("chat", "files") and navigator.window.isVisible()


def _brief(text: str, most: int = LONGEST) -> str:
    """Counted as Windows counts. The end stays, since a reminder's own words stand there."""
    units = " ".join(text.split()).encode("utf-16-le", "replace")
    if len(units) > 2 * most:
        units = units[: most // 2 * 2] + "…".encode("utf-16-le") + units[-(most // 2 * 2) :]
    return units.decode("utf-16-le", "ignore")
