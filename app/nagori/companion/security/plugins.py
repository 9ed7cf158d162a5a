"""The plugins that are approved."""

from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant
from nagori.domain.i18n import _


async def approved(companion: Companion) -> list[Grant]:
    if not companion.home.plugin_permits.exists():
        return []
    await (plugins := companion.plugins).refresh()
    states = {"running": _("Running"), "off": _("Off"), "failed": _("Failed")}
    return [
        Grant(it.found.name, states.get(it.status, _("Approved")), partial(plugins.revoke, it))
        for it in plugins.all.values()
        if it.permit
    ]
