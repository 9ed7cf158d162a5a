"""Stays with one chat. Whatever leads elsewhere is done in the main window."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator, Page

if TYPE_CHECKING:
    from nagori.ui.screen.watcher import Watcher
    from nagori.ui.speech.speech import Speech
    from nagori.ui.voice.dictation import Dictation


class AsideNavigator(Navigator):
    def __init__(self, main: Navigator, window: QWidget) -> None:
        self._main = main
        super().__init__(main.companion, window)
        self.unsaved = main.unsaved
        self.hushed.connect(main.hushed)
        self.overhaul_wanted.connect(main.overhaul_wanted)

    @property
    def main(self) -> Navigator:
        return self._main

    # There is one loudspeaker, one microphone and one screen.

    @cached_property
    def speech(self) -> "Speech":
        return self.main.speech

    @cached_property
    def dictation(self) -> "Dictation":
        return self.main.dictation

    @cached_property
    def watcher(self) -> "Watcher":
        return self.main.watcher

    async def begin(self, chat: Chat) -> None:
        await self._arrive(await self.companion.library.shelf(chat.character), chat)

    def _note_visit(self, chat: Chat) -> None:
        """The main window keeps its own place."""

    def show_page(self, page: Page) -> None:
        if page != "chat":
            self.in_main(partial(self.main.show_page, page))

    def show_memory(self, section: str, sought: str = "") -> None:
        self.in_main(partial(self.main.show_memory, section, sought))

    def open_file(self, name: str, line: int = 0) -> None:
        self.in_main(partial(self.main.open_file, name, line))

    def in_main(self, deed: Callable[[], object] = lambda: None) -> None:
        """Open this chat there first, so that it is this chat's memory or project that shows."""

        async def go(chat: Chat) -> None:
            self.main.window_wanted.emit()
            await self.main.open_chat(chat.character, chat.id)
            deed()

        if self.chat is not None:
            self.run(go(self.chat))

    async def open_chat(self, character_id: str, chat_id: str, message_id: str = "") -> None:
        if self.chat is not None and self.chat.id == chat_id:
            await super().open_chat(character_id, chat_id, message_id)
        else:
            self.main.window_wanted.emit()
            await self.main.open_chat(character_id, chat_id, message_id)

    async def open_character(
        self, character_id: str, project: str | None = None, universe: str | None = None
    ) -> None:
        self.main.window_wanted.emit()
        await self.main.open_character(character_id, project, universe)
