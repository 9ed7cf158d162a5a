"""The control for a setting, derived from its record and kept in step with its value."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from nagori.companion.events import SettingChanged
from nagori.domain.i18n import _
from nagori.domain.settings import Setting
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Switch
from nagori.widgets.inputs import Combo, NumberSlider
from nagori.widgets.labels import ShortLabel, tip
from nagori.widgets.layouts import frame, row
from nagori.widgets.theme import px

CHOICE_WIDTH = 200


def control_for(navigator: Navigator, setting: Setting[Any]) -> QWidget:
    """A titled row with a slider, a choice, a switch or a global hotkey."""
    if setting.key.endswith("hotkey"):
        from nagori.ui.hotkey_control import HotkeyControl

        return HotkeyControl(navigator, setting)
    preferences, title = navigator.companion.preferences, _(setting.title)

    def store(value: Any) -> None:
        preferences.set(setting, type(setting.default)(value))

    widget, show = _parts(setting, title, store)

    def follow(event: SettingChanged) -> None:
        if event.key == setting.key:
            show(preferences.get(setting))

    show(preferences.get(setting))
    navigator.listen(widget, SettingChanged, follow)
    widget.setToolTip(tip(_(setting.help)))
    return widget


def _parts(
    setting: Setting[Any], title: str, store: Callable[[Any], None]
) -> tuple[QWidget, Callable[[Any], None]]:
    if setting.bounds:
        slider = NumberSlider(title, setting.bounds, setting.step)
        slider.number.valueChanged.connect(store)
        return slider, slider.number.setValue
    caption = ShortLabel(title)
    if setting.choices:
        combo = Combo(title)
        combo.offer({value: _(name) for value, name in setting.choices.items()}, setting.default)
        combo.chosen.connect(store)
        combo.setMaximumWidth(px(CHOICE_WIDTH))
        line = row(caption, combo, grow=caption)
        line.setStretchFactor(combo, 1)
        return frame(line), combo.pick
    switch = Switch(title)
    switch.setAccessibleDescription(_(setting.help))
    switch.clicked.connect(store)
    return frame(row(caption, switch, grow=caption)), switch.setChecked
