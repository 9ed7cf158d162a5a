"""Contrast as WCAG 2 defines it, and the colours that are worked out to keep it."""

from functools import cache

from PySide6.QtGui import QColor

from nagori.widgets.theme import Theme

READABLE = 4.5
_STEPS = 50


def _parts(colour: QColor) -> tuple[int, int, int]:
    return colour.red(), colour.green(), colour.blue()


def luminance(colour: QColor) -> float:
    parts = (it / 255 for it in _parts(colour))
    red, green, blue = (
        it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4 for it in parts
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast(one: QColor, other: QColor) -> float:
    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def mixed(colour: QColor, other: QColor, share: float) -> QColor:
    """With this share of `other`."""
    pairs = zip(_parts(colour), _parts(other), strict=True)
    red, green, blue = (round(own + (theirs - own) * share) for own, theirs in pairs)
    return QColor(red, green, blue)


@cache
def dialogue_colour(tokens: Theme) -> str:
    """The accent, drawn toward the text's colour as far as it takes to be read at length."""
    grounds = [QColor(tokens.surface), QColor(tokens.raised)]
    for step in range(_STEPS // 7, _STEPS):
        colour = mixed(QColor(tokens.accent), QColor(tokens.text), step / _STEPS)
        if all(contrast(colour, ground) >= READABLE + 1 for ground in grounds):
            return colour.name()
    return tokens.text


def veil_over(worst: QColor, tokens: Theme) -> QColor:
    """The thinnest wash under which a picture's `worst` colour leaves all text readable."""
    # Deeper than the surface, so that less of it is needed and more of the picture shows.
    veil = mixed(QColor(tokens.surface), QColor("black" if tokens.dark else "white"), 0.6)
    inks = [*map(QColor, (tokens.text, tokens.muted, tokens.accent, dialogue_colour(tokens)))]
    inks.append(QColor(tokens.danger))
    for step in range(_STEPS // 2, _STEPS + 1):
        # A little over, for the rounding in the blend.
        if all(contrast(ink, mixed(worst, veil, step / _STEPS)) >= READABLE + 0.15 for ink in inks):
            break
    veil.setAlphaF(step / _STEPS)
    return veil
