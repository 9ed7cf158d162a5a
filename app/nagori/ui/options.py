"""The settings of the window itself."""

from nagori.companion.options import AUTOMATIC
from nagori.domain.i18n import N_
from nagori.domain.settings import Setting
from nagori.widgets.theme import BODY, themes

THEME = Setting(
    "window.theme",
    N_("Theme"),
    AUTOMATIC,
    choices={AUTOMATIC: N_("Same as the system")} | {id: it.name for id, it in themes().items()},
)
TEXT_SIZE = Setting("window.text_size", N_("Size of message text"), BODY, bounds=(12, 24))
SEND_KEY = Setting(
    "window.send_key",
    N_("Send with"),
    "enter",
    choices={"enter": N_("Enter"), "ctrl+enter": N_("Ctrl+Enter")},
)
