"""The settings page, derived from the records of the settings and the actions."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLayout, QWidget

from nagori.companion.options import CARD_INSTRUCTIONS, CARD_PROMPT, LANGUAGE, WORLD_SETTINGS
from nagori.domain.i18n import _
from nagori.domain.settings import AnySetting
from nagori.ui.controls import control_for
from nagori.ui.dialogs.theme_choice import own_theme_line, theme_settings
from nagori.ui.navigator import Navigator
from nagori.ui.options import SCALE, SEND_KEY, TEXT_SIZE
from nagori.ui.stage.options import PORTRAITS, TINTED
from nagori.widgets.buttons import Button, MenuItem, key_name
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Slot, column, frame, row, ruled, scrolling


def _card(title: str, lines: Sequence[QWidget | QLayout]) -> QLayout:
    return column(label(title, "caption"), ruled(lines, "surface"), gap=6)


class SettingsDialog(Dialog):
    def __init__(self, navigator: Navigator, shortcuts: Callable[[], Sequence[MenuItem]]) -> None:
        super().__init__(navigator.window, _("Settings"), 560)
        self._navigator, self._shortcuts = navigator, shortcuts
        self._body = Slot()
        self._close = Button(_("Close"), self.accept, "primary")
        self.lay_out(self._body, STRETCH, self._close)
        navigator.dressed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        self.setWindowTitle(_("Settings"))
        self._close.setText(_("Close"))
        self.fit(560, 640)
        features = self._navigator.companion.features
        own = [it for feature in features for it in (feature.switch, *feature.settings)]
        groups: dict[str, Sequence[AnySetting]] = {
            _("Features"): own,
            _("Characters"): (CARD_PROMPT, CARD_INSTRUCTIONS),
            _("World books"): WORLD_SETTINGS,
        }
        cards = [settings_card(self._navigator, _("General"), (LANGUAGE, SEND_KEY)), self._looks()]
        cards += [settings_card(self._navigator, *group) for group in groups.items()]
        cards.append(_card(_("Keyboard"), list(map(_shortcut_line, self._shortcuts()))))
        self._body.hold(scrolling(column(*cards, STRETCH, gap=20, margins=(0, 0, 4, 0))))

    def _looks(self) -> QLayout:
        navigator = self._navigator
        themes = [_line(navigator, setting) for setting in theme_settings(navigator)]
        sizes = [_line(navigator, setting) for setting in (SCALE, TEXT_SIZE, TINTED, PORTRAITS)]
        return _card(_("Appearance"), [*themes, own_theme_line(navigator), *sizes])


def settings_card(navigator: Navigator, title: str, settings: Sequence[AnySetting]) -> QLayout:
    return _card(title, [_line(navigator, setting) for setting in settings])


def _line(navigator: Navigator, setting: AnySetting) -> QWidget:
    below = [label(_(setting.help), "caption", wrap=True)] if setting.help else []
    return frame(column(control_for(navigator, setting), *below, gap=2, margins=(14, 8)))


def _shortcut_line(item: MenuItem) -> QLayout:
    return row(label(item.title), STRETCH, label(key_name(item.shortcut), "muted"), margins=(14, 8))


async def edit_settings(navigator: Navigator, shortcuts: Callable[[], Sequence[MenuItem]]) -> None:
    await answer_of(SettingsDialog(navigator, shortcuts))
