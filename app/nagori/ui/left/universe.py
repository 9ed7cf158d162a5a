"""The open universe, as one row whose menu offers the others."""

from functools import partial

from PySide6.QtCore import QPoint

from nagori.companion.events import ChatChanged
from nagori.companion.universes import UniversesChanged
from nagori.domain.i18n import _
from nagori.ui.actions import menu_items
from nagori.ui.navigator import Navigator
from nagori.ui.universes.intents import switch
from nagori.widgets.buttons import MenuItem, open_menu
from nagori.widgets.row_list import Row, RowList


class UniverseChoice(RowList):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(_("Universe"))
        self._navigator, self._universes = navigator, navigator.companion.universes
        self.picked.connect(lambda _id: navigator.run(self._offer(), self))
        self.menu_wanted.connect(lambda _id, at: navigator.run(self._offer(at), self))
        navigator.redraw_on(self, self._redraw, ChatChanged, UniversesChanged)

    def _redraw(self) -> None:
        if (chat := self._navigator.chat) is not None:
            name = self._universes.name_of(chat.info.scope)
            self.show_rows([Row("", name, icon="globe", has_menu=True)], "-")

    async def _offer(self, at: QPoint | None = None) -> None:
        navigator = self._navigator

        def go(id: str) -> None:
            navigator.run(switch(navigator, id))

        if navigator.character:
            names = await self._universes.names(navigator.character.id)
            choices = [
                MenuItem(name, partial(go, id), "check" * (id == navigator.universe))
                for id, name in names.items()
            ]
            open_menu(self, [*choices, None, *menu_items(navigator, "universe")], at)
