"""The commands for backups and history."""

from nagori.ui.action import Action

BACKUPS: tuple[Action, ...] = ()
