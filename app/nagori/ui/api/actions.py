"""The commands for the local API and the browser."""

from nagori.ui.action import Action

API: tuple[Action, ...] = ()
