"""The bots, as the security centre lists them."""

from functools import partial

from nagori.bots.bot import Bot
from nagori.bots.bots import bots_of
from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant
from nagori.companion.security.secrets import secret
from nagori.domain.bots import RUNNING
from nagori.domain.i18n import N_, _


async def grants(companion: Companion) -> list[Grant]:
    return [grant for bot in (await bots_of(companion)).values() for grant in await _of(bot)]


async def _of(bot: Bot) -> list[Grant]:
    switch, found = RUNNING[bot.platform], []
    if bot.is_on or bot.companion.preferences.get(switch):
        found.append(Grant(_(switch.title), bot.status, bot.switch_off, N_("Stop")))
    for id, channel in bot.setup.channels.items():
        if channel.my_memory:
            title = f"{bot.title} · {bot.name_of(id)}"
            found.append(Grant(title, _("My memory here"), partial(bot.allow, id)))
    if await bot.token():
        found.append(secret(bot.title, _("Bot token"), partial(bot.keep_token, "")))
    return found
