"""The picture service, as the security centre lists it."""

from nagori.companion.companion import Companion
from nagori.companion.pictures import options
from nagori.companion.security.grant import Grant, switched
from nagori.domain.i18n import _


async def grants(companion: Companion) -> list[Grant]:
    pictures = companion.pictures

    async def withdraw() -> None:
        companion.preferences.set(options.URL, "")
        await pictures.cancel_all()
        await companion.flush()

    cap = _("Up to {count} a day").format(count=companion.preferences.get(options.A_DAY))
    found = switched(companion, companion.selfies.switch, cap, pictures.cancel_all)
    if not pictures.is_set_up:
        return found
    detail = _("Prompts go to {host}").format(host=pictures.studio.host)
    return [Grant(_("A picture service"), detail, withdraw), *found]
