"""The options of an entry that most books leave alone."""

from collections.abc import Mapping

from PySide6.QtWidgets import QBoxLayout, QWidget

from nagori.domain.i18n import N_, _
from nagori.ui.books.draft import Fields
from nagori.ui.books.keys import keys_field
from nagori.widgets.dialogs import field
from nagori.widgets.forms import Form, evenly
from nagori.widgets.inputs import NumberBox
from nagori.widgets.labels import label
from nagori.widgets.layouts import Item, column, frame

_FIELDS = {
    "matchCharacterDescription": N_("The character's description"),
    "matchCharacterPersonality": N_("The character's personality"),
    "matchCharacterDepthPrompt": N_("The character's note"),
    "matchScenario": N_("Scenario"),
    "matchCreatorNotes": N_("Creator's notes"),
    "matchPersonaDescription": N_("Your persona"),
}
_TRIGGERS = {
    "normal": N_("A new reply"),
    "swipe": N_("A swipe"),
    "regenerate": N_("A regenerated reply"),
    "continue": N_("A continued reply"),
    "impersonate": N_("Writing as you"),
    "quiet": N_("Background work"),
}


def more_options(form: Form) -> QWidget:
    fields = [form.switch(key, _(title)) for key, title in _FIELDS.items()]
    triggers = [form.member("triggers", name, _(title)) for name, title in _TRIGGERS.items()]
    cards = (
        _card(_("Matching"), *_matching(form)),
        _card(_("Chance and timing"), *_timing(form)),
        _card(_("Recursion and budget"), *_recursion(form)),
        _card(_("Group"), *_group(form)),
        _card(_("Also look for keys in"), *fields),
        _card(_("Only for some requests"), _note(_("With none on, it fires for all.")), *triggers),
        _card(_("Only for some characters"), *_characters(form)),
    )
    return frame(column(*cards, gap=12))


def amount(form: Form, key: str, title: str, bounds: tuple[int, int]) -> QBoxLayout:
    """A number that may be a fraction, and is then shown as one."""
    held = form.values[key]
    box = NumberBox(title, (min(bounds[0], held), max(bounds[1], held)))
    box.setDecimals(2 if held % 1 else 0)
    box.setValue(held)
    box.valueChanged.connect(lambda number: form.store(key, number if number % 1 else int(number)))
    return field(title, box)


def _card(title: str, *items: Item) -> QWidget:
    return frame(column(label(title, "strong"), *items, margins=12), "card")


def _note(text: str) -> QWidget:
    return label(text, "caption", wrap=True)


def _threefold() -> Mapping[bool | None, str]:
    return {None: _("As in settings"), True: _("Yes"), False: _("No")}


def _matching(form: Form) -> list[Item]:
    return [
        evenly(
            form.number("scanDepth", _("Messages to scan"), -1, unset=_("As in settings")),
            form.choice("caseSensitive", _("Match case"), _threefold(), None),
            form.choice("matchWholeWords", _("Whole words"), _threefold(), None),
        )
    ]


def _timing(form: Form) -> list[Item]:
    def store_chance() -> None:
        form.values["useProbability"] = True
        form.store("probability", chance.values["probability"])

    shown = form.values["probability"] if form.values["useProbability"] else 100
    chance = Form({"probability": shown}, store_chance)
    return [
        evenly(
            amount(chance, "probability", _("Chance in %"), (0, 100)),
            form.number("sticky", _("Sticky"), 0),
            form.number("cooldown", _("Cooldown"), 0),
            form.number("delay", _("Delay"), 0),
        ),
        _note(
            _("In messages: how long it stays on, then rests, and how long a chat it waits for.")
        ),
    ]


def _recursion(form: Form) -> list[Item]:
    title = _("Only other entries set it off, from this level")
    return [
        form.switch("excludeRecursion", _("Other entries cannot set it off")),
        form.switch("preventRecursion", _("It cannot set off other entries")),
        form.switch("ignoreBudget", _("It ignores the token budget")),
        form.number("delayUntilRecursion", title, 0),
    ]


def _group(form: Form) -> list[Item]:
    return [
        _note(_("Of the entries that share a group, only one fires.")),
        evenly(
            form.line("group", _("Group name")),
            amount(form, "groupWeight", _("Weight"), (0, 999_999)),
            form.choice("useGroupScoring", _("Most keys win"), _threefold(), None),
        ),
        form.switch("groupOverride", _("It wins by its order, without a draw")),
    ]


def _characters(form: Form) -> list[Item]:
    blank = {"isExclude": False, "names": [], "tags": []}
    held: Fields = blank | (form.values.get("characterFilter") or {})
    chosen = Form(held, lambda: form.store("characterFilter", dict(held)))
    return [
        keys_field(_("Names"), held["names"], lambda names: chosen.store("names", names)),
        keys_field(_("Tags"), held["tags"], lambda tags: chosen.store("tags", tags)),
        chosen.switch("isExclude", _("For everyone but these")),
    ]
