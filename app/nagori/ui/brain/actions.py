"""The commands for a brain folder."""

import asyncio

from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.store.chat import Chat
from nagori.ui.action import Action, on_chat
from nagori.ui.navigator import Navigator


async def open_brain(navigator: Navigator, chat: Chat, *, syncing: bool = False) -> None:
    # Off the window's thread, since git takes a while to load.
    await asyncio.to_thread(__import__, "nagori.companion.brain.brains")
    from nagori.ui.brain.dialog import show_brain

    if navigator.is_in_scene:
        raise NagoriError(_("A group scene has no memory of its own. Open one of its members."))
    await show_brain(navigator, Scope(chat.character, *chat.info.scope.circle), syncing=syncing)


async def _sync_brain(navigator: Navigator, chat: Chat) -> None:
    await open_brain(navigator, chat, syncing=True)


BRAIN: tuple[Action, ...] = (
    Action("brain", N_("Brain folder…"), on_chat(open_brain), "", "globe", "data"),
    Action("sync-brain", N_("Sync the brain"), on_chat(_sync_brain), "", "regenerate"),
)
