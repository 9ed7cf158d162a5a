"""The userscript, filled in for one browser, and the short-lived address that installs it."""

import asyncio
import json
import secrets
import time
from dataclasses import dataclass, field

from nagori.domain.i18n import _
from nagori.store.shipped import shipped

INSTALL_PATH = "/install/"
OFFER_SECONDS = 600


@dataclass
class Offer:
    """It is not for one use only, since some managers fetch a script twice."""

    script: str
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    until: float = field(default_factory=lambda: time.monotonic() + OFFER_SECONDS)

    @property
    def path(self) -> str:
        return f"{INSTALL_PATH}{self.key}/nagori.user.js"

    def opens_with(self, key: str) -> bool:
        return time.monotonic() < self.until and secrets.compare_digest(
            key.encode(), self.key.encode()
        )


async def userscript(address: str, secret: str) -> str:
    source = await asyncio.to_thread(
        shipped("resources", "browser", "nagori.user.js").read_text, "utf-8"
    )
    words = {
        "send": _("Send this page to Nagori"),
        "allow": _("Always send pages from this site"),
        "disallow": _("Stop sending pages from this site"),
        "sent": _("Nagori holds this page. Attach it there to talk about it."),
        "stopped": _("Pages from this site are no longer sent."),
        "unreachable": _("Nagori does not answer. Open it, and switch its local API on."),
        "refused": _("Nagori refused the page. Install the script again from Nagori."),
    }
    settings = json.dumps({"address": address, "token": secret, "words": words})
    return source.replace("/* settings */ {}", settings)
