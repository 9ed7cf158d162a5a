"""The settings of the stage."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

PORTRAITS = Setting(
    "window.portraits",
    N_("Portraits beside the chat"),
    True,
    N_("For characters who have expression pictures."),
)
TINTED = Setting(
    "window.tinted_dialogue",
    N_("Tint dialogue"),
    True,
    N_("What stands in quotation marks gets a colour of its own."),
)
