"""The part of a SillyTavern import that brings quick replies and the backgrounds of chats."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from nagori.companion.backgrounds import keep_background
from nagori.companion.imported import Imported
from nagori.companion.imports.importing import Importing
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.quick_replies import EVERYONE
from nagori.formats.quick_replies import QuickReplyFile
from nagori.formats.reader import name_of
from nagori.formats.tavern_stage import background_named, find_background


async def add_quick_set(
    importing: Importing,
    path: Path,
    shown: Mapping[str, Sequence[str]],
    characters: Mapping[str, str],
) -> None:
    """Both mappings go by a card's file name. A set that nobody is shown comes in switched off."""
    parts = await importing.read(path)
    if not isinstance(found := parts[0], QuickReplyFile):
        await importing.add_parts(parts, name_of(path))
        return
    cards = [card for card, names in shown.items() if _plain(found.name) in map(_plain, names)]
    owners = (
        [EVERYONE] if EVERYONE in cards else [characters[it] for it in cards if it in characters]
    )
    if not owners:
        found = replace(found, replies=tuple(replace(it, shown=False) for it in found.replies))
    added = importing.intake.add_quick_replies(found, owners or [EVERYONE])
    importing.outcome.imported.append(added)


def _plain(name: str) -> str:
    """Without letter case and punctuation, unless that leaves nothing."""
    return "".join(filter(str.isalnum, normalize("NFKC", name).casefold())) or name


async def add_backgrounds(importing: Importing, folder: Path, added: Sequence[Imported]) -> None:
    """Give each chat among `added` the picture that it names in the user's `folder`."""
    to, skipped = importing.transfer, importing.outcome.skipped
    for each in (it for it in added if it.kind == "chat" and it.is_new):
        chat = await (await to.library.shelf(each.character)).open(each.id)
        if not (named := background_named(chat.info.extra)):
            continue
        if not (picture := await asyncio.to_thread(find_background, folder, named)):
            missing = _("The background {file} of the chat “{title}”, which is not in the folder")
            skipped.append(missing.format(file=named[-80:], title=each.name))
            continue
        try:
            await to.chats.set_background(chat, await keep_background(to.home, chat, picture))
        except NagoriError as error:
            skipped.append(str(error))
