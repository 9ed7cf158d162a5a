"""The commands for backups and history."""

import asyncio

from nagori.companion.companion import Companion
from nagori.domain.chat import Scope
from nagori.domain.i18n import N_
from nagori.store.chat import Chat
from nagori.ui.action import Action, on_chat, outside_scenes
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def _load() -> None:
    # Off the window's thread, since git takes a while to load.
    await asyncio.to_thread(__import__, "nagori.companion.backups")


async def keep_backed_up(companion: Companion) -> None:
    await _load()
    await companion.backups.keep_up()


async def open_backups(navigator: Navigator) -> None:
    await _load()
    from nagori.ui.backups.dialog import BackupsDialog

    dialog = BackupsDialog(navigator)
    navigator.run(dialog.refresh(), dialog)
    await answer_of(dialog)


async def open_history(navigator: Navigator, chat: Chat) -> None:
    await _load()
    from nagori.ui.backups.history import HistoryDialog

    await answer_of(HistoryDialog(navigator, Scope(chat.character, *chat.info.scope.circle)))


[HISTORY] = outside_scenes(
    Action("memory-history", N_("Memory history…"), on_chat(open_history), "", "history", "data")
)
BACKUPS: tuple[Action, ...] = (
    Action("backups", N_("Backups…"), open_backups, "", "archive", "data"),
    HISTORY,
)
