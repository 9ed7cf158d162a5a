import pytest
from PySide6.QtGui import QColor

from nagori.widgets.theme import themes


def luminance(colour):
    channels = QColor(colour).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(first, second):
    low, high = sorted((luminance(first), luminance(second)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("tokens", themes().values(), ids=themes())
def test_text_meets_the_wcag_contrast_on_every_ground(tokens):
    for ink in (tokens.text, tokens.muted, tokens.danger, tokens.good):
        for ground in (tokens.chrome, tokens.surface, tokens.raised):
            assert contrast(ink, ground) >= 4.5
    assert contrast(tokens.accent, tokens.surface) >= 4.5
    assert contrast(tokens.on_accent, tokens.accent) >= 4.5
