"""`nagori source`."""

from argparse import Namespace

from msgspec.structs import replace

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.companion.options import MEMORY_SOURCE, SOURCE
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import BUILT_IN, Source
from nagori.providers.services import service_of


async def add(companion: Companion, flags: Namespace, console: Console) -> None:
    source = Source(
        name=flags.name,
        protocol=flags.protocol,
        url=flags.url,
        model=flags.model,
        key_env=flags.key_env,
        proxy=flags.proxy,
        place=flags.place,
    )
    source = replace(source, context=flags.context or service_of(source).context)
    # Adding a relay again, for another model, must not make it local.
    if not flags.place and (old := companion.sources.named(source.name)) and old.url == source.url:
        source = replace(source, place=old.place)
    await companion.sources.save(source)
    if flags.use == "memory":
        companion.preferences.set(MEMORY_SOURCE, source.name)
    elif not companion.preferences.get(SOURCE):
        companion.sources.choose(source)
    await companion.flush()
    console.err(_("Saved the source {name}.").format(name=source.name))


async def show(companion: Companion, flags: Namespace, console: Console) -> None:
    sources = companion.sources
    for source in sources.all:
        uses = {"replies": sources.for_replies, "memory": sources.for_memory}
        used_for = ",".join(use for use, chosen in uses.items() if chosen == source)
        columns = (source.name, source.protocol, source.url, source.model, used_for)
        console.out("\t".join(columns) + "\n")


async def use(companion: Companion, flags: Namespace, console: Console) -> None:
    companion.sources.choose(_named(companion, flags.name))


async def remove(companion: Companion, flags: Namespace, console: Console) -> None:
    await companion.sources.remove(_named(companion, flags.name).name)


def _named(companion: Companion, name: str) -> Source:
    source = companion.sources.built_in if name == BUILT_IN else companion.sources.named(name)
    if source is None:
        raise NagoriError(_("There is no source called {name}.").format(name=name))
    return source
