"""The commands for the local API and the browser. Their pages load on first use."""

from nagori.companion.api_options import API as SWITCH
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def open_api(navigator: Navigator) -> None:
    from nagori.ui.api.dialog import ApiDialog

    await navigator.companion.tokens.load()
    await answer_of(ApiDialog(navigator))


async def open_browser(navigator: Navigator) -> None:
    from nagori.ui.api.browser import BrowserDialog

    await navigator.companion.tokens.load()
    await answer_of(BrowserDialog(navigator))


def wake_api(navigator: Navigator) -> None:
    """Listen again, if it was left on."""

    async def listen() -> None:
        from nagori.server.service import service_of

        try:
            await service_of(navigator.companion).switch(on=True)
        except NagoriError as error:
            raise NagoriError(f"{_(SWITCH.title)}: {error}") from error

    if navigator.companion.preferences.get(SWITCH):
        navigator.run(listen())


API: tuple[Action, ...] = (
    Action("api", N_("Local API…"), open_api, "", "plug", "links"),
    Action("browser", N_("Browser…"), open_browser, "", "globe", "links"),
)
