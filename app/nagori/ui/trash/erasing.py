"""Showing what "erase for good" would take, and having it done once the user agrees."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nagori.companion.erasing.erase import erasure
from nagori.companion.erasing.plan import Plan, plan_for
from nagori.companion.erasing.wish import Wish
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.domain.progress import Progress, in_thread
from nagori.domain.tags import MEMORY_TAGS, without_tags
from nagori.memory.excerpt import excerpt
from nagori.store.trash import title_of
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of, field
from nagori.widgets.forms import switch_row
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Item, Slot, column, ruled, scrolling

MOST_SHOWN = 40


class Erasing(Dialog):
    def __init__(self, navigator: Navigator, parent: QWidget, wish: Wish) -> None:
        super().__init__(parent, _("Erase for good"), 560)
        self._navigator, self.wish = navigator, wish
        self._counts, self._goods = label(wrap=True), Slot()
        self._erase = Button(_("Erase for good"), self.accept, "danger")
        about = _(
            "It cannot be undone. The text leaves the chats, the memory, its history and the "
            "search index, and the records of what was sent since then are deleted. The "
            "window closes for a moment."
        )
        choices = [self._switch(_("Also the messages that it came from"), "with_sources")] * bool(
            wish.items
        )
        if wish.with_replies and (wish.messages or wish.words):
            choices.append(self._switch(_("Also the replies to my messages"), "with_replies"))
        parts = (self._counts, self._goods, *choices, label(about, "caption", wrap=True))
        body = column(*parts, gap=12, grow=self._goods)
        self.lay_out(body, STRETCH, cancel := self.cancel_button(), self._erase)
        self.fit(620, 520)
        cancel.setFocus(Qt.FocusReason.OtherFocusReason)
        self._look()

    def _switch(self, title: str, name: str) -> Item:
        def store(is_on: bool) -> None:
            changed: dict[str, Any] = {name: is_on}
            self.wish = replace(self.wish, **changed)
            self._look()

        return switch_row(title, True, store)

    def _look(self) -> None:
        self._erase.setEnabled(False)
        self._counts.setText(_("Looking…"))
        self._navigator.run(self._plan(self.wish), self)

    async def _plan(self, wish: Wish) -> None:
        def follow(progress: Progress) -> None:
            if wish is self.wish:
                self._counts.setText(progress.spelled())

        try:
            plan = await in_thread(partial(plan_for, self._navigator.companion.home, wish), follow)
            lines = await asyncio.to_thread(_lines, plan)
        except NagoriError as error:
            self.show_fault(str(error))
            return
        if wish is self.wish:
            self._show(plan, lines)

    def _show(self, plan: Plan, lines: list[str]) -> None:
        counted, shared = plan.counted(), sum(haul.shared for haul in plan.hauls)
        said = _("This erases: {things}.").format(things=", ".join(counted))
        stays = ngettext(
            "{count} message stays, because a branch has it too.",
            "{count} messages stay, because a branch has them too.",
            shared,
        )
        said += f" {stays.format(count=shared)}" * bool(shared)
        self._counts.setText(said if counted else _("No message or memory holds that."))
        rows = [column(label(line, wrap=True), margins=(14, 8)) for line in lines]
        self._goods.hold(scrolling(column(*[ruled(rows)] * bool(rows), STRETCH)))
        self._erase.setEnabled(bool(counted))


def _wording(text: str, wish: Wish) -> str:
    """With a reply's hidden blocks only if the words are in those."""
    shown = without_tags(text, MEMORY_TAGS)
    return text if wish.is_in(text) and not wish.is_in(shown) else shown


def _lines(plan: Plan) -> list[str]:
    """A share of each kind, so that a long chat does not hide the memories."""
    kinds = (
        [title_of(parcel) or _("New chat") for parcel in plan.parcels[:MOST_SHOWN]],
        [f"{it.speaker}: {_wording(it.text, plan.wish)}" for it in plan.messages[:MOST_SHOWN]],
        [f"{_('Memory')}: {it.words}" for it in plan.items[:MOST_SHOWN]],
    )
    sought = (plan.wish.words,) if plan.wish.words else ()
    return [excerpt(" ".join(line.split()), sought, 200) for lines in kinds for line in lines]


async def erase(navigator: Navigator, wish: Wish, parent: QWidget | None = None) -> None:
    dialog = Erasing(navigator, parent or navigator.window, wish)
    if await answer_of(dialog):
        navigator.overhaul_wanted.emit(erasure(dialog.wish))


async def erase_words(navigator: Navigator, parent: QWidget | None = None) -> None:
    dialog, box = (
        Dialog(parent or navigator.window, _("Erase words for good")),
        line_edit(_("Words")),
    )
    wishes: list[Wish] = []

    async def check() -> None:
        wishes.append(Wish(words=box.text() or " "))

    about = _(
        "Finds every message and memory of any character that holds them. You see them first."
    )
    find = Button(_("Find"), lambda: navigator.run(dialog.finish_with(check), dialog), "primary")
    dialog.lay_out(field(_("Words"), box, about), STRETCH, dialog.cancel_button(), find)
    if await answer_of(dialog):
        await erase(navigator, wishes[0], parent)
