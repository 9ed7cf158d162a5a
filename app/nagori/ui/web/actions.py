"""The commands for the web."""

from nagori.ui.action import Action

WEB: tuple[Action, ...] = ()
