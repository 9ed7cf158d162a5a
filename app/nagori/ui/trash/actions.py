"""The commands for the trash and erasing."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator, Work


def _show_trash(navigator: Navigator) -> Work:
    from nagori.ui.trash.dialog import show_trash

    return show_trash(navigator)


def _erase_words(navigator: Navigator) -> Work:
    from nagori.ui.trash.erasing import erase_words

    return erase_words(navigator)


TRASH = (
    Action("trash", N_("Trash…"), _show_trash, "", "trash", "data"),
    Action("erase-words", N_("Erase words for good…"), _erase_words, "", "forget"),
)
