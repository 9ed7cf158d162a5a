"""What only the security centre switches."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

OTHER_TOOLS = Setting("security.other_tools", N_("Other AI tools may use your memory"), True)
GUESTS = Setting("security.commands", N_("Commands from a terminal or a script"), True)
