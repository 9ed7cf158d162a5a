"""A job that the owner asked a bot for arrives where they asked."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from nagori.companion.schedules.events import Arrived
from nagori.companion.visits import Place, scope_for

if TYPE_CHECKING:
    from nagori.bots.bot import Bot


def relay_jobs(bot: "Bot") -> Callable[[], None]:
    """Until the returned function is called."""

    def relay(arrived: Arrived) -> None:
        if not (address := arrived.address) or address.platform != bot.platform:
            return
        place = Place(address.platform, address.channel, address.is_direct)
        # The bot may have another owner by now, or the channel may have lost the owner's memory.
        author = address.author.rpartition(":")[2]
        if scope_for(bot.setup, place, author, is_addressed=True) == arrived.scope:
            bot.companion.jobs.spawn(bot.post(address.channel, arrived.text, address.topic))

    return bot.companion.events.on(Arrived, relay)
