"""The dialog in which one item is written or corrected."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import CATEGORIES, Add, Edit, Item, Move, Step
from nagori.memory import places
from nagori.memory.describing import title_at
from nagori.ui.dialogs.editor import Editor, page
from nagori.ui.memory.browser import Browser
from nagori.widgets.dialogs import answer_of, field
from nagori.widgets.inputs import Combo, TextBox
from nagori.widgets.layouts import Item as Part

LONGEST = 20_000

Keep = Callable[[Item], Awaitable[object]]


class ItemEditor(Editor):
    def __init__(self, browser: Browser, item: Item, keep: Keep) -> None:
        table, fill = browser.memory.table(item.table), browser.names.filled
        place = places.of_table(table.key) if table else item.place
        super().__init__(browser.navigator, fill(title_at(place, browser.memory)))
        self._item, self._keep = item, keep
        self._parts: list[Part] = []
        columns = {key: key for key, text in item.cells.items() if text}
        columns = (table.columns if table and not item.text else {}) | {
            key: table.columns.get(key, key) if table else key for key in columns
        }
        self._title = self._box(_("Title"), item.title, 1) if item.title else None
        self._text = self._box(_("Text"), item.text, 4) if item.text or not columns else None
        self._cells = {
            key: self._box(fill(name), item.cells.get(key, ""), 1) for key, name in columns.items()
        }
        self._category = self._categories() if places.holds_facts(item.place) else None
        height = (
            150 + 68 * len(self._parts) + (50 + min(200, len(item.text) // 3)) * bool(self._text)
        )
        self.lay_out_editor(page(*self._parts), (520, height))
        (self._text or next(iter(self._cells.values()))).setFocus()

    def _box(self, title: str, text: str, lines: int) -> TextBox:
        box = TextBox(title, text, (lines, 16))
        box.textChanged.connect(self.changed)
        self._parts.append(field(title, box))
        return box

    def _categories(self) -> Combo:
        combo = Combo(_("Category"))
        offered = {key: _(title) for key, title in CATEGORIES.items()}
        own = self._item.category
        combo.offer({own: own or _("None")} | offered if own not in offered else offered, own)
        combo.chosen.connect(self.changed)
        self._parts.append(field(_("Category"), combo))
        return combo

    async def save(self) -> None:
        item = self._item
        written = replace(
            item,
            title=self._title.text.strip() if self._title else item.title,
            text=self._text.text.strip() if self._text else item.text,
            cells=item.cells | {key: box.text.strip() for key, box in self._cells.items()},
            category=self._category.currentData() if self._category else item.category,
        )
        if not written.words:
            raise NagoriError(_("Write something first."))
        if len(written.words) > max(LONGEST, len(item.words)):
            raise NagoriError(_("A memory holds at most 20,000 characters."))
        await self._keep(written)


async def edit_item(browser: Browser, item_id: str) -> None:
    browser = await browser.refreshed()
    item = browser.memory.items.get(item_id)
    if item is None:
        raise NagoriError(_("That memory has been taken back."))

    async def keep(written: Item) -> None:
        if steps := _steps(item, written, is_stale=item.id in browser.memory.stale):
            await browser.change(*steps)

    await answer_of(ItemEditor(browser, item, keep))


def _steps(old: Item, new: Item, *, is_stale: bool) -> list[Step]:
    """Only what differs, so that what a model changed meanwhile is not written over."""
    names = [it for it in ("title", "text", "category") if getattr(new, it) != getattr(old, it)]
    fields: dict[str, Any] = {name: getattr(new, name) for name in names}
    if cells := {key: text for key, text in new.cells.items() if text != old.cells.get(key, "")}:
        fields["cells"] = cells
    if is_stale and "text" in fields:
        # The user has put it right, and what they type always counts.
        fields |= {"basis": {}, "quotes": ()}
    steps: list[Step] = [Edit(old.id, **fields)] if fields else []
    if "category" in fields and (place := places.of_fact(new.category)) != old.place:
        steps.append(Move(old.id, place))
    return steps


async def add_item(browser: Browser, blank: Item) -> None:
    await answer_of(ItemEditor(browser, blank, lambda written: browser.change(Add(written))))
