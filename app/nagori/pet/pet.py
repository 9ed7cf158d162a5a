"""The pet while it is shown: its three windows, and how they answer the user and the companion."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, QPoint, QRect

from nagori.companion import events
from nagori.companion.companion import Companion
from nagori.companion.events import DraftChanged
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.surrogates import well_formed
from nagori.pet import options, placing
from nagori.pet.acting import Acting
from nagori.pet.body import Body
from nagori.pet.bubble import Bubble
from nagori.pet.card import Card
from nagori.pet.floating import let_clicks_through
from nagori.pet.presence import Presence
from nagori.pet.talk import Talk, Voice
from nagori.pet.wardrobe import Wardrobe
from nagori.store.chat import Chat
from nagori.widgets.buttons import MenuItem, open_menu
from nagori.widgets.layouts import discard

ZOOM_A_NOTCH = 1.08


class Host(Voice, Protocol):
    """What the pet needs from the face that switched it on."""

    @property
    def has_tray(self) -> bool: ...

    @property
    def is_locked(self) -> bool: ...

    @property
    def is_listening(self) -> bool: ...

    @property
    def is_deaf(self) -> bool: ...

    async def chat(self) -> Chat | None:
        """The one to talk in. It raises if no reply could be made."""

    def menu(self) -> Sequence[MenuItem | None]: ...

    def open_window(self, chat: Chat | None = None) -> None: ...

    def window_place(self) -> QRect: ...

    def dictate(self) -> None: ...

    def hush(self) -> None: ...


class Pet(QObject):
    def __init__(self, companion: Companion, host: Host) -> None:
        super().__init__()
        self._companion, self._host = companion, host
        self._setting = companion.preferences.get
        self.body = body = Body()
        self.wardrobe = Wardrobe(companion, body)
        self.presence = Presence(companion, body, host.window_place)
        self.talk = Talk(companion, Acting(body, self.wardrobe), host)
        self.bubble, self.card = self._new_bubble(), self._new_card()
        self._bubble_shows: object = None
        body.menu_wanted.connect(self._open_menu)
        body.zoomed.connect(self._zoom)
        self.wardrobe.dressed.connect(self._take_figure)
        self.wardrobe.troubled.connect(lambda cause: self.talk.tell(cause, is_fault=True))
        self.presence.moved.connect(self._place)
        self.presence.looked.connect(self._show_windows)
        self.talk.changed.connect(self.show_state)
        self._looking = companion.jobs.spawn(self.presence.keep_looking())
        self._figure: object = None
        on = companion.events.on
        self._endings = [
            *self.talk.listen(),
            on(events.ReplyChanged, self._follow_speaker),
            on(events.ChatChanged, self._follow_speaker),
            on(
                events.SettingChanged,
                lambda it: self._obey() if it.key.startswith("pet.") else None,
            ),
            on(events.OutfitChanged, lambda _event: self.follow(self.talk.chat)),
            on(events.CharactersChanged, lambda _event: self.show_state()),
            on(events.WatchingChanged, lambda _event: self.show_state()),
        ]

    def _new_bubble(self) -> Bubble:
        bubble = Bubble()
        bubble.changed.connect(self._place)
        bubble.clicked.connect(self._host.hush)
        bubble.dismissed.connect(self._dismiss)
        bubble.faded.connect(self.talk.clear)
        bubble.window_wanted.connect(self._open_window)
        return bubble

    def _new_card(self) -> Card:
        card = Card()
        card.sent.connect(self.send_typed)
        card.box.textChanged.connect(self.show_state)
        card.box.textEdited.connect(lambda: self._companion.events.emit(DraftChanged("")))
        card.stopped.connect(self._stop)
        card.dictation_wanted.connect(self._host.dictate)
        card.menu_wanted.connect(self._open_menu)
        return card

    def redress(self) -> None:
        """Follow a change of theme or language."""
        typed, has_dictation = self.card.box.text(), self.card.has_dictation
        discard(self.bubble)
        discard(self.card)
        self.bubble, self.card, self._bubble_shows = self._new_bubble(), self._new_card(), None
        self.card.has_dictation = has_dictation
        self.card.box.setText(typed)
        self.show_state()

    def follow(self, chat: Chat | None) -> None:
        """Be this chat's character, and show its replies."""
        self.talk.follow(chat)
        if chat is not None:
            self.wardrobe.dress(self._companion.scenes.in_front(chat))

    def _follow_speaker(self, event: events.ReplyChanged | events.ChatChanged) -> None:
        """In a scene the pet is whoever speaks."""
        chat, scenes = self.talk.chat, self._companion.scenes
        if chat is None or chat.id != event.chat:
            return
        if scenes.in_front(chat) != self.wardrobe.character:
            self.follow(chat)

    def close(self) -> None:
        for end in self._endings:
            end()
        self._looking.cancel()
        self.talk.follow(None)
        self.wardrobe.undress()
        self._companion.cues.offer()
        for window in (self.bubble, self.card, self.body):
            discard(window)
        self.deleteLater()

    def _take_figure(self) -> None:
        if (figure := self.body.figure) and figure is not self._figure:
            self._figure = figure
            figure.touched.connect(self._touched)
        self._companion.cues.offer(self.wardrobe.character, self.wardrobe.repertoire.offered)
        self._obey()

    def _obey(self) -> None:
        if figure := self.body.figure:
            figure.frame_rate = self._setting(options.FRAME_RATE)
            if self.body.isVisible():
                figure.run()
        self.presence.settle()
        self.show_state()

    def show_state(self) -> None:
        talk, companion = self.talk, self._companion
        character = companion.characters.get(self.wardrobe.character)
        self.card.show_state(
            character.name if character else "",
            is_replying=talk.is_replying,
            is_speaking=self._host.is_speaking,
            is_listening=self._host.is_listening,
            is_deaf=self._host.is_deaf,
        )
        self.card.eye.setVisible(companion.watching.is_watching)
        is_waiting = bool(companion.approvals.waiting)
        note = _("A reply is waiting for your approval.") if is_waiting else talk.note
        note = "\n".join(filter(None, (note, self.card.unseen_words, *talk.postscripts)))
        is_busy = talk.is_replying or talk.is_speaking or bool(self.card.unseen_words)
        stays = is_waiting or is_busy or talk.awaits_user
        if (shows := (talk.text, note, stays)) != self._bubble_shows:
            self._bubble_shows = shows
            self.bubble.say(talk.text, note, is_fault=talk.is_fault and not is_waiting, stays=stays)
        self._show_windows()

    def _place(self) -> None:
        body, area = self.body.geometry(), self.presence.area
        self.card.move(placing.card_place(body, self.card.size(), area).topLeft())
        place = placing.bubble_place(body, self.bubble.size(), area)
        self.bubble.move(place.topLeft())
        is_above = place.bottom() <= body.top() + placing.GAP
        self.bubble.point_at(body.center().x() - place.left() if is_above else None)

    def _show_windows(self) -> None:
        is_there = self.body.figure is not None and not self.presence.is_in_the_way
        through = self._setting(options.CLICK_THROUGH)
        # Without a tray, the card's menu is what ends click-through.
        is_needed = (through and not self._host.has_tray) or self.card.has_dictation
        is_wanted = self._setting(options.CARD) and not through
        let_clicks_through(self.body, through)
        let_clicks_through(self.bubble, through)
        self.body.setVisible(is_there)
        self.bubble.setVisible(is_there and not self.bubble.is_empty)
        self.card.setVisible(is_there and (is_wanted or is_needed))

    def _zoom(self, notches: float) -> None:
        assert options.SIZE.bounds
        least, most = options.SIZE.bounds
        height = min(max(self.body.height() * ZOOM_A_NOTCH**notches, least), most)
        self._companion.preferences.set(options.SIZE, round(height))

    def _open_menu(self, at: QPoint) -> None:
        open_menu(self.card, [*self._picks(), *self._host.menu()], at)

    def _picks(self) -> list[MenuItem | None]:
        """In a scene, the members who can be asked to speak."""
        chat, companion = self.talk.chat, self._companion
        if chat is None or self._host.is_locked or not self._is_scene(chat):
            return []
        picks = [
            MenuItem(
                _("Let {name} speak").format(name=member.name),
                partial(self._let_speak, chat, member.id),
                "chat",
                enabled=not self.talk.is_replying,
            )
            for member in companion.characters.each(companion.scenes.can_speak(chat))
        ]
        return [*picks, None] if picks else []

    def _let_speak(self, chat: Chat, member: str) -> None:
        if chat.id not in self._companion.replies.live:
            self._companion.replies.answer(chat, [member])

    def _is_scene(self, chat: Chat) -> bool:
        character = self._companion.characters.get(chat.character)
        return character is not None and character.is_scene

    def _open_window(self) -> None:
        companion = self._companion
        waiting = (companion.replies.live[it].chat for it in companion.approvals.waiting)
        self.talk.heed()
        self._host.open_window(next(waiting, self.talk.chat))

    def _dismiss(self) -> None:
        if self.talk.is_remark:
            self._companion.watching.dismissed()
        self._host.hush()
        self.talk.heed()
        self.talk.clear()
        self.bubble.say("")
        self._show_windows()

    def _stop(self) -> None:
        self._host.hush()
        if (chat := self.talk.chat) is not None:
            self._companion.jobs.spawn(self._companion.replies.stop(chat.id))

    def _touched(self, area: str) -> None:
        if (
            text := self.wardrobe.outfit.touches.get(area, "").strip()
        ) and not self.talk.is_replying:
            self._companion.jobs.spawn(self._send(text, is_typed=False))

    def send_typed(self) -> None:
        if (text := self.card.box.text().strip()) and not self.talk.is_replying:
            self.card.box.clear()
            self._companion.jobs.spawn(self._send(text, is_typed=True))

    async def _send(self, text: str, *, is_typed: bool) -> None:
        self._host.hush()
        try:
            if (chat := await self._host.chat()) is not None:
                self.follow(chat)
                await self._say(chat, well_formed(text))
        except NagoriError as error:
            if is_typed:
                self.card.box.setText(text + self.card.box.text())
            self.talk.tell(str(error), is_fault=True)

    async def _say(self, chat: Chat, text: str) -> None:
        if self._is_scene(chat) and self._companion.scenes.waits(chat):
            await self._companion.chats.say(chat, text)
            self.talk.clear()
            self.talk.tell(_("Right-click the pet to pick who replies."))
        else:
            await self._companion.replies.send(chat, text)
