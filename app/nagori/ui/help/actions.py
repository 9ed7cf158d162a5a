"""The commands for help."""

from nagori.ui.action import Action

HELP: tuple[Action, ...] = ()
