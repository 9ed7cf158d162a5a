"""The right panel's switch for recall by meaning, with what it costs or still needs."""

from PySide6.QtWidgets import QWidget

from nagori.companion.events import ChatChanged, VectorsChanged
from nagori.domain.i18n import _
from nagori.memory.archive import ClosedError
from nagori.memory.options import MEANING, MEMORY
from nagori.ui.controls import control_for
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, row


class MeaningPanel(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator, self._vectors, self._asking = navigator, navigator.companion.vectors, 0
        self.state = label(kind="caption", wrap=True)
        self.go_on = Button("", self._vectors.resume, "link")
        self.go_on.hide()
        parts = (control_for(navigator, MEANING), self.state, row(self.go_on, STRETCH))
        self.setLayout(column(*parts, gap=2, margins=(8, 0, 6, 0)))
        navigator.redraw_on(self, self._redraw, VectorsChanged, ChatChanged)

    def _redraw(self) -> None:
        companion = self._navigator.companion
        self.setEnabled(is_on := companion.preferences.get(MEMORY))
        self._asking += 1
        # Telling a memory's languages uses the search index, which a reply must not wait for.
        if is_on and not companion.replies.live:
            self._navigator.run(self._ask(self._asking), self)

    async def _ask(self, round: int) -> None:
        chat, models = self._navigator.chat, self._vectors.models
        if chat is None or not self._navigator.companion.characters.get(chat.character):
            return
        try:
            lacking = await models.lacking(await self._vectors.needed(chat.info.scope))
        except ClosedError:
            return
        if round == self._asking:
            state, action = self._wording(sum(models.entries[space].size for space in lacking))
            self.state.setText(state)
            self.go_on.setText(action)
            self.go_on.setVisible(bool(action))

    def _wording(self, size: int) -> tuple[str, str]:
        vectors, megabytes = self._vectors, f"{size / 1e6:,.0f}"
        about = _("Also finds what was said in other words.")
        if not vectors.is_on and size:
            told = _("Also finds what was said in other words. Downloads {size} MB once.")
            return told.format(size=megabytes), ""
        if not vectors.is_on:
            return about, ""
        if size and vectors.is_downloading:
            return _("Downloading {size} MB…").format(size=megabytes), ""
        if size:
            action = _("Download {size} MB").format(size=megabytes)
            return _("The model for this memory's language is missing."), action
        if vectors.is_paused:
            return _("Paused. Some memories are found by their words alone."), _("Resume")
        return about, ""
