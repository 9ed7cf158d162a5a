"""The cards in which the user maps cues to expressions and motions, and touches to messages."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QLayout, QWidget

from nagori.domain.i18n import _
from nagori.domain.pet import Reaction
from nagori.domain.surrogates import well_formed
from nagori.pet.figure import BODY, HEAD, Figure
from nagori.pet.reactions import cue_name
from nagori.pet.wardrobe import Wardrobe
from nagori.widgets.buttons import Button, IconButton
from nagori.widgets.inputs import Combo, line_edit
from nagori.widgets.labels import ShortLabel, label
from nagori.widgets.layouts import STRETCH, Slot, column, row, ruled
from nagori.widgets.theme import px

MOST_ROWS = 60
_NAME_WIDTH = 96
_MARGINS = (14, 6)


def _name(text: str) -> QWidget:
    name = ShortLabel(text)
    name.setFixedWidth(px(_NAME_WIDTH))
    return name


class CueCard(Slot):
    def __init__(self, wardrobe: Wardrobe, figure: Figure, show: Callable[[str], None]) -> None:
        super().__init__()
        self._wardrobe, self._figure, self._show = wardrobe, figure, show
        self._fill()

    def _fill(self) -> None:
        reactions, chosen = self._wardrobe.repertoire.reactions, self._wardrobe.outfit.pet_cues
        cues = [it for at, it in enumerate(reactions) if at < MOST_ROWS or it in chosen]
        self._new = line_edit(_("New cue"), placeholder=_("Another cue, such as wink"))
        last = row(self._new, Button(_("Add"), self._add), margins=_MARGINS, grow=self._new)
        reset = Button(_("Match by name again"), self._reset, "link")
        heading = row(label(_("Cues: an expression and a motion each"), "heading"), STRETCH, reset)
        card = QWidget()
        card.setLayout(column(heading, ruled([*map(self._line, cues), last], "surface"), gap=6))
        self.hold(card)

    def _line(self, cue: str) -> QLayout:
        figure = self._figure
        face = self._choice(cue, "expression", _("Expression for {cue}"), figure.expressions)
        motion = self._choice(cue, "motion", _("Motion for {cue}"), figure.motions)
        play = IconButton("continue", _("Preview {cue}").format(cue=cue), partial(self._show, cue))
        line = row(_name(cue), face, motion, play, margins=_MARGINS, grow=face)
        line.setStretchFactor(motion, 1)
        return line

    def _choice(self, cue: str, part: str, title: str, names: Sequence[str]) -> Combo:
        combo, reaction = Combo(title.format(cue=cue)), self._wardrobe.repertoire.reactions[cue]
        combo.offer({"": "—"} | {name: name for name in names}, getattr(reaction, part))
        combo.chosen.connect(partial(self._map, cue, part))
        return combo

    def _map(self, cue: str, part: str, name: str) -> None:
        reaction = replace(self._wardrobe.repertoire.reactions[cue], **{part: name})
        self._wardrobe.choose_cues(self._wardrobe.outfit.pet_cues | {cue: reaction})
        self._show(cue)

    def _add(self) -> None:
        wardrobe = self._wardrobe
        if cue := cue_name(self._new.text()):
            reaction = wardrobe.repertoire.reaction_to(cue) or Reaction()
            wardrobe.choose_cues(wardrobe.outfit.pet_cues | {cue: reaction})
            self._fill()

    def _reset(self) -> None:
        self._wardrobe.choose_cues({})
        self._fill()


def touch_card(wardrobe: Wardrobe, figure: Figure) -> QLayout:
    def store(area: str, text: str) -> None:
        touches = wardrobe.outfit.touches | {area: well_formed(text)}
        wardrobe.alter(touches={area: text for area, text in touches.items() if text})

    def line(area: str) -> QLayout:
        name = _(area) if area in (HEAD, BODY) else area
        box = line_edit(name, wardrobe.outfit.touches.get(area, ""), _("Sends nothing"))
        box.textChanged.connect(partial(store, area))
        return row(_name(name), box, margins=_MARGINS, grow=box)

    heading = label(_("Touches: the message that a click sends"), "heading")
    return column(heading, ruled(map(line, figure.areas[:MOST_ROWS]), "surface"), gap=6)
