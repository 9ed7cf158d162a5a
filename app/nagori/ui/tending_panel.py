"""The right panel's P1 to P6 and End today, with what the last of them did."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from nagori.companion.events import ChatChanged, MemoryChanged, ReplyChanged, SettingChanged
from nagori.domain.i18n import _, ngettext
from nagori.memory import places
from nagori.memory.options import MEMORY
from nagori.ui import tending
from nagori.ui.dialogs.memory_presets import edit_memory_presets
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, MenuItem, open_menu
from nagori.widgets.icons import icon
from nagori.widgets.labels import ShortLabel, label, tip
from nagori.widgets.layouts import STRETCH, column, row
from nagori.widgets.theme import theme


class _PresetButton(Button):
    def __init__(self, navigator: Navigator, preset_id: str) -> None:
        super().__init__("", lambda: navigator.run(tending.run_preset(navigator, preset_id)))
        name, about = map(_, tending.PRESETS[preset_id])
        self.setAccessibleName(f"{preset_id} {name}")
        self.setToolTip(tip(about))
        self.setMinimumWidth(1)
        title = ShortLabel(name)
        self.setLayout(
            row(label(preset_id, "accent"), title, gap=6, margins=(10, 0, 2, 0), grow=title)
        )
        edit = MenuItem(
            _("Edit its prompts…"),
            lambda: navigator.run(edit_memory_presets(navigator, preset_id)),
            "edit",
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(lambda: open_menu(self, [edit]))


class TendingPanel(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator, self._counting = navigator, 0
        grid = QGridLayout()
        grid.setSpacing(6)
        for at, preset_id in enumerate(tending.PRESETS):
            grid.addWidget(_PresetButton(navigator, preset_id), at // 2, at % 2)
            grid.setColumnStretch(at % 2, 1)
        end = Button(_("End today"), partial(self._start, tending.end_today), "primary")
        end.setIcon(icon("moon", theme().on_accent))
        end.setToolTip(tip(_("Sums up the day, and files its events, scene and finished tasks.")))
        self.state = label(kind="caption", wrap=True)
        self.catch_up = Button("", partial(self._start, tending.catch_up), "link")
        self.catch_up.hide()
        self.rebuild = Button(_("Rebuild…"), partial(self._start, tending.rebuild), "link")
        about = _(
            "Writes the summaries and facts that are missing or out of date. Shows the cost first."
        )
        self.rebuild.setToolTip(tip(about))
        self.state.setContentsMargins(3, 0, 0, 0)
        offers = (row(offer, STRETCH) for offer in (self.catch_up, self.rebuild))
        below = column(self.state, *offers, gap=2, margins=(5, 0, 0, 0))
        self.setLayout(column(grid, end, below, gap=6, margins=(0, 2, 0, 0)))
        navigator.redraw_on(self, self._redraw, MemoryChanged, ChatChanged, ReplyChanged)
        navigator.listen(self, SettingChanged, self._follow_switch)

    def _start(self, intent: tending.Intent) -> None:
        self._navigator.run(intent(self._navigator))

    def _follow_switch(self, event: SettingChanged) -> None:
        if event.key == MEMORY.key:
            self._redraw()

    def _redraw(self) -> None:
        self.setEnabled(is_on := self._navigator.companion.preferences.get(MEMORY))
        self._counting += 1
        if not is_on:
            self.state.setText(_("Memory is switched off."))
        # Counting days uses the search index, which a reply must not wait for.
        elif not self._navigator.companion.replies.live:
            self._navigator.run(self._count(self._counting), self)

    async def _count(self, round: int) -> None:
        companion, chat = self._navigator.companion, self._navigator.chat
        if chat is None or not companion.characters.get(chat.character):
            return
        memory = (backlog := await companion.tending.backlog(chat.info.scope)).memory
        if round != self._counting:
            return
        count = len(memory.rows(places.EVENTS))
        said = [
            ngettext("{count} event today.", "{count} events today.", count).format(count=count)
        ]
        if backlog.today in memory.closed & backlog.reopened:
            said.append(_("You have talked since today was ended."))
        elif memory.closed:
            said.append(_last_ended((backlog.today - max(memory.closed)).days))
        self.state.setText(" ".join(said if count else said[-1:]))
        missed, stale = len(backlog.missed), len(backlog.stale_days + backlog.stale_months)
        self.catch_up.setText(tending.catch_up_title(missed))
        self.catch_up.setVisible(bool(missed))
        self.rebuild.setText(tending.rebuild_title(stale) if stale else _("Rebuild…"))


def _last_ended(days: int) -> str:
    if days <= 0:
        return _("Today has been ended.")
    told = ngettext("Last ended {count} day ago.", "Last ended {count} days ago.", days)
    return _("Last ended yesterday.") if days == 1 else told.format(count=days)
