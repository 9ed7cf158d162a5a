"""The backgrounds, logos and shapes of a master or a layout, as far as the preview draws them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nagori.slides.colours import Element, colour_in, fill_of, find, name_of
from nagori.slides.shapes import EMU, Box, Ornament

_EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"
_CURVE_STEPS = 8


def box_of(frame: Element, corner: str = "off", size: str = "ext") -> Box | None:
    at, extent = find(frame, corner), find(frame, size)
    if at is None or extent is None:
        return None
    values = (at.get("x"), at.get("y"), extent.get("cx"), extent.get("cy"))
    return Box(*(int(it) / EMU for it in values))


def background(owners: list[Any], page: Box, colours: dict[str, str]) -> Ornament:
    """That of the first owner that has one."""
    for owner in owners:
        if (ground := find(owner.element, "cSld/bg/*")) is not None:
            fill = fill_of(ground, colours) or colour_in(ground, colours) or colours["bg1"]
            return Ornament(page, fill=fill, image=_image(ground, owner.part))
    return Ornament(page, fill=colours["bg1"])


def ornaments(group: Element, part: Any, colours: dict[str, str]) -> Iterator[Ornament]:
    for shape in group:
        frame = find(shape, "spPr/xfrm")
        if name_of(shape) == "grpSp":
            yield from _grouped(shape, part, colours)
        elif find(shape, "*/nvPr/ph") is None and (box := box_of(frame)):
            properties, form = find(shape, "spPr"), find(shape, "spPr/prstGeom")
            line = find(properties, "ln")
            yield Ornament(
                box,
                form="path" if form is None else form.get("prst"),
                fill=_paint(properties, find(shape, "style/fillRef"), colours),
                outline=_paint(line, find(shape, "style/lnRef"), colours),
                weight=1 if line is None else int(line.get("w", EMU)) / EMU,
                turn=int(frame.get("rot", 0)) / 60_000,
                flips=(frame.get("flipH") == "1", frame.get("flipV") == "1"),
                image=_image(shape, part),
                polygons=tuple(_polygons(properties)),
            )


def _paint(own: Element, styled: Element, colours: dict[str, str]) -> str:
    if find(own, "noFill") is not None:
        return ""
    is_styled = styled is not None and styled.get("idx") != "0"
    return fill_of(own, colours) or (colour_in(styled, colours) if is_styled else "")


def _image(holder: Element, part: Any) -> bytes:
    """One that is only linked to is never fetched."""
    blip = find(holder, "blipFill/blip")
    return (
        part.related_part(blip.get(_EMBED)).blob if blip is not None and blip.get(_EMBED) else b""
    )


def _grouped(group: Element, part: Any, colours: dict[str, str]) -> Iterator[Ornament]:
    frame = find(group, "grpSpPr/xfrm")
    outer, inner = box_of(frame), box_of(frame, "chOff", "chExt")
    if not (outer and inner and inner.width and inner.height):
        return
    across, down = outer.width / inner.width, outer.height / inner.height
    for each in ornaments(group, part, colours):
        x, y, width, height = each.box
        corner = (outer.x + (x - inner.x) * across, outer.y + (y - inner.y) * down)
        yield replace(each, box=Box(*corner, width * across, height * down))


def _polygons(properties: Element) -> Iterator[tuple[tuple[float, float], ...]]:
    for path in properties.iter("{*}path"):
        width, height = int(path.get("w", 0)), int(path.get("h", 0))
        points: list[complex] = []
        for step in path if width and height else ():
            given = [(it.get("x"), it.get("y")) for it in step]
            if not all(it.lstrip("-").isdigit() for pair in given for it in pair):
                return
            ends = [complex(int(x) / width, int(y) / height) for x, y in given]
            if name_of(step) == "moveTo" and points:
                yield tuple((it.real, it.imag) for it in points)
                points = []
            points += _curve(points[-1], *ends) if len(ends) == 3 and points else ends[-1:]
        yield tuple((it.real, it.imag) for it in points)


def _curve(start: complex, first: complex, second: complex, end: complex) -> list[complex]:
    times = (step / _CURVE_STEPS for step in range(1, _CURVE_STEPS + 1))
    return [
        (1 - t) ** 3 * start + 3 * (1 - t) * t * ((1 - t) * first + t * second) + t**3 * end
        for t in times
    ]
