"""The commands for scheduled jobs."""

from nagori.ui.action import Action

SCHEDULES: tuple[Action, ...] = ()
