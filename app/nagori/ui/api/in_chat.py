"""Web pages by the composer, and in the messages that they went with."""

from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.pages import Page, PagesChanged
from nagori.domain.chat import Attachment
from nagori.domain.i18n import _
from nagori.memory.excerpt import excerpt
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button, IconButton, MenuItem, literal, open_menu
from nagori.widgets.icons import icon
from nagori.widgets.labels import tip

TITLE_CHARACTERS = 48
TILE_CHARACTERS = 28


def may_attach(navigator: Navigator) -> bool:
    return navigator.chat is not None and navigator.chat.info.scope.is_owners


def attach_page(navigator: Navigator, page: Page) -> None:
    navigator.show_page("chat")
    navigator.attachment_given.emit(navigator.companion.pages.attachment(page))


class PagesButton(IconButton):
    """In the composer, while the browser has reported a page."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__("globe", _("Attach a page from the browser"), self._offer)
        self._navigator = navigator
        if not navigator.companion.pages.held:
            self.hide()
        navigator.listen(
            self, PagesChanged, lambda _it: self.setVisible(bool(navigator.companion.pages.held))
        )

    def _offer(self) -> None:
        from nagori.ui.actions import ACTIONS

        navigator = self._navigator
        pages = [
            MenuItem(
                f"{excerpt(it.title, (), TITLE_CHARACTERS)} · {it.site}".removeprefix(" · "),
                partial(attach_page, navigator, it),
                "globe",
                enabled=may_attach(navigator),
            )
            for it in navigator.companion.pages.held
        ]
        open_menu(self, [*pages, None, ACTIONS["browser"].item(navigator)])


class PageTile(Button):
    """Once the page is gone, only its site is known."""

    def __init__(self, companion: Companion, attachment: Attachment) -> None:
        super().__init__("", self._open, "chip")
        self._companion, self._attachment = companion, attachment
        self.setIcon(icon("globe"))
        self._show()
        stop = companion.events.on(PagesChanged, lambda _event: self._show())
        self.destroyed.connect(lambda: stop())

    def _show(self) -> None:
        page = self._companion.pages.given.get(self._attachment.file)
        name = (page and page.title) or self._attachment.name
        self.setText(literal(excerpt(name, (), TILE_CHARACTERS)))
        self.setToolTip(tip(page.url if page else _("This page is no longer held.")))
        self.setEnabled(page is not None)

    def _open(self) -> None:
        from nagori.ui.api.browser import show_page

        if page := self._companion.pages.given.get(self._attachment.file):
            self._companion.jobs.spawn(show_page(self, page))
