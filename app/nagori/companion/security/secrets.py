"""The keys and tokens that Nagori holds. Only whether there is one is ever shown."""

import asyncio
from functools import partial

from msgspec.structs import replace

from nagori.companion.brain.links import all_links
from nagori.companion.companion import Companion
from nagori.companion.narration import SpeechService
from nagori.companion.security.grant import Deed, Grant
from nagori.companion.security.strays import stray_keys
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.model import BUILT_IN, Source
from nagori.providers.hosts import server_of, without_secrets
from nagori.store.git_remote import host_of
from nagori.store.keys import read_key


def secret(title: str, detail: str, forget: Deed) -> Grant:
    warning = _("Nagori keeps no copy. It stays valid at its service until you revoke it there.")
    return Grant(title, detail, forget, N_("Forget"), warning)


async def keys(companion: Companion, speech: SpeechService) -> list[Grant]:
    grants = await _of_sources(companion)
    if speech.source.url and await speech.key():
        detail = _key_for(speech.source)
        grants.append(secret(_("A speech service"), detail, partial(speech.keep_key, "")))
    if (studio := companion.pictures.studio).host and await studio.key():
        detail = _("Key for {host}").format(host=studio.host)
        grants.append(secret(_("A picture service"), detail, partial(_forget_studio, companion)))
    grants += await _of_servers(companion) + await _of_brains(companion)
    strays, detail = await stray_keys(companion, speech), _("A key that nothing uses now")
    return grants + [secret(name, detail, forget) for name, forget in strays.items()]


def _key_for(source: Source) -> str:
    detail = _("Key for {host}, read from {variable}") if source.key_env else _("Key for {host}")
    return detail.format(host=server_of(source.url), variable=source.key_env)


async def _of_sources(companion: Companion) -> list[Grant]:
    grants = []
    for it in companion.sources.all:
        if it.protocol != BUILT_IN and await companion.sources.has_key(it):
            grants.append(secret(it.name, _key_for(it), partial(_forget_key, companion, it.name)))
        if _bare(it) != it:
            detail = _("A password or key inside its address, or its proxy's")
            grants.append(secret(it.name, detail, partial(_forget_password, companion, it.name)))
    return grants


async def _forget_key(companion: Companion, name: str) -> None:
    if source := companion.sources.named(name):
        await companion.sources.forget_key(source)
        await _halt(companion, name)
        if await asyncio.to_thread(read_key, companion.home, name):
            raise NagoriError(_("The system's keyring kept the key. Delete it there."))


async def _forget_studio(companion: Companion) -> None:
    await companion.pictures.studio.keep_key("")
    await companion.pictures.cancel_all()
    if await companion.pictures.studio.key():
        raise NagoriError(_("The system's keyring kept the key. Delete it there."))


async def _forget_password(companion: Companion, name: str) -> None:
    if source := companion.sources.named(name):
        companion.sources.update(_bare(source))
        await _halt(companion, name)


async def _halt(companion: Companion, name: str) -> None:
    if companion.sources.for_replies.name == name:
        for chat_id in list(companion.replies.live):
            await companion.replies.stop(chat_id)
    await companion.flush()


def _bare(source: Source) -> Source:
    return replace(source, url=without_secrets(source.url), proxy=without_secrets(source.proxy))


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
