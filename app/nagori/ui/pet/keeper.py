"""Shows and hides the pet as its setting says, and is the window's side of it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRect

from nagori.companion.events import Notice
from nagori.companion.options import SOURCE
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.pet.options import SHOWN
from nagori.store.chat import Chat
from nagori.ui.actions import ACTIONS
from nagori.ui.navigator import Navigator
from nagori.ui.pet.tray import desktop_menu
from nagori.widgets.buttons import MenuItem

if TYPE_CHECKING:
    from nagori.pet.pet import Pet


class PetKeeper(QObject):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self.shown: Pet | None = None
        self._navigator, self._preferences = navigator, navigator.companion.preferences
        self._has_explained = self._is_closed = False
        navigator.opened.connect(self._follow_chat)
        navigator.dressed.connect(lambda: self.shown and self.shown.redress())
        navigator.closing.connect(self._close)
        navigator.dictation.changed.connect(self._show_state)
        navigator.voice_changed.connect(self._show_state)
        navigator.listen(self, Notice, self._relay)

    def follow(self) -> None:
        """Make the pet or take it away."""
        is_wanted = self._preferences.get(SHOWN) and not self._is_closed
        if is_wanted and not self.shown:
            from nagori.pet.pet import Pet

            self.shown = Pet(self._navigator.companion, self)
            self._follow_chat()
        elif self.shown and not is_wanted:
            if unsent := self.shown.card.box.text().strip():
                self._navigator.dictation.dictated.emit(unsent)
            self.shown.close()
            self.shown = None
            if not (self._is_closed or self._navigator.window.isVisible() or self.has_tray):
                self.open_window()

    def recentre(self) -> None:
        self._preferences.set(SHOWN, True)
        if self.shown:
            self.shown.presence.recentre()

    def stay_behind(self) -> None:
        """The window was closed, and the app goes on."""
        if self.shown and not self._has_explained:
            self._has_explained = True
            note = _("Nagori is still running. To quit, right-click the pet or the tray icon.")
            self.shown.talk.tell(note)

    def _close(self) -> None:
        self._is_closed = True
        self.follow()

    def _follow_chat(self) -> None:
        async def follow() -> None:
            chat = await self._navigator.ordinary_chat()
            if self.shown:
                self.shown.follow(chat)

        if self.shown:
            self._navigator.run(follow(), self)

    def _relay(self, notice: Notice) -> None:
        if pet := self.stands_in:
            pet.talk.tell(notice.text, is_fault=notice.is_fault)

    def _show_state(self) -> None:
        if self.shown:
            self.shown.show_state()

    @property
    def stands_in(self) -> "Pet | None":
        """The pet, if it is shown and the window is not."""
        window = self._navigator.window
        return self.shown if window.isMinimized() or not window.isVisible() else None

    @property
    def has_tray(self) -> bool:
        return self._navigator.tray.is_available

    @property
    def is_locked(self) -> bool:
        return self._navigator.is_locked

    @property
    def is_listening(self) -> bool:
        return self._navigator.dictation.is_on

    @property
    def is_deaf(self) -> bool:
        return self._navigator.dictation.is_deaf

    @property
    def is_speaking(self) -> bool:
        speech = self._navigator.speech_in_use
        return bool(speech and speech.is_speaking)

    async def chat(self) -> Chat | None:
        if self._navigator.is_locked:
            return None
        if not self._preferences.get(SOURCE):
            self._navigator.show_page("welcome")
            raise NagoriError(_("Choose a model in the window first."))
        return await self._navigator.ordinary_chat()

    def menu(self) -> list[MenuItem | None]:
        return desktop_menu(self._navigator)

    def window_place(self) -> QRect:
        return self._navigator.window.frameGeometry()

    def open_window(self, chat: Chat | None = None) -> None:
        navigator = self._navigator
        ACTIONS["open-window"].start(navigator)
        if chat is not None and self._preferences.get(SOURCE):
            navigator.run(navigator.open_chat(chat.character, chat.id))

    def dictate(self) -> None:
        dictation = self._navigator.dictation
        self._navigator.run(dictation.stop() if dictation.is_on else dictation.start(self._take))

    def _take(self, words: str) -> None:
        if self.shown:
            self.shown.card.take_dictation(words)
        else:
            self._navigator.dictation.dictated.emit(words)

    def will_speak(self, chat: Chat) -> bool:
        speech = self._navigator.speech_in_use
        return bool(speech and speech.will_speak(chat))

    def hush(self) -> None:
        self._navigator.hushed.emit()
