"""The commands for other AI tools and editors."""

from nagori.companion.events import ChatWanted, FolderWanted
from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator


def _connect(navigator: Navigator) -> object:
    from nagori.ui.editors.dialog import connect_tools

    return connect_tools(navigator)


def hear_editors(navigator: Navigator) -> None:
    def show(event: ChatWanted) -> None:
        # The notice that the chat is waiting would cover the buttons that answer it.
        if waiting := navigator.companion.approvals.waiting.get(event.chat):
            navigator.toasts.withdraw(waiting)
        navigator.window_wanted.emit()
        navigator.run(navigator.open_chat(event.character, event.chat))

    def ask(event: FolderWanted) -> None:
        from nagori.ui.editors.folders import ask_about

        navigator.run(ask_about(navigator, event))

    navigator.listen(navigator, ChatWanted, show)
    navigator.listen(navigator, FolderWanted, ask)


EDITORS = (Action("other-tools", N_("Other AI tools…"), _connect, "", "terminal", "links"),)
