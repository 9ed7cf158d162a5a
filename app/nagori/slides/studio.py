"""The themes, templates and pictures of one home, and decks made with them. All of it blocks."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nagori.domain.chat import Attachment
from nagori.domain.decks import Deck, Picture
from nagori.domain.errors import NagoriError
from nagori.slides.design import Design, design_of
from nagori.slides.languages import language_of
from nagori.slides.masters import template_for
from nagori.slides.pages import pages_of
from nagori.slides.pictures import prepared
from nagori.slides.shapes import Page
from nagori.slides.templates import read_template
from nagori.slides.themes import themes
from nagori.slides.writing import pptx_of
from nagori.store.characters import read_attachment, write_attachment
from nagori.store.files import replace_file, stamp_of
from nagori.store.home import Home

TEMPLATES = "slide-templates"


@lru_cache(maxsize=8)
def _built_in(theme: str, language: str) -> Design:
    return design_of(template_for(themes()[theme], language))


@lru_cache(maxsize=2)
def _own(path: Path, _stamp: str) -> Design:
    return read_template(path)


@dataclass(frozen=True)
class Studio:
    home: Home
    character: str

    def templates(self) -> dict[str, Path]:
        return {it.name: it for it in sorted((self.home.root / TEMPLATES).glob("*.pptx"))}

    def add_template(self, path: Path) -> str:
        """Keep a copy without its slides, and return its name. Another of that name stays."""
        design, taken = read_template(path), {it.casefold() for it in self.templates()}
        names = (f"{path.stem}{f' {n}' * (n > 1)}.pptx" for n in range(1, len(taken) + 2))
        name = next(it for it in names if it.casefold() not in taken)
        replace_file(self.home.root / TEMPLATES / name, design.data)
        return name

    def remove_template(self, name: str) -> None:
        if path := self.templates().get(name):
            self.home.throw_away(path)

    def theme_of(self, deck: Deck) -> str:
        """The first built-in one stands in for a template that has gone."""
        is_there = deck.theme in themes() or deck.theme in self.templates()
        return deck.theme if is_there else next(iter(themes()))

    def theme_called(self, wish: str) -> str:
        names = [*themes(), *self.templates()]
        wanted = wish.casefold().replace("harbor", "harbour").removesuffix(".pptx")
        if found := [it for it in names if it.casefold().removesuffix(".pptx") == wanted]:
            return found[0]
        raise NagoriError(f"The themes are: {', '.join(names)}.")

    def pages(self, deck: Deck) -> list[Page]:
        return pages_of(deck, self.design(deck))

    def design(self, deck: Deck) -> Design:
        if (theme := self.theme_of(deck)) in themes():
            return _built_in(theme, language_of(deck))
        path = self.templates()[theme]
        return _own(path, stamp_of(path))

    def add_picture(self, path: Path, name: str) -> Picture:
        media_type, data, size = prepared(path, name)
        kept = write_attachment(self.home, self.character, name, media_type, data)
        return Picture(name, kept.file, *size)

    def picture(self, picture: Picture) -> bytes:
        return read_attachment(
            self.home, self.character, Attachment(picture.name, "", picture.file)
        )

    def pptx(self, deck: Deck) -> bytes:
        design = self.design(deck)
        return pptx_of(deck, design, pages_of(deck, design), self.picture)
