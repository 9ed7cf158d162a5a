"""A bot's settings. Each holds as soon as it is made."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QLayout, QWidget

from nagori.bots.bot import Bot
from nagori.bots.log import BotChanged
from nagori.domain.bots import DEEPEST, MOST_REPLIES, BotSetup
from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.i18n import N_, _
from nagori.ui.bots.channels import Attempt, Channels
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Switch
from nagori.widgets.dialogs import field
from nagori.widgets.forms import evenly
from nagori.widgets.inputs import Combo, NumberBox, line_edit, secret_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, column, frame, row

_STEPS = {
    "discord": (
        N_("At discord.com/developers/applications, make a new application."),
        N_("On its Bot page, switch on Message Content Intent, and press Reset Token."),
    ),
    "telegram": (
        N_("In Telegram, send /newbot to @BotFather, and answer its questions."),
        N_("For groups, also send it /setprivacy, and choose Disable."),
    ),
}
_LAST_STEP = N_("Paste the token below, press Start, and open the invite link.")


class SetupForm(QWidget):
    def __init__(self, navigator: Navigator, bot: Bot, attempt: Attempt) -> None:
        super().__init__()
        self._navigator, self._bot, self._attempt = navigator, bot, attempt
        self._shown: BotSetup | None = None
        self._token = secret_edit(_("Bot token"))
        self._lines = {
            "owner": line_edit(_("Your id")),
            "proxy": line_edit(_("Proxy"), placeholder=_("The system's")),
        }
        self._numbers = {
            "depth": NumberBox(_("History depth"), (1, DEEPEST)),
            "hourly": NumberBox(_("Replies an hour to each person"), (1, MOST_REPLIES)),
            "daily": NumberBox(_("Replies a day to all others"), (1, MOST_REPLIES)),
        }
        self._character, self._universe = Combo(_("Character")), Combo(_("Your universe"))
        self._strangers = Switch(_("Direct messages from others"))
        steps = enumerate((*_STEPS[bot.platform], _LAST_STEP), 1)
        lines = (label(f"{number}. {_(step)}", "muted", wrap=True) for number, step in steps)
        self._steps = frame(column(*lines, gap=2))
        self.setLayout(self._laid_out())
        self._wire()
        navigator.redraw_on(self, self._redraw, BotChanged)
        navigator.run(self._look_for_token(), self)

    async def _look_for_token(self) -> None:
        """A keyring may take its time, or ask to be unlocked."""
        await self._bot.token()
        self._redraw()

    def _laid_out(self) -> QLayout:
        def titled(control: QWidget, hint: str = "") -> QLayout:
            return column(field(control.accessibleName(), control, hint), STRETCH, gap=0)

        about = _("Each person has a memory of their own, and never gets yours or your tools.")
        name = label(self._strangers.accessibleName(), wrap=True)
        strangers = column(name, label(about, "caption", wrap=True), gap=0)
        numbers = self._numbers
        return column(
            self._steps,
            evenly(
                titled(self._token, _("Kept with your keys, and in no log or backup.")),
                titled(self._lines["owner"], _("A number. Only this account gets your memory.")),
            ),
            evenly(titled(self._character), titled(self._universe)),
            Channels(self._navigator, self._bot, self._attempt),
            row(strangers, self._strangers, grow=strangers),
            evenly(titled(numbers["hourly"]), titled(numbers["daily"])),
            evenly(
                titled(numbers["depth"], _("How many of a chat's last messages the model reads.")),
                titled(self._lines["proxy"]),
            ),
            gap=14,
        )

    def _wire(self) -> None:
        typed = [it.editingFinished for it in (self._token, *self._lines.values())]
        for finished in (*typed, *(it.editingFinished for it in self._numbers.values())):
            finished.connect(lambda: self._attempt(self.save()))
        self._character.chosen.connect(lambda id: self._set(character=id, universe=MAIN_UNIVERSE))
        self._universe.chosen.connect(lambda id: self._set(universe=id))
        self._strangers.clicked.connect(lambda on: self._set(strangers=on))

    def _set(self, **changes: object) -> None:
        self._attempt(self._bot.change(partial(replace, **changes)))

    def save(self) -> Coroutine[Any, Any, None]:
        """Reads what was typed at once, so the form need not outlive the call."""
        bot, token = self._bot, self._token.text()
        self._token.clear()
        for box in self._numbers.values():
            box.interpretText()
        typed: dict[str, object] = {name: box.text().strip() for name, box in self._lines.items()}
        typed |= {name: round(box.value()) for name, box in self._numbers.items()}
        changes = {name: it for name, it in typed.items() if it != getattr(self._shown, name)}

        async def save() -> None:
            if token.strip():
                await bot.keep_token(token)
            await bot.change(partial(replace, **changes))

        return save()

    def _redraw(self) -> None:
        """Only what has changed elsewhere is replaced, since the rest may be half typed."""
        before, setup = self._shown, self._bot.setup
        self._shown = setup
        for name, line in self._lines.items():
            if getattr(before, name, None) != getattr(setup, name):
                line.setText(getattr(setup, name))
        for name, box in self._numbers.items():
            if getattr(before, name, None) != getattr(setup, name):
                box.setValue(getattr(setup, name))
        self._strangers.setChecked(setup.strangers)
        self._steps.setVisible(not self._bot.has_token or self._bot.state == "failed")
        self._token.setPlaceholderText(_("Saved") * self._bot.has_token)
        if before != setup:
            self._navigator.run(self._offer(setup), self)

    async def _offer(self, setup: BotSetup) -> None:
        companion = self._navigator.companion
        names = {it.id: it.name for it in companion.characters.all}
        self._character.offer(names, setup.character)
        if not setup.character and (character := self._navigator.character):
            self._set(character=character.id, universe=self._navigator.universe)
        elif setup.character in names:
            self._universe.offer(await companion.universes.names(setup.character), setup.universe)
