"""The commands for modes, flows and delegated tasks."""

from functools import partial

from nagori.domain.chat import Mode
from nagori.domain.i18n import N_
from nagori.store.chat import Chat
from nagori.ui.action import Action, on_chat, outside_scenes
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def _edit(navigator: Navigator) -> None:
    from nagori.ui.modes.dialog import ModesDialog

    await navigator.companion.modes.load()
    await answer_of(ModesDialog(navigator))


async def _choose(mode: Mode, navigator: Navigator, chat: Chat) -> None:
    await navigator.companion.modes.choose(chat, mode)


async def _flip_until_done(navigator: Navigator, chat: Chat) -> None:
    await navigator.companion.modes.set_until_done(chat, not chat.info.course.until_done)


EDIT = Action("modes", N_("Sub-modes and flows…"), _edit, icon="sliders", menu="setup")
UNTIL_DONE = Action("until_done", N_("Continue until done"), on_chat(_flip_until_done))
MODES: tuple[Action, ...] = (
    EDIT,
    *outside_scenes(
        UNTIL_DONE,
        Action("chat_mode", N_("Chat mode"), on_chat(partial(_choose, "chat")), icon="chat"),
        Action("code_mode", N_("Code mode"), on_chat(partial(_choose, "code")), icon="terminal"),
        Action("work_mode", N_("Work mode"), on_chat(partial(_choose, "work")), icon="note"),
    ),
)
