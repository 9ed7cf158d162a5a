"""Every page and dialog, in each language and at two sizes of text, has room for its words.

With NAGORI_SHOTS naming a folder, a picture of each is saved there.
"""

import os
from datetime import date
from pathlib import Path

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from nagori.companion.options import LANGUAGE
from nagori.domain.i18n import LANGUAGES, _
from nagori.domain.memory import Add, Change, Item
from nagori.memory import places
from nagori.senses.speech_options import ENGINE
from nagori.ui.actions import ACTIONS
from nagori.ui.help.tour import STEPS, Tour
from nagori.ui.memory.side import SECTIONS
from nagori.ui.options import SCALE
from nagori.widgets.buttons import Button
from nagori.widgets.labels import ShortLabel, label
from nagori.widgets.layouts import column, frame, row, scrolling
from tests.support.clipping import clipped
from tests.support.driver import settle, until

SCREENS = {"100": QSize(1366, 728), "150": QSize(1920, 1040)}
DIALOGS = """palette new-character edit-character edit-preset new-book new-scripts new-persona note
    rename-chat delete-chat timelines new-universe rename-universe branch-out move-chat
    stage quick-replies
    context.clean erase-words screen-log permissions handoff diary-readers diary-book"""
MAIN = ("app", "setup", "links", "data", "care")
NO_DIALOG = {"new-chat", "off-the-record", "undo", "transcribe", "guide", "home", "quit"}
ADDING = {
    "quick-replies": "Add a quick reply",
    "new-book": "Add an entry",
    "new-scripts": "Add a script",
    "macros": "Add a macro",
}
"""Editors that show their form only once they hold something."""
PANES = ("file-tree", "search-project", "git", "run-command")


class Survey:
    def __init__(self, app, name):
        self.app, self.name, self.faults = app, name, {}

    async def look(self, place, top=None):
        await settle()
        top = top or self.app.window
        if faults := clipped(top):
            # Text that has just arrived has not been laid out yet.
            await settle()
            faults = clipped(top)
        if (
            isinstance(top, QDialog)
            and top.size().boundedTo(top.screen().availableSize()) != top.size()
        ):
            faults.append(f"larger than the screen: {top.width()} by {top.height()}")
        for fault in faults:
            self.faults.setdefault(fault, place)
        if folder := os.environ.get("NAGORI_SHOTS"):
            top.grab().save(str(Path(folder, f"{self.name}-{place}.png")))

    async def dialog(self, action):
        ACTIONS[action].start(self.app.navigator)
        dialog = await until(lambda: self.app.dialog)
        assert not isinstance(dialog, QFileDialog), action
        await self.look(action, dialog)
        tabs = [it for it in dialog.findChildren(Button) if it.property("kind") in ("tab", "pill")]
        for at, tab in enumerate(list(filter(QWidget.isVisible, tabs))[1:], 2):
            tab.click()
            await self.look(f"{action}-{at}", dialog)
        if adding := ADDING.get(action):
            await self.app.click(_(adding), dialog)
            await self.look(f"{action}-added", dialog)
        QDialog.done(dialog, 0)
        await until(lambda: not self.app.dialog)

    async def pages(self):
        navigator = self.app.navigator
        for page in ("welcome", "files", "diary", "chat"):
            navigator.show_page(page)
            await self.look(page)
        ACTIONS["tour"].start(navigator)
        tour = self.app.window.findChild(Tour)
        for at in range(len(STEPS)):
            await self.look(f"tour-{at}")
            tour.next.click()
        for section in SECTIONS:
            navigator.show_memory(section)
            await until(lambda section=section: self.app.page.side.marked == section)
            await self.look(f"memory-{section}")
        navigator.show_page("chat")

    async def project(self, folder):
        folder.mkdir()
        (folder / "a.py").write_text("print(1)\n")
        await self.app.navigator.open_project(folder)
        await until(lambda: self.app.page.bench)
        self.app.navigator.open_file("a.py")
        for pane in PANES:
            ACTIONS[pane].start(self.app.navigator)
            await self.look(pane)
        for action in ("handoff", "quick-open"):
            await self.dialog(action)

    async def help(self):
        self.app.window.help.open_topic("guide")
        await until(lambda: self.app.window.help.window.page)
        await self.look("help", self.app.window.help.window)


def case(language, scale):
    is_hardest = (language, scale) == ("ja", "150")
    return pytest.param(language, scale, marks=() if is_hardest else pytest.mark.slow)


@pytest.mark.parametrize(("language", "scale"), [case(a, b) for a in LANGUAGES for b in SCREENS])
async def test_no_text_is_clipped(app, language, scale, monkeypatch, tmp_path):
    monkeypatch.setattr(QScreen, "availableSize", lambda _screen: SCREENS[scale])
    await app.say("Hello")
    # The system's voices are not this test's to wake.
    app.companion.preferences.set(ENGINE, "service")
    fact = Item(place=places.of_fact("preference"), day=date.today(), text="Noor keeps bees.")
    scope = app.navigator.chat.info.scope
    await app.companion.memories.commit(scope, Change(by="user", steps=(Add(fact),)))
    app.window.resize(SCREENS[scale] * 0.92)
    app.companion.preferences.set(LANGUAGE, language)
    app.companion.preferences.set(SCALE, scale)
    before = app.panels
    await until(lambda: app.panels is not before)

    survey = Survey(app, f"{language}-{scale}")
    await survey.pages()
    in_menu = [it.id for it in ACTIONS.values() if it.menu in MAIN and it.id not in NO_DIALOG]
    for action in (*in_menu, *DIALOGS.split()):
        await survey.dialog(action)
    await survey.project(tmp_path / "shop")
    await survey.help()
    assert not survey.faults, "\n".join(f"{at}: {it}" for it, at in survey.faults.items())


async def test_the_measuring_finds_each_kind_of_clipping(app):
    narrow, button, own, users = (
        label("A label"),
        Button("Button"),
        *map(ShortLabel, ("Settings", "Noor")),
    )
    low, wide = label("many words " * 20, wrap=True), label("wide " * 80)
    for widget in (narrow, button, own, users):
        widget.setFixedWidth(12)
    low.setFixedHeight(20)
    top = frame(column(row(narrow, button, own, users), low, label("Fits"), scrolling(row(wide))))
    top.setFixedSize(300, 300)
    top.show()
    await settle()
    cut = [f"cut: {it.text()}" for it in (narrow, button, low, wide)]
    assert clipped(top) == [*cut, "shortened: Settings"]
    top.deleteLater()
