"""The commands for other AI tools and editors."""

from nagori.ui.action import Action

EDITORS: tuple[Action, ...] = ()
