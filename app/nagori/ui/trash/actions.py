"""The commands for the trash and erasing."""

from nagori.ui.action import Action

TRASH: tuple[Action, ...] = ()
