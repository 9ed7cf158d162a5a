"""What only the security centre switches."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

GUESTS = Setting("security.commands", N_("Commands from a terminal or a script"), True)
