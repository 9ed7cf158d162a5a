"""Finds model servers that are already running on this computer."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.model import Source
from nagori.providers.services import services

if TYPE_CHECKING:
    from nagori.providers.client import ModelClient

PATIENCE_SECONDS = 1.2


def usual_candidates() -> list[Source]:
    """Each local service, at the loopback port that it uses unless told otherwise."""
    return [
        Source(name=it.name, protocol=it.protocol, url=it.url, context=it.context, service=it.id)
        for it in services()
        if it.local
    ]


async def find_local_servers(
    client: "ModelClient", candidates: Iterable[Source] | None = None
) -> list[Source]:
    """The candidates that list a model without a key, each with its first model filled in."""
    candidates = usual_candidates() if candidates is None else candidates
    found = await asyncio.gather(*(_probe(client, candidate) for candidate in candidates))
    return [source for source in found if source]


async def _probe(client: "ModelClient", candidate: Source) -> Source | None:
    try:
        await client.prepare(candidate)
        models = await asyncio.wait_for(client.models(candidate, ""), PATIENCE_SECONDS)
    except (NagoriError, TimeoutError):
        return None
    if not models:
        return None
    return replace(candidate, model=models[0].id, context=models[0].context or candidate.context)
