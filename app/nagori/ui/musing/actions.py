"""The commands for echoes, the journal and the biography."""

from nagori.ui.action import Action

MUSING: tuple[Action, ...] = ()
