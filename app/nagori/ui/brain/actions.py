"""The commands for a brain folder."""

from nagori.ui.action import Action

BRAIN: tuple[Action, ...] = ()
