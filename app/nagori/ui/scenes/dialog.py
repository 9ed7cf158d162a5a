"""Making a group scene, and changing its members."""

import msgspec
from msgspec.structs import replace

from nagori.companion.roster import folded
from nagori.domain.i18n import _
from nagori.domain.people import Card, Character
from nagori.domain.scenes import Cast
from nagori.ui.dialogs.editor import Editor, page
from nagori.ui.navigator import Navigator
from nagori.ui.scenes.strip import ORDERS
from nagori.widgets.avatar import Face
from nagori.widgets.forms import Form
from nagori.widgets.inputs import SearchBox
from nagori.widgets.labels import label
from nagori.widgets.layouts import column, frame, row
from nagori.widgets.row_list import Row, RowList
from nagori.widgets.theme import px


class SceneEditor(Editor):
    def __init__(self, navigator: Navigator, scene: Character | None) -> None:
        super().__init__(navigator, _("Group scene"))
        self._id = scene.id if scene else ""
        cast, card = self._cast(), scene.card if scene else Card(name="")
        self._chosen = list(cast.current)
        self._form = form = Form(msgspec.to_builtins(card) | {"order": cast.order}, self.changed)
        self._search, self.members = SearchBox(_("Find a character")), RowList(_("Members"))
        self._warning = label(kind="fault", wrap=True)
        self._search.textChanged.connect(self._redraw)
        self.members.picked.connect(self._switch)
        self.members.switched.connect(self._switch)
        self.members.moved.connect(self._move)
        about = _("Each knows only what is said while they are there, and remembers it alone too.")
        parts = (label(_("Members"), "heading"), label(about, "caption", wrap=True), self._search)
        members = column(*parts, self.members)
        members.addStretch()
        (side := frame(members)).setFixedWidth(px(280))
        fields = page(
            form.line("name", _("Name"), _("Left empty, it is named after its members.")),
            form.choice("order", _("Who replies"), {k: _(v) for k, v in ORDERS.items()}, "mention"),
            form.text("scenario", _("Setting"), _("Every member is told this."), (3, 8)),
            form.text("first_mes", _("Opening"), _("Begins each new chat."), (3, 8)),
            self._warning,
        )
        self._redraw()
        self.lay_out_editor(row(side, fields, gap=20, grow=fields), (760, 540))

    def _cast(self) -> Cast:
        return self.companion.characters.cast_of(self._id)

    def _redraw(self) -> None:
        characters, sought = self.companion.characters, folded(self._search.text().strip())
        others = [it for it in characters.all if it.id not in self._chosen]
        rows = [
            Row(it.id, it.name, face=Face(it.name, it.portrait), on=it.id in self._chosen)
            for it in (*characters.each(self._chosen), *others)
            if sought in folded(it.name)
        ]
        self.members.show_rows(rows, "")
        self._warning.setText(self.companion.privacy.joining_warning(self._chosen))

    def _switch(self, member: str) -> None:
        (self._chosen.remove if member in self._chosen else self._chosen.append)(member)
        self.changed()
        self._redraw()

    def _move(self, member: str, at: int) -> None:
        if member in self._chosen and not self._search.text():
            self._chosen.remove(member)
            self._chosen.insert(at, member)
            self.changed()
            self._redraw()

    async def save(self) -> None:
        cast = replace(self._cast().made_of(self._chosen), order=self._form.values["order"])
        card = msgspec.convert(self._form.values, Card)
        saved = await self.companion.scenes.save(card, cast, self._id)
        if not self._id:
            await self.navigator.open_character(saved.id, "")
            self.navigator.show_page("chat")
