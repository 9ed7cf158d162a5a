"""Talking without keys: what is heard is sent at a pause, and the reply is spoken."""

from functools import reduce

from PySide6.QtCore import QObject, QTimer

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.senses.hearing.spelling import gap_between
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator

PAUSE_MILLISECONDS = 600
"""On top of the pause that ends a phrase, so that a breath does not end the message."""


class HandsFree(QObject):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._companion = navigator, navigator.companion
        self._dictation = navigator.dictation
        self._speech = navigator.speech
        self._heard: list[str] = []
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._send_if_quiet)
        self._dictation.changed.connect(self._follow)
        navigator.opened.connect(self._heard.clear)

    async def toggle(self) -> None:
        was_on = self._speech.is_hands_free
        self._switch(is_on=False)
        await self._dictation.stop()
        if not was_on and self._navigator.has_source():
            if (chat := self._navigator.in_front.chat) is not None and chat.is_fleeting:
                raise NagoriError(_("Hands-free talk is saved, so it cannot be off the record."))
            await self._dictation.start(self._hear)
            self._switch(is_on=self._dictation.is_on)

    def _switch(self, *, is_on: bool) -> None:
        self._speech.is_hands_free, self._speech.spoken_to = is_on, None
        self._navigator.voice_changed.emit()

    def _follow(self) -> None:
        if self._speech.is_hands_free and not self._dictation.is_on:
            self._switch(is_on=False)

    def _hear(self, text: str) -> None:
        self._heard.append(text.strip())
        self._pause.start()

    def _send_if_quiet(self) -> None:
        if self._dictation.is_hearing:
            self._pause.start()
        elif self._heard:
            text = reduce(lambda said, more: said + gap_between(said, more) + more, self._heard)
            self._heard.clear()
            if self._speech.is_hands_free:
                self._navigator.run(self._send(text))
            else:
                # It was ended in mid-sentence, perhaps because someone came in.
                self._dictation.dictated.emit(text)

    async def _send(self, text: str) -> None:
        navigator = self._navigator
        # Talk must not reach a project's agent while nobody can see what it does.
        is_up = navigator.window.isVisible() and not navigator.window.isMinimized()
        is_seen = is_up and navigator.page in ("chat", "files")
        if (chat := navigator.chat if is_seen else await navigator.ordinary_chat()) is not None:
            self._speech.spoken_to = chat
            await self._companion.replies.stop(chat.id)
            await self._say(chat, text)

    async def _say(self, chat: Chat, text: str) -> None:
        companion = self._companion
        if not (companion.characters[chat.character].is_scene and companion.scenes.waits(chat)):
            await companion.replies.send(chat, text)
            return
        await companion.chats.say(chat, text)
        if picked := companion.scenes.picked_in(text, chat):
            companion.replies.answer(chat, picked)
        else:
            companion.events.notify(_("Say the name of whoever should reply."))
