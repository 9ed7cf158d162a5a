"""The commands of the stage."""

import asyncio
from pathlib import Path

from nagori.companion.backgrounds import change_background, keep_background
from nagori.domain.i18n import N_, _
from nagori.store.chat import Chat
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of
from nagori.widgets.pictures import read_picture


async def use_as_background(navigator: Navigator, picture: Path) -> None:
    """Put a picture behind the open chat."""
    companion = navigator.companion
    if (chat := navigator.chat) is not None:
        await asyncio.to_thread(read_picture, picture)
        await _change(navigator, chat, await keep_background(companion.home, chat, picture))


async def remove_background(navigator: Navigator, chat: Chat) -> None:
    await _change(navigator, chat, "")


async def _change(navigator: Navigator, chat: Chat, file: str) -> None:
    companion = navigator.companion
    undo = await change_background(companion.home, companion.chats, chat, file)
    navigator.offer_undo(_("The background was changed."), undo)


async def edit_stage(navigator: Navigator) -> None:
    from nagori.ui.stage.dialog import StageDialog

    if navigator.chat is not None:
        await answer_of(StageDialog(navigator, navigator.chat))


async def edit_quick_replies(navigator: Navigator) -> None:
    from nagori.ui.stage.quick_editor import QuickEditor

    if navigator.character:
        await answer_of(QuickEditor(navigator, navigator.character))


async def browse_characters(navigator: Navigator) -> None:
    from nagori.ui.roster.browser import browse

    await browse(navigator.main)


STAGE = (
    Action("stage", N_("Portrait and background…"), edit_stage, "", "picture", "chat"),
    Action("quick-replies", N_("Quick replies…"), edit_quick_replies, "", "bolt", "chat"),
    Action("characters", N_("All characters…"), browse_characters, "Ctrl+Shift+K", "grid", "app"),
)
