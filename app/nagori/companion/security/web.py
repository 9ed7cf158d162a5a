"""The web, as the security centre lists it."""

from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant, switched
from nagori.domain.i18n import _
from nagori.web.options import AGREED, BROWSING


async def grants(companion: Companion) -> list[Grant]:
    web, found = companion.web, []

    async def withdraw(server: str = "") -> None:
        web.disallow(server) if server else web.agree("")
        await web.close()
        await companion.flush()

    if service := companion.preferences.get(AGREED):
        detail = _("Searches go to {service}").format(service=service)
        found.append(Grant(_(AGREED.title), detail, withdraw))
    detail = _("A private address that may be opened")
    found += (Grant(server, detail, partial(withdraw, server)) for server in web.allowed)
    return found + switched(companion, BROWSING, then=web.close)
