"""What would stall the window, counted and never timed."""

import threading

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from nagori.ui import window
from nagori.widgets.theme import apply_theme, theme


class Restyled(QWidget):
    count = 0

    def changeEvent(self, event):
        self.count += event.type() == QEvent.Type.StyleChange


async def test_a_change_of_theme_costs_a_deep_widget_no_more_than_a_shallow_one(fresh, qapp):
    apply_theme(qapp, theme(), "en")
    nest = [Restyled()]
    for _level in range(12):
        nest.append(Restyled(nest[-1]))
    nest[0].ensurePolished()
    for it in nest:
        it.count = 0
    apply_theme(qapp, theme(), "en")
    assert 0 < nest[-1].count <= nest[1].count


async def test_the_first_chats_libraries_are_loaded_off_the_windows_thread(fresh, monkeypatch):
    loaded = {}
    monkeypatch.setattr(
        window, "import_module", lambda it: loaded.update({it: threading.get_ident()})
    )
    await fresh.start()
    assert loaded["nagori.recall.entries"] != threading.get_ident()
