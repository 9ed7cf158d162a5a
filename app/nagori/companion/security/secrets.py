"""The keys and tokens that Nagori holds. Only whether there is one is ever shown."""

import asyncio
from functools import partial

from nagori.companion.brain.links import all_links
from nagori.companion.companion import Companion
from nagori.companion.narration import SpeechService
from nagori.companion.security.grant import Deed, Grant
from nagori.domain.i18n import N_, _
from nagori.domain.model import BUILT_IN, Source
from nagori.providers.hosts import server_of
from nagori.store.git_remote import host_of


def secret(title: str, detail: str, forget: Deed) -> Grant:
    warning = _("Nagori keeps no copy. It stays valid at its service until you revoke it there.")
    return Grant(title, detail, forget, N_("Forget"), warning)


async def keys(companion: Companion, speech: SpeechService) -> list[Grant]:
    grants = await _of_sources(companion)
    if speech.source.url and await speech.key():
        detail = _key_for(speech.source)
        grants.append(secret(_("A speech service"), detail, partial(speech.keep_key, "")))
    return grants + await _of_servers(companion) + await _of_brains(companion)


def _key_for(source: Source) -> str:
    detail = _("Key for {host}, read from {variable}") if source.key_env else _("Key for {host}")
    return detail.format(host=server_of(source.url), variable=source.key_env)


async def _of_sources(companion: Companion) -> list[Grant]:
    sources = companion.sources

    async def forget(source: Source) -> None:
        await sources.forget_key(source)
        if sources.for_replies.name == source.name:
            for chat_id in list(companion.replies.live):
                await companion.replies.stop(chat_id)
        await companion.flush()

    return [
        secret(it.name, _key_for(it), partial(forget, it))
        for it in sources.all
        if it.protocol != BUILT_IN and await sources.has_key(it)
    ]


async def _of_servers(companion: Companion) -> list[Grant]:
    forget = partial(companion.mcp.revoke, with_secrets=True)
    return [
        secret(name, _("Values and keys of an MCP server"), partial(forget, name))
        for name, server in (await companion.mcp.known()).items()
        if server.vault.values
    ]


async def _of_brains(companion: Companion) -> list[Grant]:
    links, brains = await asyncio.to_thread(all_links, companion.home), companion.brains
    grants = [
        secret(
            host_of(it.remote),
            _("Token of a brain's remote"),
            partial(brains.forget_token, it.remote),
        )
        for it in links.values()
        if it.remote and await brains.has_token(it.remote)
    ]
    if await brains.keys.has_identity():
        title, detail = _("This computer's vault key"), _("Opens the keys sealed for this computer")
        warning = _("This computer can then open no vault until keys are sealed for it again.")
        grants.append(Grant(title, detail, brains.keys.forget_identity, N_("Forget"), warning))
    return grants
