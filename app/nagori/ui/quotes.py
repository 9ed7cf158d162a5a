"""Recalled messages as the user sees them: the words, who and when, why, and the way there."""

import re
from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from nagori.domain.chat import Recalled
from nagori.domain.i18n import _
from nagori.memory.reasons import reasons
from nagori.ui.dates import day_of
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.labels import label
from nagori.widgets.layouts import column, row, ruled
from nagori.widgets.prose import Prose, plain_html

_EMPHASIS = re.compile(r"(\*{1,2})(\S[^*]*?)\1")


def quotes_card(navigator: Navigator, character: str, lines: Sequence[Recalled]) -> QWidget:
    return ruled(_quote(navigator, character, line) for line in lines)


def _quote(navigator: Navigator, character: str, line: Recalled) -> QLayout:
    is_mine = line.speaker == navigator.companion.personas.current.name
    said = _("{speaker}, {day}").format(
        speaker=_("You") if is_mine else line.speaker, day=day_of(line.at)
    )
    caption = label(" · ".join(filter(None, (said, reasons(line)))), "caption", wrap=True)
    link = Button(
        _("Open"),
        lambda: navigator.run(navigator.open_chat(character, line.chat, line.message)),
        "link",
    )
    link.setAccessibleDescription(line.text)
    words = Prose(plain_html(_EMPHASIS.sub(r"\2", line.text), line.matched))
    return column(words, row(caption, link, grow=caption), gap=2, margins=(12, 5, 10, 8))
