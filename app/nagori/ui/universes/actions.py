"""The commands for universes."""

from nagori.ui.action import Action

UNIVERSES: tuple[Action, ...] = ()
