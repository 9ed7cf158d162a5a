"""The commands for the bots."""

from nagori.ui.action import Action

BOTS: tuple[Action, ...] = ()
