"""What the model is told of the tools and of its deck."""

from typing import Any, get_args

from nagori.domain.decks import ChartKind, Deck, LayoutName
from nagori.domain.errors import NagoriError
from nagori.domain.model import ToolSpec
from nagori.prompt.pages import inert
from nagori.slides.studio import Studio

Schema = dict[str, Any]


def _text(description: str = "") -> Schema:
    return {"type": "string"} | ({"description": description} if description else {})


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required)}


_NUMBER = {"type": "integer"}
_THEME = _text("paper (warm), night (dark) or harbour (blue). Only if the user has a wish.")
SLIDE_FIELDS: dict[str, Schema] = {
    "number": _NUMBER,
    "layout": _text() | {"enum": list(get_args(LayoutName))},
    "title": _text(),
    "text": _text("A subtitle, or a figure's caption"),
    "bullets": _list(_text("Two leading spaces make a sub-bullet")),
    "columns": _list(_object("bullets", heading=_text(), bullets=_list(_text()))),
    "figure": _text("One big number, such as 42%"),
    "rows": _list(_list(_text())),
    "chart": _object(
        kind=_text() | {"enum": list(get_args(ChartKind))},
        categories=_list(_text()),
        series=_list(_object("values", name=_text(), values=_list({"type": "number"}))),
        unit=_text(),
    ),
    "image": _text("The name of an attached picture, or its path in the project"),
    "alt": _text(),
    "notes": _text("What the speaker says"),
    "source": _text(),
}

OUTLINE = ToolSpec(
    "outline_deck",
    "Start a slide deck: show the user its outline, and wait for their approval. List every page, "
    "the cover too. To add, remove or reorder slides, outline again: a page whose claim is "
    "unchanged keeps its slide.",
    _object(
        "title",
        "pages",
        title=_text(),
        pages=_list(_object("claim", claim=_text(), evidence=_text(), source=_text())),
        theme=_THEME,
        language=_text("Such as en-GB"),
    ),
)
WRITE = ToolSpec(
    "write_slides",
    "Write slides of the approved outline, all at once or a few at a time. Vary the layouts. Each "
    "takes its own fields: title and section `text`; bullets `bullets` (3 to 5, short); columns "
    "two `columns`; figure `figure` and `text`; table `rows`, the header first; chart `chart`; "
    "image `image` and `alt`. A chart or an image may have a few `bullets` beside it. Title and "
    "source default to the outline's. Give each slide `notes`. Plain text only.",
    _object("slides", slides=_list(_object("number", "layout", **SLIDE_FIELDS))),
)
READ = ToolSpec("read_slide", "All that one slide holds.", _object("number", number=_NUMBER))
CHANGE = ToolSpec(
    "change_slide",
    "Change one slide. Fields that you leave out stay as they are, and so do the other slides.",
    _object("number", **SLIDE_FIELDS),
)
RESTYLE = ToolSpec("set_deck_theme", "Give the deck another theme.", _object("theme", theme=_THEME))


def progress(deck: Deck) -> str:
    if missing := [str(number) for number, it in enumerate(deck.slides, 1) if not it]:
        return f"Still to write, with write_slides: {', '.join(missing)}."
    return "The deck is complete. The user sees it under your reply, and can open or save it there."


def contents(studio: Studio, deck: Deck) -> str:
    """The user counts pages, of which a long slide has several. This blocks."""
    try:
        owners = [page.slide for page in studio.pages(deck)]
    except NagoriError:
        owners = []
    lines = [f"This chat's slide deck is “{deck.title}”. Use read_slide before change_slide."]
    for number, (point, slide) in enumerate(zip(deck.outline, deck.slides, strict=False), 1):
        pages = [at for at, owner in enumerate(owners, 1) if owner == number]
        seen = f" (the user's page {', '.join(map(str, pages))})" * (pages not in ([], [number]))
        about = f"{slide.layout}: {slide.title}" if slide else f"not written: {point.claim}"
        lines.append(f"{number}{seen}. {about}")
    return inert("\n".join(lines))
