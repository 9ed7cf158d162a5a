"""The pet's settings, and a character's look, cues and touches, beside a live preview."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLayout

from nagori.companion.events import OutfitChanged
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.people import Character
from nagori.pet import options
from nagori.pet.acting import Acting
from nagori.pet.figure import FigureView
from nagori.pet.live2d_figure import require_runtime
from nagori.pet.wardrobe import Wardrobe
from nagori.ui.dialogs.settings import settings_card
from nagori.ui.navigator import Navigator
from nagori.ui.pet.mapping import CueCard, touch_card
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of, ask_files, ask_folder, field
from nagori.widgets.inputs import Combo
from nagori.widgets.labels import ShortLabel, label, tip
from nagori.widgets.layouts import STRETCH, Slot, column, frame, row, scrolling
from nagori.widgets.theme import px

PREVIEW = QSize(236, 280)

_LOOKS = {
    "auto": N_("The card's pictures, if it has any"),
    "mascot": N_("The firefly"),
    "pictures": N_("A folder of pictures"),
    "live2d": N_("A Live2D model"),
}
_SETTINGS = (
    *(options.SHOWN, options.SIZE, options.CARD),
    *(options.CLICK_THROUGH, options.STEP_ASIDE, options.FRAME_RATE),
)


class PetDialog(Dialog):
    def __init__(self, navigator: Navigator, character: Character) -> None:
        super().__init__(navigator.window, _("{name} as a pet").format(name=character.name), 780)
        self._navigator, self._character = navigator, character.id
        self.preview = FigureView()
        self.wardrobe = wardrobe = Wardrobe(navigator.companion, self.preview)
        self._acting = Acting(self.preview, wardrobe)
        self._mapped: object = None
        self._mapping = Slot()
        cards = (settings_card(navigator, _("On the desktop"), _SETTINGS), self._mapping, STRETCH)
        page = scrolling(column(*cards, gap=20, margins=(0, 0, 4, 0)))
        body = row(self._look_column(), page, gap=20, grow=page)
        self.lay_out(body, STRETCH, self.close_button())
        self.fit(860, 680)
        wardrobe.dressed.connect(self._take_figure)
        wardrobe.troubled.connect(self.show_fault)
        navigator.listen(self, OutfitChanged, lambda _event: self._dress())
        self._dress()

    def _look_column(self) -> QLayout:
        stage = frame(column(margins=8), "surface")
        stage.setFixedSize(PREVIEW + QSize(24, 24))
        if layout := stage.layout():
            layout.addWidget(self.preview)
            layout.setAlignment(self.preview, Qt.AlignmentFlag.AlignCenter)
        self._look = Combo(_("Appearance"))
        self._look.offer({look: _(title) for look, title in _LOOKS.items()}, "auto")
        self._look.chosen.connect(lambda look: self._navigator.run(self._choose(look), self))
        self._path, self._hint = ShortLabel(kind="muted"), label(kind="caption", wrap=True)
        self._change = Button(_("Choose…"), lambda: self._navigator.run(self._choose(), self))
        source = row(self._path, self._change, grow=self._path)
        side = frame(
            column(stage, 4, field(_("Appearance"), self._look), source, self._hint, STRETCH)
        )
        side.setFixedWidth(px(stage.width()))
        return column(side)

    def _dress(self) -> None:
        self.wardrobe.dress(self._character)
        outfit = self.wardrobe.outfit
        path, hint = {
            "pictures": (
                outfit.pictures,
                _(
                    "Name each picture after its expression, such as smile.png. "
                    "smile_blink.png and smile_talk.png are optional."
                ),
            ),
            "live2d": (outfit.model, _("Live2D's Cubism Core has a licence of its own.")),
        }.get(outfit.look, ("", ""))
        self._look.pick(outfit.look)
        self._path.setText(Path(path).name)
        self._path.setToolTip(tip(path))
        self._change.setVisible(bool(path))
        self._hint.setText(hint)

    async def _choose(self, look: str = "") -> None:
        """Without a look, another folder or model for the present one."""
        outfit = self.wardrobe.outfit
        changes, must_ask = {"look": look or outfit.look}, not look
        if changes["look"] == "pictures" and (must_ask or not outfit.pictures):
            changes["pictures"] = str(
                await ask_folder(self, _("Choose a folder of pictures")) or ""
            )
        elif changes["look"] == "live2d" and (must_ask or not outfit.model):
            changes["model"] = await self._ask_model()
        if all(changes.values()):
            self.show_fault("")
            self.wardrobe.alter(**changes)
        self._dress()

    async def _ask_model(self) -> str:
        try:
            require_runtime()
        except NagoriError as error:
            self.show_fault(str(error))
            return ""
        kinds = _("Live2D models") + " (*.model3.json *model.json)"
        paths = await ask_files(self, _("Choose a Live2D model"), kinds, many=False)
        return str(paths[0]) if paths else ""

    def _take_figure(self) -> None:
        self.preview.fit(PREVIEW)
        if (figure := self.preview.figure) and figure is not self._mapped:
            self._mapped = figure
            figure.frame_rate = self._navigator.companion.preferences.get(options.FRAME_RATE)
            cues = CueCard(self.wardrobe, figure, self._try_cue)
            self._mapping.hold(frame(column(cues, touch_card(self.wardrobe, figure), gap=20)))

    def _try_cue(self, cue: str) -> None:
        self._acting.begin()
        self._acting.follow(f"<|ACT:{cue}|>")


async def edit_pet(navigator: Navigator) -> None:
    companion, chat = navigator.companion, navigator.chat
    if chat is not None:
        dialog = PetDialog(navigator, companion.characters[companion.scenes.in_front(chat)])
        try:
            await answer_of(dialog)
        finally:
            dialog.wardrobe.undress()
