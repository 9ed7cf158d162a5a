"""Running an errand in whichever process has the home open."""

import asyncio
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from nagori.companion.companion import Companion
from nagori.companion.security.options import OTHER_TOOLS
from nagori.domain.audit import Sent, record
from nagori.domain.chat import MAIN_UNIVERSE, Scope
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import project_key
from nagori.domain.i18n import _
from nagori.domain.people import Character
from nagori.domain.privacy import Outlet
from nagori.memory.options import MEMORY
from nagori.server.mcp import handoffs, memories
from nagori.server.mcp.errands import Errand, ReadHandoff, Recall, Remember, UpdateHandoff

_writing: WeakKeyDictionary[Companion, asyncio.Lock] = WeakKeyDictionary()
"""Two tools that say the same at once must not both find it new."""


async def answer(companion: Companion, errand: Errand) -> str:
    """As JSON. Every errand can be run twice with no harm, in case its answer is lost."""
    if not companion.preferences.get(OTHER_TOOLS):
        raise NagoriError(_("Other AI tools are switched off in Nagori's security centre."))
    if not companion.preferences.get(MEMORY):
        raise NagoriError(_("Memory is switched off in Nagori."))
    scope = await _scope(companion, errand)
    # The tool hands what it reads to a model of its own, which may be anywhere.
    companion.privacy.check({scope.character}, Outlet(errand.client))
    result = msgspec.json.encode(await _run(companion, scope, errand))
    record(Sent(purpose="sharing", host=errand.client, size=len(result)))
    return result.decode()


async def _run(companion: Companion, scope: Scope, errand: Errand) -> object:
    if isinstance(errand, Recall):
        return await memories.recall(companion, scope, errand)
    if isinstance(errand, ReadHandoff):
        return await handoffs.standing(companion, scope)
    async with _writing.setdefault(companion, asyncio.Lock()):
        if isinstance(errand, Remember):
            return await memories.remember(companion, scope, errand)
        assert isinstance(errand, UpdateHandoff)
        return await handoffs.update(companion, scope, errand)


async def _scope(companion: Companion, errand: Errand) -> Scope:
    """Always the owner's: no errand can name an audience."""
    started, asked = errand.started, errand.asked
    character = await character_called(companion, started.character or asked.character)
    if asked.character and companion.characters.find(asked.character) != character:
        raise _out_of_bounds()
    universe = await universe_called(companion, character, started.universe or asked.universe)
    if asked.universe and await companion.universes.find(character.id, asked.universe) != universe:
        raise _out_of_bounds()
    scope = Scope(character.id, universe)
    if isinstance(errand, Remember):
        return scope
    return replace(
        scope, project=await _project(companion, scope, asked.project or started.project)
    )


def _out_of_bounds() -> NagoriError:
    return NagoriError(_("This server was started for one memory, and cannot reach another."))


async def character_called(companion: Companion, name: str) -> Character:
    """With no name, the one that was last open in the window."""
    characters = companion.characters
    if not name:
        opened = companion.desk.layout.character
        last = next((it for it in characters.all if it.id == opened), None)
        is_plain = len(characters.all) == 1
        return last or (characters.all[0] if is_plain else await characters.default())
    if character := characters.find(name):
        return character
    names = ", ".join(it.name for it in characters.all)
    message = _("There is no character called {name}. There are: {names}.")
    raise NagoriError(message.format(name=name, names=names or _("None")))


async def universe_called(companion: Companion, character: Character, name: str) -> str:
    if universe := await companion.universes.find(character.id, name or MAIN_UNIVERSE):
        return universe
    names = ", ".join((await companion.universes.names(character.id)).values())
    message = _("There is no universe called {name}. There are: {names}.")
    raise NagoriError(message.format(name=name, names=names))


async def _project(companion: Companion, scope: Scope, name: str) -> str | None:
    """A whole path, or the name of a project that this memory knows."""
    if not name:
        return None
    if Path(name).is_absolute() or name.startswith("~"):
        return str((await companion.projects.folder(name)).root)
    known = await companion.handoffs.projects(scope)
    alike = [it for it in known if it and project_key(it) == project_key(name)]
    if len(alike) != 1:
        message = _("“{name}” does not name one project. Give the whole path of its folder.")
        raise NagoriError(message.format(name=name))
    return alike[0]
