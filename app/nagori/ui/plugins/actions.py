"""The commands for plugins."""

from nagori.ui.action import Action

PLUGINS: tuple[Action, ...] = ()
