"""The members over the message box: who is there, and who is to speak."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from nagori.companion.events import CharactersChanged, ReplyChanged
from nagori.domain.i18n import N_, _
from nagori.domain.people import Character
from nagori.domain.scenes import Order, Presence
from nagori.memory.excerpt import excerpt
from nagori.ui.navigator import Navigator
from nagori.ui.scenes.actions import edit_scene
from nagori.widgets.avatar import Avatar, Face
from nagori.widgets.buttons import Button, IconButton, MenuItem, open_menu, tool_button
from nagori.widgets.labels import empty_state, label, tip
from nagori.widgets.layouts import STRETCH, Slot, frame, row, scrolling
from nagori.widgets.row_list import Row, RowList
from nagori.widgets.theme import px

ORDERS: dict[Order, str] = {
    "mention": N_("Whoever is named"),
    "turn": N_("Everyone in turn"),
    "pick": N_("Whoever I pick"),
}
_PRESENCES: dict[Presence, str] = {
    "here": N_("Here: hears and speaks"),
    "muted": N_("Muted: hears, but does not speak"),
    "away": N_("Away: hears nothing"),
}
_STATES = {"muted": N_("muted"), "away": N_("away")}
LONGEST_NAME = 18


class CastStrip(Slot):
    """It follows the open chat, and takes no room outside a scene."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator, self._companion = navigator, navigator.companion
        self._scene: Character | None = None
        self._drawn: object = None
        self._chips: dict[str, Button] = {}
        navigator.redraw_on(self, self._redraw, CharactersChanged, ReplyChanged)

    def _redraw(self) -> None:
        chat, characters = self._navigator.chat, self._companion.characters
        self._scene = scene = None if chat is None else characters.get(chat.character)
        cast = scene.cast if scene else None
        members = characters.each(cast.current) if cast else []
        if (cast, members) != self._drawn:
            self._drawn, self._chips = (cast, members), {}
            chips = [self._chip(it, cast.presence_of(it.id)) for it in members if cast]
            self.hold(self._strip(chips, cast.order) if cast else None)
        live = None if chat is None else self._companion.replies.live.get(chat.id)
        for member, chip in self._chips.items():
            chip.setChecked(live is not None and live.message.actor == member)

    def _strip(self, chips: list[QWidget], order: Order) -> QWidget:
        area = scrolling(row(*chips, STRETCH, gap=6))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFixedHeight(px(40))
        more: Button = tool_button("chat", _(ORDERS[order]), lambda: self._offer_orders(more))
        more.setToolTip(tip(_("Who replies")))
        return frame(row(area, more, grow=area))

    def _chip(self, member: Character, presence: Presence) -> QWidget:
        chip = self._chips[member.id] = Button("", partial(self._press, member), "pill")
        chip.setCheckable(True)
        does = _("Let {name} speak") if presence == "here" else _("Bring {name} back in")
        chip.setAccessibleName(does.format(name=member.name))
        chip.setToolTip(tip(chip.accessibleName()))
        avatar = Avatar(Face(member.name, member.portrait), 20)
        name = label(excerpt(member.name, (), LONGEST_NAME), "" if presence == "here" else "muted")
        state = [label(_(_STATES[presence]), "caption")] if presence in _STATES else []
        if presence == "away":
            avatar.setGraphicsEffect(QGraphicsOpacityEffect(avatar, opacity=0.35))
        about = _("Options for {name}").format(name=member.name)
        more: Button = IconButton("down", about, lambda: open_menu(more, self._menu(member)))
        chip.setLayout(inside := row(avatar, name, *state, more, gap=6, margins=(5, 0, 2, 0)))
        chip.setFixedSize(inside.sizeHint().width(), px(30))
        return chip

    def _press(self, member: Character) -> None:
        navigator, chat = self._navigator, self._navigator.chat
        self._redraw()
        if chat is None:
            return
        if member.id not in self._companion.scenes.can_speak(chat):
            self._place(member, "here")
        elif live := self._companion.replies.live.get(chat.id):
            if member.id != live.message.actor:
                live.waiting = [member.id, *(live.waiting or ())]
                navigator.toasts.add(_("{name} speaks next.").format(name=member.name))
        elif navigator.has_source():
            self._companion.replies.answer(chat, [member.id])

    def _place(self, member: Character, presence: Presence) -> None:
        if self._scene:
            self._navigator.run(self._companion.scenes.place(self._scene.id, member.id, presence))

    def _menu(self, member: Character) -> list[MenuItem | None]:
        navigator, cast = self._navigator, self._scene and self._scene.cast
        now = cast and cast.presence_of(member.id)
        presences = [
            MenuItem(_(title), partial(self._place, member, it), "check" * (it == now))
            for it, title in _PRESENCES.items()
        ]
        remembers = _("What {name} remembers").format(name=member.name)
        return [
            *presences,
            None,
            MenuItem(remembers, lambda: navigator.run(open_memory(navigator, member.id)), "spark"),
            MenuItem(_("Remove from the scene"), partial(self._place, member, "gone"), "close"),
        ]

    def _offer_orders(self, button: QWidget) -> None:
        navigator, scene = self._navigator, self._scene
        if not (scene and (cast := scene.cast)):
            return

        def choose(order: Order) -> None:
            changed = replace(cast, order=order)
            navigator.run(self._companion.scenes.save(scene.card, changed, scene.id))

        orders = [
            MenuItem(_(title), partial(choose, it), "check" * (it == cast.order))
            for it, title in ORDERS.items()
        ]
        title = _("Members and setting…")
        edit = MenuItem(title, lambda: navigator.run(edit_scene(navigator, scene.id)), "edit")
        open_menu(button, [*orders, None, edit])


async def open_memory(navigator: Navigator, member: str) -> None:
    """In the scene's universe."""
    await navigator.main.open_character(member, "", navigator.universe)
    navigator.main.show_page("memory")


def whose_memory(navigator: Navigator, scene: Character) -> QWidget:
    """What the Memory tab shows for a scene."""
    characters = navigator.companion.characters
    members = characters.each(characters.cast_of(scene.id).current)
    choice = RowList(_("Members"), most_rows=8, least_rows=1)
    choice.show_rows([Row(it.id, it.name, face=Face(it.name, it.portrait)) for it in members], "")
    choice.setFixedWidth(px(240))
    choice.picked.connect(lambda member: navigator.run(open_memory(navigator, member)))
    sentence = _("Each member remembers what they witnessed, in a memory of their own.")
    state = empty_state("spark", _("Whose memory?"), sentence, choice)
    state.setFocusProxy(choice)
    return state
