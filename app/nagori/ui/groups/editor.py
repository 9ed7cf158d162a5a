"""The dialog in which the owner writes or corrects a memory of a member or of a group."""

from collections.abc import Mapping

from nagori.companion.groups.circles import Circle
from nagori.domain.i18n import _
from nagori.domain.memory import CATEGORIES, Item
from nagori.memory.groups.filing import member_of
from nagori.ui.dialogs.editor import Editor, page
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import field
from nagori.widgets.inputs import Combo, TextBox


class MemberFactEditor(Editor):
    """An `item` that is not in the memory is added."""

    def __init__(
        self, navigator: Navigator, circle: Circle, people: Mapping[str, str], item: Item
    ) -> None:
        self._is_new = item.id not in circle.memory.items
        super().__init__(navigator, _("Add a memory") if self._is_new else _("Edit a memory"))
        self._circle, self._item = circle, item
        self._text = TextBox(_("Text"), circle.roster.words_of(item), (4, 16))
        self._person, self._category = Combo(_("About whom")), Combo(_("Category"))
        self._person.offer(people, member_of(item))
        self._person.setEnabled(self._is_new)
        self._category.offer({key: _(title) for key, title in CATEGORIES.items()}, item.category)
        for signal in (self._text.textChanged, self._person.chosen, self._category.chosen):
            signal.connect(self.changed)
        fields = (
            field(_("Text"), self._text),
            field(_("About whom"), self._person),
            field(_("Category"), self._category),
        )
        self.lay_out_editor(page(*fields), (520, 400))
        self._text.setFocus()

    async def save(self) -> None:
        others, scope = self.companion.others, self._circle.scope
        member = self._person.currentData() if self._is_new else member_of(self._item)
        text, category = self._text.text, self._category.currentData()
        name = self._circle.roster.label(member)
        if self._is_new:
            undo = await others.add(scope, member, name, text, category)
        else:
            undo = await others.edit(scope, self._item, text, category, name)
        self.navigator.offer_undo(_("Remembered."), undo)
