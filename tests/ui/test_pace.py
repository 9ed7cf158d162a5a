"""What would stall the window, counted and never timed."""

import gc
import threading

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from nagori.domain.chat import Message
from nagori.store import chat_log
from nagori.ui import display, window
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


async def test_messages_that_left_the_screen_are_held_by_bounded_caches_alone(
    app, model, monkeypatch
):
    monkeypatch.setattr(chat_log, "RECENT_MESSAGES", 4)
    monkeypatch.setattr(display, "MOST_KEPT", 4)
    tall = "\n\n".join(["A line."] * 30)
    model.script = [f"Answer {at}. {tall}" for at in range(7)]
    for at in range(7):
        await app.say(f"Question {at}.")
    gc.unfreeze()
    gc.collect()
    held = {it.text.partition(".")[0] for it in gc.get_objects() if type(it) is Message}
    assert "Answer 6" in held
    assert not held & {f"{kind} {at}" for kind in ("Question", "Answer") for at in range(3)}
