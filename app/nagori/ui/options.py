"""The settings of the window itself."""

from nagori.companion.options import AUTOMATIC
from nagori.domain.i18n import N_
from nagori.domain.settings import Setting
from nagori.widgets.theme import BODY

# These three list no choices, since the user's own themes come and go.
THEME = Setting("window.theme", N_("Theme"), AUTOMATIC)
LIGHT_THEME = Setting("window.light_theme", N_("When the system is light"), "light")
DARK_THEME = Setting("window.dark_theme", N_("When the system is dark"), "dark")
SCALE = Setting(
    "window.scale",
    N_("Size of all text"),
    "100",
    choices={str(percent): f"{percent}%" for percent in (90, 100, 110, 120, 135, 150)},
)
TEXT_SIZE = Setting("window.text_size", N_("Size of message text"), BODY, bounds=(12, 24))
SEND_KEY = Setting(
    "window.send_key",
    N_("Send with"),
    "enter",
    choices={"enter": N_("Enter"), "ctrl+enter": N_("Ctrl+Enter")},
)
TOURED = Setting("window.toured", "", False)
LOCK_AFTER = Setting(
    "window.lock_after",
    N_("Lock when I have been away"),
    "0",
    choices={
        "0": N_("Never"),
        "1": N_("For a minute"),
        "5": N_("For 5 minutes"),
        "15": N_("For 15 minutes"),
        "60": N_("For an hour"),
    },
)
