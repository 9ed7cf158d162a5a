"""A theme's colours, and the changes that a shape makes to them."""

import colorsys
from typing import Any

Element = Any
"""Of the file's XML."""

_FIXED = {"black": "000000", "white": "FFFFFF"}


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def find(element: Element, path: str) -> Element:
    """By local names, such as `spPr/xfrm`. `None` gives `None`."""
    steps = "/".join(it if it == "*" else f"{{*}}{it}" for it in path.split("/"))
    return None if element is None else element.find(steps)


def palette(theme: Element, mapping: Element) -> dict[str, str]:
    scheme = find(theme, "themeElements/clrScheme")
    colours = {name_of(it): colour_in(it, {}) for it in scheme}
    return colours | {role: colours[name] for role, name in mapping.attrib.items()}


def colour_in(holder: Element, colours: dict[str, str]) -> str:
    """As `#aarrggbb`, or empty if it holds none."""
    if holder is None:
        return ""
    colour = next((it for it in holder if name_of(it).endswith("Clr")), None)
    if colour is None:
        return ""
    value = colour.get("lastClr") or colour.get("val", "")
    digits = value if name_of(colour) in ("srgbClr", "sysClr") else _FIXED.get(value, "808080")
    digits = colours.get(value, digits)[-6:]
    hue, light, strength = colorsys.rgb_to_hls(*(it / 255 for it in bytes.fromhex(digits)))
    change = {name_of(it): int(it.get("val", 0)) / 100_000 for it in colour}
    light = light * change.get("lumMod", 1) * change.get("shade", 1) + change.get("lumOff", 0)
    light = 1 - (1 - min(1, max(0, light))) * change.get("tint", 1)
    parts = (change.get("alpha", 1), *colorsys.hls_to_rgb(hue, light, strength))
    return "#" + "".join(f"{round(it * 255):02x}" for it in parts)


def fill_of(properties: Element, colours: dict[str, str]) -> str:
    """A gradient or a pattern is taken as its first colour."""
    solid, gradient = find(properties, "solidFill"), find(properties, "gradFill/gsLst/gs")
    pattern = find(properties, "pattFill/fgClr")
    return colour_in(solid, colours) or colour_in(gradient, colours) or colour_in(pattern, colours)
