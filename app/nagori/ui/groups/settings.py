"""The settings of group context, for the bots' panel."""

from PySide6.QtWidgets import QWidget

from nagori.companion.events import SettingChanged
from nagori.domain.i18n import _
from nagori.memory.groups import options
from nagori.ui.dialogs.settings import settings_card
from nagori.ui.navigator import Navigator
from nagori.widgets.layouts import STRETCH, column, frame, scrolling

_LEARNING = (options.MEMBERS, options.TOPICS, options.RELATIONS, options.DIRECT)
_AMOUNTS = (
    options.MINUTES,
    options.GATHERED,
    options.GATHERED_DIRECT,
    options.MOST_FACTS,
    options.TOKENS,
)
_DIGEST = (options.DIGEST, options.DIGEST_TIME, options.DIGEST_MESSAGES)


class GroupSettings(QWidget):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._preferences = navigator.companion.preferences
        cards = {
            _("What is learnt"): _LEARNING,
            _("Daily digest"): _DIGEST,
            _("How often and how much"): _AMOUNTS,
        }
        self._details = frame(
            column(*(settings_card(navigator, *card) for card in cards.items()), gap=20)
        )
        switch = settings_card(navigator, _("Every bot"), [options.GROUP_CONTEXT])
        body = column(switch, self._details, STRETCH, gap=20, margins=(0, 0, 4, 0))
        self.setLayout(column(scrolling(body)))
        navigator.listen(self, SettingChanged, lambda _event: self._follow())
        self._follow()

    def _follow(self) -> None:
        self._details.setEnabled(self._preferences.get(options.GROUP_CONTEXT))
