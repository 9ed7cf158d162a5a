"""The commands for diagnostics and the security centre."""

from nagori.ui.action import Action

DIAGNOSTICS: tuple[Action, ...] = ()
