"""The searchable list of a book's entries."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nagori.domain.i18n import _, ngettext
from nagori.ui.books.draft import Draft, mode_of, title_of
from nagori.widgets.buttons import ENTER_KEYS, IconButton
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import column, row
from nagori.widgets.row_list import Row, RowList

_ICONS = {"always": "spark", "keys": "key", "dynamic": "branch"}


class EntryList(QWidget):
    def __init__(self, draft: Draft, add: Callable[[], object]) -> None:
        super().__init__()
        self._draft = draft
        self._firing: Collection[str] = ()
        self._places: dict[str, int] = {}
        self.search = line_edit(_("Search the entries"), "", _("Search the entries"), "search")
        self.search.textChanged.connect(self.redraw)
        self.list = RowList(_("Entries"))
        self.list.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._count = label(kind="caption")
        top = row(self.search, IconButton("plus", _("Add an entry"), add), gap=4)
        self.setLayout(column(top, self.list, row(8, self._count), grow=self.list))
        self.redraw()

    def redraw(self) -> None:
        uids, total = self._draft.matching(self.search.text()), len(self._draft.entries)
        self._places = {uid: at for at, uid in enumerate(uids)}
        self.list.show_rows(list(map(self._row, uids)), self.list.marked)
        phrase = ngettext("{count} entry", "{count} entries", total)
        if len(uids) < total:
            phrase = ngettext("{shown} of {count} entry", "{shown} of {count} entries", total)
        self._count.setText(phrase.format(shown=len(uids), count=total))

    def refresh(self, *uids: str) -> None:
        """Redraw these rows where they stand, even if they no longer match the search."""
        rows = list(self.list.rows)
        for uid in filter(self._places.__contains__, uids):
            rows[self._places[uid]] = self._row(uid)
        self.list.show_rows(rows, self.list.marked)

    def light(self, firing: set[str]) -> None:
        changed, self._firing = firing.symmetric_difference(self._firing), firing
        self.refresh(*changed)

    def neighbour(self, uid: str) -> str:
        """The row to go to when this one is deleted."""
        at, rows = self._places.get(uid, -1), self.list.rows
        return next((row.id for row in (*rows[at + 1 : at + 2], *rows[max(at - 1, 0) : at])), "")

    def _row(self, uid: str) -> Row:
        entry = self._draft.entries[uid]
        mark, icon = _("fires") if uid in self._firing else "", _ICONS[mode_of(entry)]
        return Row(uid, title_of(entry), mark, icon, lit=True, on=not entry["disable"])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Left to the dialog, Enter in the search box would save and close.
        if event.key() not in (*ENTER_KEYS, Qt.Key.Key_Down):
            super().keyPressEvent(event)
        elif self.search.hasFocus() and self.list.rows:
            self.list.picked.emit(self.list.rows[0].id)
            self.list.setFocus()
