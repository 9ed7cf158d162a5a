"""The commands for hand-offs and boundaries."""

from nagori.ui.action import Action

HANDOFFS: tuple[Action, ...] = ()
