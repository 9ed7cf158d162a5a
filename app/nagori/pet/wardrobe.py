"""Keeps a view dressed in a character's outfit, or in pictures when that outfit cannot be shown."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from nagori.companion.companion import Companion
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.pet import Look, Outfit, Reaction
from nagori.pet.figure import Figure, FigureView
from nagori.pet.image_figure import ImageFigure
from nagori.pet.packs import Mascot, Pictures, pictures_in
from nagori.pet.reactions import Repertoire


class Wardrobe(QObject):
    dressed = Signal()
    """The view holds another figure, or its cues are mapped differently."""
    troubled = Signal(str)

    def __init__(self, companion: Companion, view: FigureView) -> None:
        super().__init__(view)
        self._companion, self._view = companion, view
        self.character = ""
        self.repertoire = Repertoire((), (), {})
        self._worn: object = None
        self._changing: asyncio.Task[Any] | None = None

    @property
    def outfit(self) -> Outfit:
        return self._companion.outfits.of(self.character)

    def alter(self, **changes: object) -> None:
        self._companion.outfits.keep(self.character, replace(self.outfit, **changes))

    def dress(self, character_id: str) -> None:
        """Call it again whenever the outfit may have changed."""
        self.character = character_id
        outfit = self.outfit
        wanted = (character_id, outfit.look, outfit.pictures, outfit.model)
        if wanted != self._worn:
            self._worn = wanted
            self._change(outfit.look)
        else:
            self._map_cues()

    def undress(self) -> None:
        if self._changing:
            self._changing.cancel()
        self._worn = None
        self._view.hold(None)

    def _change(self, look: Look) -> None:
        if self._changing:
            self._changing.cancel()
        self._changing = self._companion.jobs.spawn(self._put_on(look))

    async def _put_on(self, look: Look) -> None:
        try:
            figure = await self._figure(look)
        except NagoriError as error:
            self._fall_back(look, str(error))
            return
        figure.failed.connect(partial(self._fall_back, look))
        self._view.hold(figure)
        self._map_cues()

    def _fall_back(self, failed: Look, cause: str) -> None:
        self.troubled.emit(_("This look cannot be shown. {cause}").format(cause=cause))
        if failed != "mascot":
            self._change("auto" if failed in ("pictures", "live2d") else "mascot")

    async def _figure(self, look: Look) -> Figure:
        outfit = self.outfit
        if look == "live2d" and outfit.model:
            from nagori.pet.live2d_figure import load_model

            return await load_model(Path(outfit.model))
        if look == "pictures" and outfit.pictures:
            return ImageFigure(await asyncio.to_thread(pictures_in, Path(outfit.pictures)))
        expressions = partial(self._companion.characters.expressions, self.character)
        if look != "mascot" and (files := await asyncio.to_thread(expressions)):
            return ImageFigure(await asyncio.to_thread(Pictures, files))
        return ImageFigure(Mascot())

    def choose_cues(self, cues: dict[str, Reaction]) -> None:
        self._companion.outfits.keep(self.character, self.outfit.with_pet_cues(cues))

    def _map_cues(self) -> None:
        if figure := self._view.figure:
            self.repertoire = Repertoire(figure.expressions, figure.motions, self.outfit.pet_cues)
            self.dressed.emit()

    def act(self, cue: str) -> None:
        if (figure := self._view.figure) and (reaction := self.repertoire.reaction_to(cue)):
            # A cue that only makes a motion leaves the face as it is.
            if reaction.expression or not reaction.motion:
                figure.express(reaction.expression)
            if reaction.motion:
                figure.perform(reaction.motion)
