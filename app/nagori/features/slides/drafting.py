"""The deck that one reply works on, and the tools that change it."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from nagori.domain.decks import Deck, Picture, Point, Slide
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool
from nagori.domain.i18n import _, ngettext
from nagori.domain.tools import Ask, DeclinedError
from nagori.features.slides import wording
from nagori.features.slides.sourcing import picture_for
from nagori.prompt.pages import inert
from nagori.slides import loose
from nagori.slides.languages import language_of
from nagori.slides.pages import slide_pages
from nagori.slides.reading import as_written, items_in, outline_from, picture_named, slide_from
from nagori.slides.studio import Studio
from nagori.workspace.projects import Projects

Fields = dict[str, Any]

_IN_EVERY_LAYOUT = ("title", "notes", "source")


@dataclass
class Draft:
    studio: Studio
    projects: Projects
    deck: Deck | None
    usual_theme: str
    _show_last: Callable[..., None] | None = None
    _copied: list[tuple[Call, str]] = field(default_factory=list)

    def tools(self) -> Sequence[Tool]:
        return (
            Tool(wording.OUTLINE, self._outline, "pages"),
            Tool(wording.WRITE, self._write, "slides"),
            Tool(wording.READ, self._read, "number"),
            Tool(wording.CHANGE, self._change),
            Tool(wording.RESTYLE, self._restyle, "theme"),
        )

    async def _outline(self, call: Call) -> str:
        given, old = loose.fields(call.arguments), self.deck
        points = outline_from(loose.pick(given, "pages slides outline"))
        title = loose.line(given.get("title"), 200) or points[0].claim[:200]
        slides = _carried_over(old, points) if old else (None,) * len(points)
        theme = old.theme if old and any(slides) else self.usual_theme
        if wish := loose.line(given.get("theme")):
            theme = await asyncio.to_thread(self.studio.theme_called, wish)
        call.show(title=_("Outline of “{title}”").format(title=title))
        asked = _("Make “{title}” from this outline?").format(title=title)
        try:
            await call.ask(Ask(kind="outline", title=asked, outline=points))
        except DeclinedError as error:
            advice = "Outline it again, changed as they say:" if error.words else "Ask them why."
            raise DeclinedError(f"The user declined the outline. {advice}", error.words) from None
        language = loose.line(given.get("language"), 40)
        deck = Deck(title=title, outline=points, slides=slides, theme=theme, language=language)
        self._keep(call, deck)
        return f"The user approved the outline. {wording.progress(deck)}"

    async def _write(self, call: Call) -> str:
        """The slides that are sound are kept, so that only the others need sending again."""
        deck, given = self._approved(), loose.fields(call.arguments)
        if not (items := items_in(loose.pick(given, "slides pages") or given or None)):
            raise NagoriError("Give `slides`: a list of {number, layout, …}.")
        last = 0 if len(items) == len(deck.slides) else (*deck.slides, None).index(None)
        faults, remarks = [], []
        for item in items:
            slide, last = loose.fields(loose.parsed(item), "bullets"), last + 1
            try:
                last = self._number(loose.pick(slide, "number page slide") or last)
                remarks.append(await self._set(call, last, slide))
            except NagoriError as error:
                faults.append(f"Slide {last} was not written: {error}")
        count = len(remarks)
        title = ngettext("Wrote {count} slide", "Wrote {count} slides", count)
        call.show(title=title.format(count=count))
        if faults:
            raise NagoriError(
                inert("\n".join((*faults, "Send these again. Any others were kept.")))
            )
        return " ".join(filter(None, (*remarks, wording.progress(self._approved()))))

    async def _read(self, call: Call) -> str:
        number, slide = self._written(call)
        call.show(title=_("Read slide {number}").format(number=number))
        return inert(json.dumps(as_written(slide), ensure_ascii=False))

    async def _change(self, call: Call) -> str:
        number, slide = self._written(call)
        changes = {key: it for key, it in loose.fields(call.arguments).items() if it is not None}
        if unknown := changes.keys() - wording.SLIDE_FIELDS.keys():
            known = ", ".join(wording.SLIDE_FIELDS)
            raise NagoriError(f"A slide has no field {min(unknown)}. Its fields are: {known}.")
        call.show(title=_("Changed slide {number}").format(number=number))
        remark = await self._set(call, number, _merged(as_written(slide), changes))
        if self._approved().slides[number - 1] == slide:
            raise NagoriError(f"That changes nothing on this {slide.layout} slide.")
        return f"Slide {number} was changed, and no other. {remark}".strip()

    async def _restyle(self, call: Call) -> str:
        wish = loose.line(call.arguments.get("theme"))
        deck = replace(
            self._approved(), theme=await asyncio.to_thread(self.studio.theme_called, wish)
        )
        pages = await asyncio.to_thread(self.studio.pages, deck)
        if faults := [f"Slide {it.slide}: {it.fault}" for it in pages if it.fault]:
            raise NagoriError(inert("\n".join(("The theme was not changed.", *faults))))
        call.show(title=_("Changed the deck's theme"))
        self._keep(call, deck)
        return "The theme was changed."

    async def _set(self, call: Call, number: int, given: Fields) -> str:
        """Keep a slide if it fits, and say if it needs more than a page."""
        old, name = self._approved(), picture_named(given)
        # Any picture fits, so the real one is copied into the home only for a slide that is kept.
        slide = slide_from(
            given, old.outline[number - 1], Picture(name, "", 1, 1) if name else None
        )
        deck = _with_slide(old, number, slide)
        pages = await asyncio.to_thread(
            lambda: slide_pages(number, slide, self.studio.design(deck), language_of(deck))
        )
        if slide.picture:
            held = (it.picture for _number, it in old.written if it.picture)
            picture = next((it for it in held if it.name == name), None)
            picture = picture or await self._copy(call, name)
            deck = _with_slide(old, number, replace(slide, picture=picture))
        self._keep(call, deck)
        return f"Slide {number} is long, and runs over {len(pages)} pages." * (len(pages) > 1)

    async def _copy(self, call: Call, name: str) -> Picture:
        picture = await picture_for(name, call.turn, self.studio, self.projects)
        self._copied.append((call, picture.file))
        call.show(assets=tuple(file for by, file in self._copied if by is call))
        return picture

    def _keep(self, call: Call, deck: Deck) -> None:
        """A reply stores its deck once, with the last use that changed it."""
        if deck == self.deck:
            return
        call.show(deck=deck)
        if self._show_last and self._show_last is not call.show:
            self._show_last(deck=None)
        self.deck, self._show_last = deck, call.show

    def _approved(self) -> Deck:
        if self.deck is None:
            raise NagoriError("There is no deck yet. Call outline_deck, for the user to approve.")
        return self.deck

    def _number(self, value: object) -> int:
        deck = self._approved()
        number, count = loose.number(value), min(len(deck.slides), len(deck.outline))
        if number is None or number not in range(1, count + 1):
            raise NagoriError(f"`number` goes from 1 to {count}. To add a page, call outline_deck.")
        return int(number)

    def _written(self, call: Call) -> tuple[int, Slide]:
        number = self._number(call.arguments.get("number"))
        if not (slide := self._approved().slides[number - 1]):
            raise NagoriError(f"Slide {number} is not written yet. Use write_slides.")
        return number, slide


def _with_slide(deck: Deck, number: int, slide: Slide) -> Deck:
    return replace(deck, slides=(*deck.slides[: number - 1], slide, *deck.slides[number:]))


def _carried_over(old: Deck, points: Sequence[Point]) -> tuple[Slide | None, ...]:
    """A page is known by its claim, or by the title that its slide has by now."""
    left = [(point, slide) for point, slide in zip(old.outline, old.slides, strict=False) if slide]

    def take(claim: str) -> Slide | None:
        found = (at for at, (point, it) in enumerate(left) if claim in (point.claim, it.title))
        return None if (at := next(found, None)) is None else left.pop(at)[1]

    return tuple(take(it.claim) for it in points)


def _merged(old: Fields, changes: Fields) -> Fields:
    if changes.get("layout", old["layout"]) != old["layout"]:
        has_bullets = changes["layout"] in ("bullets", "chart", "image")
        old = {
            key: it
            for key, it in old.items()
            if key in _IN_EVERY_LAYOUT + ("bullets",) * has_bullets
        }
    if "chart" in old and isinstance(chart := loose.parsed(changes.get("chart")), dict):
        changes = changes | {"chart": old["chart"] | loose.fields(chart)}
    return old | changes
