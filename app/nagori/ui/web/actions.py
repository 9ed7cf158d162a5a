"""The commands for the web."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def open_web(navigator: Navigator) -> None:
    from nagori.ui.web.dialog import WebDialog

    await answer_of(WebDialog(navigator))


WEB: tuple[Action, ...] = (Action("web", N_("The web…"), open_web, "", "globe", "setup"),)
