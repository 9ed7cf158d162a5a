"""The local API, as the security centre lists it."""

from functools import partial

from nagori.companion.api_options import API, ORIGINS
from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant, switched
from nagori.companion.tokens import Token, title_of
from nagori.domain.i18n import N_, _
from nagori.server.service import service_of
from nagori.ui.api.parts import last_use


def token_grant(companion: Companion, token: Token) -> Grant:
    detail = f"{', '.join(token.scopes)} · {last_use(token)}"
    warning = _("The program that uses it is cut off at once. This cannot be undone.")
    return Grant(title_of(token), detail, partial(companion.tokens.revoke, token), warning=warning)


async def api_grants(companion: Companion) -> list[Grant]:
    async def bar_pages() -> None:
        companion.preferences.set(ORIGINS, "")
        await companion.flush()

    async def drop_pages() -> None:
        companion.pages.clear()

    service = service_of(companion)
    await companion.tokens.load()
    grants = switched(companion, API, service.address or service.fault, service.settle)
    for ended, listener in service.served.items():
        grants.append(
            Grant("nagori serve", listener.address, partial(service.end, ended), N_("Stop"))
        )
    if origins := companion.preferences.get(ORIGINS):
        grants.append(Grant(_(ORIGINS.title), origins, bar_pages))
    grants += [token_grant(companion, token) for token in companion.tokens.all]
    if pages := [*companion.pages.held, *companion.pages.given.values()]:
        sites = ", ".join(dict.fromkeys(it.site for it in pages))
        grants.append(Grant(_("Pages that are held"), sites, drop_pages, N_("Remove all")))
    return grants
