"""Speaks the open chat's replies, sentence by sentence as they come."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer

from nagori.companion.events import MouthMoved, Remarked, ReplyChanged, SettingChanged, Speaking
from nagori.companion.narration import Narration, SpeechService
from nagori.companion.reply import Reply
from nagori.domain.chat import Message, is_fleeting
from nagori.domain.privacy import NOBODY, Whose, unrecorded
from nagori.senses import speech_options as options
from nagori.senses.sentences import Sentence, language_of
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator

if TYPE_CHECKING:
    from nagori.devices.loudspeaker import Loudspeaker
    from nagori.devices.system_voice import SystemVoice

ECHO_MILLISECONDS = 500
"""Sound is still on its way after the last sample, through a room or a wireless speaker."""

Ready = tuple[Sentence, Callable[[], Awaitable[None]]]
"""A sentence, and the way to make it heard."""


class Speech(QObject):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._companion = navigator, navigator.companion
        self._get, self._narration = self._companion.preferences.get, Narration(self._companion)
        self.service = SpeechService(self._companion)
        self._task: asyncio.Task[Any] | None = None
        self._reply: Reply | None = None
        self._voice_chosen: object = None
        self.is_hands_free = False
        self.spoken_to: Chat | None = None
        """The chat that hands-free talk last went to."""
        self._echo = QTimer(self, singleShot=True, interval=ECHO_MILLISECONDS)
        self._echo.timeout.connect(lambda: navigator.dictation.set_deaf(False))
        navigator.listen(self, ReplyChanged, self._follow)
        navigator.listen(self, Remarked, self._follow_remark)
        navigator.listen(self, SettingChanged, self._follow_switch)
        for signal in (navigator.opened, navigator.hushed, navigator.closing):
            signal.connect(self.stop)
        navigator.dictation.changed.connect(self._yield_to_user)
        navigator.dictation.speech_began.connect(self._give_way)
        self._was_listening = navigator.dictation.is_on

    @property
    def is_speaking(self) -> bool:
        """Or about to, as soon as the reply has a sentence."""
        return self._task is not None

    @cached_property
    def system_voice(self) -> "SystemVoice":
        from nagori.devices.system_voice import SystemVoice

        return SystemVoice(self, self._move_mouth)

    @cached_property
    def _loudspeaker(self) -> "Loudspeaker":
        from nagori.devices.loudspeaker import Loudspeaker

        return Loudspeaker(self, self._move_mouth)

    def _move_mouth(self, openness: float) -> None:
        self._companion.events.emit(MouthMoved(openness))

    def _follow(self, event: ReplyChanged) -> None:
        reply = self._companion.replies.live.get(event.chat)
        if reply is None or not self._is_in_sight(reply.chat):
            return
        if reply is not self._reply:
            before, self._reply = self._reply, reply
            # In a scene, one member lets the other finish.
            is_next = before and before.chat is reply.chat and before.position + 1 == reply.position
            if not (is_next and reply.message.actor):
                self.stop()
            if self._is_wanted:
                self._queue(reply.chat, self._narration.of_reply(reply, reply.message))
        elif reply.message.ending == "stopped":
            self.stop()

    @property
    def _is_wanted(self) -> bool:
        return (self.is_hands_free or self._get(options.SPEAK)) and not self._navigator.is_locked

    @property
    def pets_chat(self) -> Chat | None:
        return pet.talk.chat if (pet := self._navigator.pet.shown) else None

    def _is_in_sight(self, chat: Chat) -> bool:
        return chat is self._navigator.chat or chat is self.pets_chat or chat is self.spoken_to

    def will_speak(self, chat: Chat) -> bool:
        return self._is_wanted and self._is_in_sight(chat)

    def _follow_remark(self, event: Remarked) -> None:
        for chat in {self._navigator.chat, self.pets_chat} if self._is_wanted else ():
            if chat is not None and chat.id == event.chat and (remark := chat.find(event.message)):
                self._navigator.run(self.read_aloud(chat, remark), self)

    def _follow_switch(self, event: SettingChanged) -> None:
        if event.key == options.SPEAK.key and not self._is_wanted:
            self.stop()

    def _give_way(self) -> None:
        # Otherwise the user is only heard before the first word, and is waited for.
        if self._get(options.HEADPHONES):
            self.stop()

    def _yield_to_user(self) -> None:
        """Whoever switches the microphone on wants to be heard."""
        is_listening = self._navigator.dictation.is_on
        was_listening, self._was_listening = self._was_listening, is_listening
        if is_listening and not was_listening:
            self.stop()

    async def read_aloud(self, chat: Chat, message: Message) -> None:
        stage = await self._companion.prompter.stage(chat)
        self.say(await self._narration.of_message(message, stage, is_whole=True), chat)

    def say(self, sentences: Iterable[Sentence], chat: Chat | None = None) -> None:
        """Without a chat, they must be nobody's words."""

        async def given() -> AsyncIterator[Sentence]:
            for sentence in sentences:
                yield sentence

        self._begin(chat, given())

    def stop(self) -> None:
        """The reply's text stays as it is, so the model has no marker to imitate."""
        if self._task:
            self._task.cancel()

    def _begin(self, chat: Chat | None, sentences: AsyncIterator[Sentence]) -> None:
        self.stop()
        self._queue(chat, sentences)

    def _queue(self, chat: Chat | None, sentences: AsyncIterator[Sentence]) -> None:
        """To be heard once what is being said has ended. Stopping ends both."""
        earlier = self._task
        chat_id, whose = ("", NOBODY) if chat is None else (chat.id, {chat.character})
        with unrecorded(is_fleeting(chat_id)):
            speaking = self._speak(chat_id, whose, sentences, earlier)
            self._task = self._navigator.run(speaking, self)
        self._task.add_done_callback(partial(self._ended, chat_id, earlier))
        self._navigator.voice_changed.emit()

    def _ended(
        self, chat_id: str, earlier: "asyncio.Task[Any] | None", task: "asyncio.Task[Any]"
    ) -> None:
        if earlier and not earlier.cancelling():
            earlier.cancel()
        if task is self._task:
            self._task = None
            self._echo.start()
            self._companion.events.emit(Speaking(chat_id))
            self._navigator.voice_changed.emit()

    async def _speak(
        self,
        chat_id: str,
        whose: Whose,
        sentences: AsyncIterator[Sentence],
        earlier: "asyncio.Task[Any] | None",
    ) -> None:
        coming = asyncio.ensure_future(self._next(sentences, whose))
        try:
            if earlier:
                await asyncio.wait([earlier])
            while ready := await coming:
                # The next sentence is fetched while this one is heard.
                coming = asyncio.ensure_future(self._next(sentences, whose))
                sentence, sound = ready
                await self._take_the_floor()
                self._companion.events.emit(Speaking(chat_id, sentence.words or "…", sentence.cues))
                await sound()
                self._move_mouth(0)
        finally:
            coming.cancel()
            self._move_mouth(0)
            await asyncio.gather(coming, return_exceptions=True)

    async def _take_the_floor(self) -> None:
        """Let the user's phrase become text first, since going deaf would drop it."""
        dictation = self._navigator.dictation
        while dictation.is_hearing:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        self._echo.stop()
        dictation.set_deaf(not self._get(options.HEADPHONES))

    async def _next(self, sentences: AsyncIterator[Sentence], whose: Whose) -> Ready | None:
        if (sentence := await anext(sentences, None)) is None:
            return None
        if not sentence.words:
            return sentence, partial(asyncio.sleep, 0)
        if self._get(options.ENGINE) == "system" or not self.service.may_hear(whose):
            return sentence, partial(self._say_here, sentence.words)
        recording = await self.service.recording(sentence.words, whose)
        await asyncio.to_thread(import_module, "nagori.devices.loudspeaker")
        return sentence, partial(self._loudspeaker.play, recording)

    async def _say_here(self, words: str) -> None:
        language = language_of(words)
        # Japanese can be written in kanji alone, and the user's language settles that.
        language = (
            "ja" if (language, self._companion.staging.language) == ("zh", "ja") else language
        )
        if (wanted := (self._get(options.SYSTEM_VOICE), language)) != self._voice_chosen:
            self.system_voice.choose(*wanted)
            self._voice_chosen = wanted
        await self.system_voice.say(words, self._get(options.SPEED))

    def voice_names(self) -> list[str]:
        from nagori.devices.system_voice import name_of

        self._voice_chosen = None
        languages = dict.fromkeys((self._companion.staging.language[:2], "en", "zh", "ja"))
        return [name_of(it) for language in languages for it in self.system_voice.voices(language)]
