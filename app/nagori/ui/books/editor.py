"""The world book editor, for a stored book or the one inside a card."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from nagori.domain.i18n import _
from nagori.domain.memory import Table
from nagori.formats.books import embedded_book, standalone, with_book
from nagori.formats.loose import as_text
from nagori.store.documents import Document
from nagori.ui.books.draft import Draft, Fields, title_of
from nagori.ui.books.entry_form import EntryForm
from nagori.ui.books.entry_list import EntryList
from nagori.ui.books.tab_order import order_tabs
from nagori.ui.books.trial import Trial
from nagori.ui.dialogs.editor import Editor
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, IconButton, MenuItem, open_menu
from nagori.widgets.dialogs import answer_of
from nagori.widgets.inputs import NumberBox, line_edit
from nagori.widgets.labels import ShortLabel, empty_state
from nagori.widgets.layouts import Slot, column, frame, row, scrolling
from nagori.widgets.theme import ROW, px

Keep = Callable[[str, Fields], Awaitable[object]]


class BookEditor(Editor):
    def __init__(
        self,
        navigator: Navigator,
        title: str,
        name: str,
        data: Fields,
        keep: Keep,
        tables: Sequence[Table],
    ):
        super().__init__(navigator, title)
        self._tables = tables
        self._draft, self._keep, self._first_name = Draft(data), keep, name
        self.form: EntryForm | None = None
        self.name = line_edit(_("Name of the book"), name, _("Name of the book"), "book")
        self.name.setCursorPosition(0)
        self.entries = EntryList(self._draft, self._add)
        self.trial = Trial(navigator, self._draft, name)
        self._page = Slot()
        self._deleted, self._undo = (
            ShortLabel(kind="muted"),
            Button(_("Undo"), self._undelete, "link"),
        )
        self._deleted.setMaximumWidth(px(420))
        self._undo.hide()
        self._connect()
        self.lay_out_editor(self._body(), (1220, 760), self._deleted, self._undo)
        rows = self.entries.list.rows
        self._show(rows[0].id if rows else "")
        (self.entries.search if rows else self.name).setFocus()

    def _body(self) -> QWidget:
        side = frame(column(self.name, self.entries, grow=self.entries))
        side.setFixedWidth(px(280))
        self.trial.setFixedWidth(px(260))
        middle = frame(column(self._page), "surface")
        middle.setMinimumWidth(400)
        return frame(row(side, middle, self.trial, gap=16, grow=middle))

    def _connect(self) -> None:
        listed = self.entries.list
        self.name.textChanged.connect(self.changed)
        listed.picked.connect(self._show)
        listed.switched.connect(self._switch)
        listed.rename_wanted.connect(self._retitle)
        listed.delete_wanted.connect(self._delete)
        listed.menu_wanted.connect(self._menu)
        self.trial.results.picked.connect(self._show)
        self.trial.fired.connect(self.entries.light)
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+F": self.entries.search.setFocus,
            "Ctrl+N": self._add,
            "Ctrl+D": lambda: self._duplicate(listed.marked) if listed.marked else None,
            "Ctrl+T": self.trial.box.setFocus,
            "Ctrl+S": lambda: self.navigator.run(self.finish_with(self.save)),
        }
        for keys, run in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(run)

    def _show(self, uid: str) -> None:
        unfolded = bool(self.form and self.form.more.button.isChecked())
        if entry := self._draft.entries.get(uid):
            tools = (
                IconButton("copy", _("Duplicate the entry"), partial(self._duplicate, uid)),
                IconButton("trash", _("Delete the entry"), partial(self._delete, uid)),
            )
            store = partial(self._store, uid)
            self.form = EntryForm(entry, store, tools, self._tables, unfolded=unfolded)
            self.form.rebuilt.connect(self._take_in)
            self._page.hold(scrolling(column(self.form)))
        else:
            self.form = None
            self._page.hold(self._nothing())
        self.entries.list.mark(uid)
        self.trial.follow(uid)
        self._take_in()

    def _nothing(self) -> QWidget:
        title = _("No entry is open") if self._draft.entries else _("No entries yet")
        about = _("An entry tells the model about a place, a person or a rule when it comes up.")
        return empty_state("book", title, about, Button(_("Add an entry"), self._add))

    def _take_in(self) -> None:
        order_tabs(self)
        # A click on the list or a button leaves the focus be, so a typed number must count at once.
        for box in self.findChildren(NumberBox):
            box.setKeyboardTracking(True)
            box.setFixedHeight(px(ROW))

    def _store(self, uid: str, entry: Fields) -> None:
        if uid in self._draft.entries:
            self._draft.entries[uid] = entry
            self.changed()
            self.entries.refresh(uid)
            self.trial.run_soon()

    def _switch(self, uid: str) -> None:
        entry = self._draft.entries[uid]
        if self.form and uid == self.entries.list.marked:
            self.form.switch(on=entry["disable"])
        else:
            self._store(uid, entry | {"disable": not entry["disable"]})

    def _retitle(self, uid: str) -> None:
        self._show(uid)
        if self.form:
            self.form.title.setFocus()
            self.form.title.selectAll()

    def _add(self) -> None:
        uid = self._draft.add()
        self.entries.search.clear()
        self._relist()
        self._retitle(uid)

    def _duplicate(self, uid: str) -> None:
        copy = self._draft.duplicate(uid)
        self._relist()
        self._retitle(copy)

    def _delete(self, uid: str) -> None:
        following = self.entries.neighbour(uid)
        self._draft.delete(uid)
        self._relist()
        self._show(following)
        self.entries.list.setFocus()

    def _undelete(self) -> None:
        uid = self._draft.undelete()
        self._relist()
        self._show(uid)

    def _relist(self) -> None:
        self.changed()
        self.entries.redraw()
        self.trial.run_soon()
        last = self._draft.last_deleted
        self._deleted.setText(_("Deleted “{name}”.").format(name=title_of(last)) if last else "")
        self._undo.setVisible(last is not None)

    def _menu(self, uid: str, at: QPoint) -> None:
        items = [
            MenuItem(_("Duplicate"), partial(self._duplicate, uid), "copy", "Ctrl+D"),
            MenuItem(_("Delete"), partial(self._delete, uid), "trash", "Del"),
        ]
        open_menu(self, items, at)

    def changed(self) -> None:
        self.is_changed = self.name.text() != self._first_name or self._draft.differs()

    async def save(self) -> None:
        await self._keep(self.name.text().strip(), self._draft.data())


async def _tables(navigator: Navigator) -> Sequence[Table]:
    chat = navigator.chat
    return () if chat is None else (await navigator.companion.memories.of(chat.info.scope)).tables


async def edit_book(navigator: Navigator, document_id: str = "") -> None:
    books = navigator.companion.books
    opened = books.get(document_id) or Document(name=_("New world book"), everywhere=True, data={})

    async def keep(name: str, data: Fields) -> None:
        renamed = {"name": name} if "name" in data and name != opened.name else {}
        await books.save(replace(books.get(opened.id) or opened, name=name, data=data | renamed))

    data = await asyncio.to_thread(standalone, opened.data)
    await answer_of(
        BookEditor(navigator, _("World book"), opened.name, data, keep, await _tables(navigator))
    )


async def edit_card_book(navigator: Navigator, character_id: str) -> None:
    characters = navigator.companion.characters
    owner = characters[character_id].name
    embedded = await asyncio.to_thread(embedded_book, await characters.document(character_id))
    data = embedded or {"name": owner, "extensions": {}, "entries": {}}
    first_name = as_text(data.get("name"))

    async def keep(name: str, data: Fields) -> None:
        card = await characters.document(character_id)
        book = data if name == first_name else data | {"name": name}
        await characters.add(character_id, await asyncio.to_thread(with_book, card, book), None)

    title = _("The world book in the card of {name}").format(name=owner)
    await answer_of(BookEditor(navigator, title, first_name, data, keep, await _tables(navigator)))
