"""Where a slide's picture may come from: the chat's attachments, or its project."""

import asyncio
from pathlib import Path

from nagori.domain.decks import Picture
from nagori.domain.errors import NagoriError
from nagori.domain.features import Turn
from nagori.slides.studio import Studio
from nagori.store.characters import attachment_path
from nagori.workspace.boundaries.checks import by_files
from nagori.workspace.projects import Projects

LOOK_BACK = 200


async def picture_for(name: str, turn: Turn, studio: Studio, projects: Projects) -> Picture:
    messages = await asyncio.to_thread(turn.latest, LOOK_BACK)
    pictures = [
        it for said in messages for it in said.attachments if it.is_image and not it.is_screen
    ]
    if attached := {it.name.casefold(): it for it in pictures}.get(name.casefold()):
        path = attachment_path(studio.home, studio.character, attached)
    elif turn.scope.project and "read" in turn.duty.kits.values() and "://" not in name:
        path = await _in_project(name, turn, projects)
    else:
        names = ", ".join(dict.fromkeys(it.name for it in pictures)) or "none"
        raise NagoriError(
            f"There is no picture called {name}, and none is downloaded. The attached ones are: "
            f"{names}. Use another layout, or ask the user to attach it."
        )
    return await asyncio.to_thread(studio.add_picture, path, name)


async def _in_project(name: str, turn: Turn, projects: Projects) -> Path:
    folder = await projects.folder(Path(str(turn.scope.project)))
    path = await asyncio.to_thread(folder.locate, name)
    boundaries = await projects.boundaries_in(turn.scope)
    if projects.is_guarded(folder, path) or by_files(boundaries, {folder.name_of(path): "read"}):
        raise NagoriError(f"{name} is guarded, or behind one of the user's boundaries.")
    return path
