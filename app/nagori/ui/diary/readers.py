"""Seeing and choosing who may recall the diary."""

from PySide6.QtWidgets import QSizePolicy

from nagori.companion.companion import Companion
from nagori.companion.diary.diary import DiaryChanged
from nagori.companion.security.diary import reader_names
from nagori.domain.chat import Scope, now
from nagori.domain.diary import DIARY, Reader
from nagori.domain.i18n import _
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import Dialog, answer_of, ask_choice
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column
from nagori.widgets.row_list import Row, RowList

MANY = 8


def _terms() -> str:
    return _(
        "What a character recalls goes to the model that writes the reply. Bots, other people and "
        "other AI tools never search your diary."
    )


async def who_recalls(companion: Companion) -> str:
    names = list((await reader_names(companion, companion.diary.sharing.readers)).values())
    if not names:
        return _("Only you can read this diary")
    return _("Recalled by {names}").format(names=", ".join(names))


async def _let_read(companion: Companion, reader: Reader, *, may: bool) -> None:
    await companion.diary.let_read(reader, may=may)
    # The index follows at its next search, which should not be a reply's.
    scope = Scope(reader.character, reader.universe)
    await companion.memories.search([DIARY], scope, now(), limit=1)


class Readers(Dialog):
    def __init__(self, navigator: Navigator, names: dict[Reader, str]) -> None:
        super().__init__(navigator.window, _("Who may recall your diary"), 460)
        self._navigator, self._diary = navigator, navigator.companion.diary
        self._names = list(names.items())
        self._search = line_edit(_("Search"), placeholder=_("Search"), icon_name="search")
        self._search.textChanged.connect(self._redraw)
        self.readers = RowList(_("Characters"), most_rows=MANY)
        self.readers.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.readers.switched.connect(self._switch)
        self.readers.picked.connect(self._switch)
        terms = label(_terms(), "muted", wrap=True)
        body = column(terms, self._search, self.readers, gap=12, grow=self.readers)
        self.lay_out(body, STRETCH, self.close_button())
        self._search.setVisible(len(names) > MANY)
        navigator.redraw_on(self, self._redraw, DiaryChanged)

    def _redraw(self) -> None:
        sought, allowed = self._search.text().casefold(), self._diary.sharing.readers
        rows = [
            Row(str(at), name, icon="person", on=reader in allowed)
            for at, (reader, name) in enumerate(self._names)
            if sought in name.casefold()
        ]
        self.readers.show_rows(rows, "")

    def _switch(self, row_id: str) -> None:
        reader, _name = self._names[int(row_id)]
        may = reader not in self._diary.sharing.readers
        self._navigator.run(_let_read(self._navigator.companion, reader, may=may))


async def choose_readers(navigator: Navigator) -> None:
    companion = navigator.companion
    await companion.diary.load_sharing()
    everyone = [
        Reader(character.id, universe)
        for character in companion.characters.all
        for universe in await companion.universes.names(character.id)
    ]
    names = await reader_names(companion, [*companion.diary.sharing.readers, *everyone])
    await answer_of(Readers(navigator, names))


async def offer_to_share(navigator: Navigator) -> None:
    """After an import, since notes that nobody recalls make nobody know the user."""
    diary, character = navigator.companion.diary, navigator.character
    if (
        not character
        or character.is_scene
        or diary.is_read_by(Scope(character.id, navigator.universe))
    ):
        return
    reader = Reader(character.id, navigator.universe)
    name = (await reader_names(navigator.companion, [reader]))[reader]
    title = _("May {name} recall your diary?").format(name=name)
    ways = [(_("Allow"), ""), (_("Keep it to myself"), "primary")]
    if await ask_choice(navigator.window, title, _terms(), ways) == 0:
        await _let_read(navigator.companion, reader, may=True)
