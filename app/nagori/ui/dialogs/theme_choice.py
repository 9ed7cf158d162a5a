"""The lines of the settings that choose a theme, and make one."""

import asyncio
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from nagori.companion.options import AUTOMATIC
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.settings import Setting
from nagori.ui.looks import own_folder, setting_in_force
from nagori.ui.navigator import Navigator
from nagori.ui.options import DARK_THEME, LIGHT_THEME, THEME
from nagori.widgets.buttons import Button
from nagori.widgets.labels import label
from nagori.widgets.layouts import column, frame, row
from nagori.widgets.own_themes import read_theme, theme_files, write_theme
from nagori.widgets.theme import theme, themes


def theme_settings(navigator: Navigator) -> list[Setting[str]]:
    """With the themes that there are now as their choices."""
    shipped = sorted(themes().items(), key=lambda it: (it[0].startswith("contrast"), it[1].dark))
    names = {id: it.name for id, it in shipped}
    names |= {it.name: _name_of(it) for it in theme_files(own_folder(navigator.companion.home))}
    main = replace(THEME, choices={AUTOMATIC: _("Same as the system")} | names)
    if navigator.companion.preferences.get(THEME) != AUTOMATIC:
        return [main]
    return [main, replace(LIGHT_THEME, choices=names), replace(DARK_THEME, choices=names)]


def _name_of(path: Path) -> str:
    try:
        return read_theme(path).name
    except NagoriError:
        # Choosing it tells what is wrong.
        return path.name


def own_theme_line(navigator: Navigator) -> QWidget:
    chosen = navigator.companion.preferences.get(setting_in_force(navigator))
    path = own_folder(navigator.companion.home) / Path(chosen).name
    buttons = [Button(_("Make a copy"), lambda: navigator.run(_make_theme(navigator)))]
    if path.is_file():
        buttons.append(Button(_("Edit"), lambda: _open(path)))
    hint = _("A file of colours. The window changes each time you save it.")
    words = column(label(_("Your own theme"), wrap=True), label(hint, "caption", wrap=True), gap=2)
    return frame(row(words, *buttons, margins=(14, 8), grow=words))


async def _make_theme(navigator: Navigator) -> None:
    folder = own_folder(navigator.companion.home)
    path = await asyncio.to_thread(write_theme, folder, theme(), _("My theme"))
    navigator.companion.preferences.set(setting_in_force(navigator), path.name)
    navigator.toasts.add(_("Your theme is in {file}.").format(file=path))
    _open(path)


def _open(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
