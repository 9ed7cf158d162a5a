"""The commands for the context and its cleanup."""

from nagori.ui.action import Action

CONTEXT: tuple[Action, ...] = ()
