"""What watches, listens or sends by itself: the screen, background work, ports and remotes."""

import asyncio
from functools import partial

from nagori.companion.brain.links import all_links
from nagori.companion.companion import Companion
from nagori.companion.security.grant import Grant, switched
from nagori.companion.security.options import GUESTS, OTHER_TOOLS
from nagori.domain.i18n import N_, _
from nagori.features.archiving import Archiving
from nagori.features.context import SUMMARISING
from nagori.memory.facts.options import AUTOMATIC
from nagori.memory.groups.options import GROUP_CONTEXT
from nagori.memory.musing.options import IDLE
from nagori.providers.hosts import server_of
from nagori.senses import speech_options as speech
from nagori.senses.screen.options import ACTIVE, QUIET, TIER, WATCH
from nagori.store.git_remote import host_of


async def screen(companion: Companion) -> list[Grant]:
    async def quieten() -> None:
        companion.preferences.set(TIER, QUIET)
        await companion.flush()

    grants = switched(companion, WATCH)
    if (tier := companion.preferences.get(TIER)) != QUIET:
        title = _("Privacy: {tier}").format(tier=_(TIER.choices[tier]))
        detail = _("Pictures that are taken may go with your messages")
        if tier == ACTIVE:
            detail = _("Pictures that are taken may be sent without a message from you")
        grants.append(Grant(title, detail, quieten, N_("Make it Quiet")))
    return grants


async def background(companion: Companion) -> list[Grant]:
    async def speak_here() -> None:
        companion.preferences.set(speech.ENGINE, "system")
        await companion.flush()

    archiving = (it.switch for it in companion.features if isinstance(it, Archiving))
    switches = (IDLE, AUTOMATIC, SUMMARISING, GROUP_CONTEXT, *archiving)
    grants = [grant for setting in switches for grant in switched(companion, setting)]
    if companion.preferences.get(speech.ENGINE) == "service":
        host = server_of(companion.preferences.get(speech.SERVICE_URL))
        detail = _("What is spoken is sent to {host}").format(host=host or "…")
        grants.append(Grant(_("A speech service"), detail, speak_here))
    return grants


async def ports(companion: Companion) -> list[Grant]:
    detail = _("A local socket, open only to programs that can read your data folder")
    grants, runner = switched(companion, GUESTS, detail), companion.sources.runner
    detail = _("Those that you set up to start “nagori mcp” can recall, remember and hand off")
    grants += switched(companion, OTHER_TOOLS, detail)
    if runner.address:
        detail = _("{address}, with a key. It opens again when the built-in model is next used.")
        detail = detail.format(address=server_of(runner.address))
        grants.append(Grant(_("The built-in model's server"), detail, runner.stop, N_("Stop")))
    return grants


async def brains(companion: Companion) -> list[Grant]:
    grants = []
    for path, link in (await asyncio.to_thread(all_links, companion.home)).items():
        character = companion.characters.get(path.parents[1].name)
        whose = character.name if character else path.parents[1].name
        if link.remote:
            detail = _("A sync sends it the memory of {name}").format(name=whose)
            warning = _("Its address and token are forgotten. What it has received stays there.")
            drop = partial(companion.brains.drop_remote, path, link.remote)
            grants.append(Grant(host_of(link.remote), detail, drop, warning=warning))
        for key in link.recipients:
            detail = _("Another computer, which can open the keys sealed for {name}")
            warning = _("It can still open older vaults, so change the keys that they hold.")
            drop = partial(companion.brains.drop_recipient, path, key)
            grants.append(Grant(key, detail.format(name=whose), drop, warning=warning))
    return grants
