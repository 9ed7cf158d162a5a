"""The commands for slide decks."""

from nagori.ui.action import Action

SLIDES: tuple[Action, ...] = ()
