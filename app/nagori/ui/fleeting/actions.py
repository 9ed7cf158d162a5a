"""Opening an off-the-record chat."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator


async def open_fleeting(navigator: Navigator) -> None:
    from nagori.ui.fleeting.window import FleetingWindow

    if navigator.character:
        chat = await navigator.companion.chats.start_fleeting(
            navigator.character, navigator.universe
        )
        window = FleetingWindow(navigator.main, chat)
        await window.begin()
        window.show()
        window.activateWindow()


def _has_one_character(navigator: Navigator) -> bool:
    return navigator.character is not None and not navigator.character.is_scene


FLEETING = Action(
    "off-the-record",
    N_("New off-the-record chat"),
    open_fleeting,
    "Ctrl+Alt+N",
    "hide",
    "new",
    _has_one_character,
)
