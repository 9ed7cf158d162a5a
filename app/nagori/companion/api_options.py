"""The local API's settings."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

API = Setting(
    "api.on",
    N_("Local API"),
    False,
    N_("Lets programs on this computer use Nagori, each with a token."),
)
PORT = Setting("api.port", N_("Port"), 7531, bounds=(1024, 65535))
ORIGINS = Setting(
    "api.origins",
    N_("Web pages that may call"),
    "",
    N_("For a chat client that runs in a browser, such as http://localhost:3000."),
)
