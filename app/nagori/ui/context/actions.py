"""The commands for the context and its cleanup."""

from nagori.domain.i18n import N_
from nagori.store.chat import Chat
from nagori.ui.action import Action, on_chat
from nagori.ui.navigator import Navigator


async def _clean_up(navigator: Navigator, chat: Chat) -> None:
    from nagori.ui.context.dialog import clean_up

    await clean_up(navigator, chat)


def _has_one_context(navigator: Navigator) -> bool:
    """In a scene each member has their own."""
    return not navigator.is_in_scene


CLEAN_UP = Action(
    "context.clean",
    N_("Clean up the context…"),
    on_chat(_clean_up),
    icon="sliders",
    menu="chat",
    enabled=_has_one_context,
)

CONTEXT: tuple[Action, ...] = (CLEAN_UP,)
