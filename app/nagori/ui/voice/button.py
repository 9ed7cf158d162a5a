"""The composer's microphone button, and the meter that shows what it hears."""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from nagori.domain.i18n import _
from nagori.ui.navigator import Navigator
from nagori.ui.voice.dictation import too_quiet
from nagori.widgets.buttons import IconButton
from nagori.widgets.charts import Meter
from nagori.widgets.icons import icon
from nagori.widgets.labels import ShortLabel, tip
from nagori.widgets.layouts import row
from nagori.widgets.theme import theme

_FALL = 0.05
"""How far the meter drops at each reading, so that the eye can follow it."""


class LevelMeter(Meter):
    def __init__(self) -> None:
        super().__init__(_("Microphone level"))
        self.level = 0.0

    def show_level(self, level: float, *, is_too_quiet: bool) -> None:
        self.level = max(level, self.level - _FALL, _FALL * is_too_quiet)
        self.show_shares([(theme().danger if is_too_quiet else theme().good, self.level)])


class DictationControls(QWidget):
    def __init__(self, navigator: Navigator, box: QTextEdit) -> None:
        super().__init__()
        self._dictation = dictation = navigator.dictation
        self._navigator, self._box = navigator, box
        self.button = IconButton("microphone", _("Dictate"), lambda: None)
        self.button.pressed.connect(dictation.press)
        self.button.released.connect(dictation.release)
        self._state, self.meter = ShortLabel(kind="caption"), LevelMeter()
        self.meter.setFixedWidth(56)
        self.setLayout(row(self._state, self.meter, self.button))
        dictation.changed.connect(self._redraw)
        dictation.level.connect(self._show_level)
        dictation.dictated.connect(self._insert)
        self._redraw()

    def _redraw(self) -> None:
        is_on = self._dictation.is_on
        self.button.setAccessibleName(_("Stop dictating") if is_on else _("Dictate"))
        hint = _("Stop dictating") if is_on else _("Click to dictate, or hold while you talk")
        self.button.setToolTip(tip(hint))
        self.button.setIcon(icon("microphone", theme().accent if is_on else ""))
        self.meter.setVisible(is_on)
        self._show_state()

    def _show_state(self) -> None:
        dictation, state = self._dictation, ""
        if dictation.is_on and dictation.is_deaf:
            state = _("Microphone paused")
        elif dictation.is_too_quiet:
            state = _("Too quiet")
        elif dictation.is_on:
            state = _("Listening…")
        elif dictation.is_hearing:
            state = _("Transcribing…")
        self._state.setText(state)
        self._state.setToolTip(tip(too_quiet() * dictation.is_too_quiet))
        self._state.setVisible(bool(state))

    def _show_level(self, level: float) -> None:
        level = 0 if self._dictation.is_deaf else level
        self.meter.show_level(level, is_too_quiet=self._dictation.is_too_quiet)
        self._show_state()

    def _insert(self, text: str) -> None:
        """At the cursor, as one step of undo. A selection is kept, since nobody is looking."""
        from nagori.senses.hearing.spelling import gap_between

        if self._dictation.aim is not self._navigator:
            return
        cursor = self._box.textCursor()
        cursor.setPosition(cursor.selectionEnd())
        before, after = QTextCursor(cursor), QTextCursor(cursor)
        before.movePosition(cursor.MoveOperation.PreviousCharacter, cursor.MoveMode.KeepAnchor)
        after.movePosition(cursor.MoveOperation.NextCharacter, cursor.MoveMode.KeepAnchor)
        lead, trail = (
            gap_between(before.selectedText(), text),
            gap_between(text, after.selectedText()),
        )
        cursor.beginEditBlock()
        cursor.insertText(lead + text + trail)
        cursor.endEditBlock()
        self._box.setTextCursor(cursor)
        self._box.ensureCursorVisible()
