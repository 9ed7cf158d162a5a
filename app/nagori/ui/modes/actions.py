"""The commands for modes, flows and delegated tasks."""

from nagori.ui.action import Action

MODES: tuple[Action, ...] = ()
