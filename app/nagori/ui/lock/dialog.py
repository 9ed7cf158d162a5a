"""Setting, changing and removing the passcode."""

import asyncio
from collections.abc import Awaitable, Callable

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.passcode import has_passcode, opens, remove_passcode, set_passcode
from nagori.ui.controls import control_for
from nagori.ui.navigator import Navigator
from nagori.ui.options import LOCK_AFTER
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, field
from nagori.widgets.forms import evenly
from nagori.widgets.inputs import secret_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, rule


class LockDialog(Dialog):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator.window, _("App lock"), 520)
        self._navigator, self._home = navigator, navigator.companion.home
        is_set = has_passcode(self._home)
        self._old = secret_edit(_("Current passcode"))
        self._new, self._again = secret_edit(_("New passcode")), secret_edit(_("The same again"))
        purpose = _(
            "The lock hides Nagori's windows and the pet's bubble until you type your passcode. "
            "It locks at every start, and whenever you choose “Lock now”."
        )
        caveat = _(
            "It does not encrypt your files. Anyone who can open the data folder can read them, "
            "and bots and other apps that you connected keep working. If you forget the passcode, "
            "delete lock.json in that folder."
        )
        body = column(
            label(purpose, "muted", wrap=True),
            frame(column(label(caveat, wrap=True), margins=12), "card"),
            field(_("Current passcode"), self._old) if is_set else None,
            evenly(field(_("New passcode"), self._new), field(_("The same again"), self._again)),
            rule(),
            control_for(navigator, LOCK_AFTER),
            gap=14,
        )
        remove = Button(_("Remove the lock"), lambda: self._try(self._remove), "danger")
        save = Button(_("Save"), lambda: self._try(self._save), "primary")
        self.lay_out(body, remove if is_set else None, STRETCH, self.cancel_button(), save)
        (self._old if is_set else self._new).setFocus()

    def _try(self, work: Callable[[], Awaitable[None]]) -> None:
        self._navigator.run(self.finish_with(work), self)

    async def _require_old(self) -> None:
        if not await asyncio.to_thread(opens, self._home, self._old.text()):
            raise NagoriError(_("That is not the passcode."))

    async def _save(self) -> None:
        if self._new.text() != self._again.text():
            raise NagoriError(_("The two passcodes differ."))
        if self._new.text() or not has_passcode(self._home):
            await self._require_old()
            await asyncio.to_thread(set_passcode, self._home, self._new.text())

    async def _remove(self) -> None:
        await self._require_old()
        await asyncio.to_thread(remove_passcode, self._home)
