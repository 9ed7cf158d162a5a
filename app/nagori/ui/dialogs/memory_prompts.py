"""The forms of one memory preset and one INJ entry. Fields that they do not show are kept."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from nagori.companion.companion import Companion
from nagori.domain.i18n import _
from nagori.domain.memory_presets import Injection, ModelChoice
from nagori.formats.loose import as_list, as_object
from nagori.ui.dialogs.editor import ROLES, role_names
from nagori.ui.model_picker import name_of
from nagori.widgets.buttons import Button, IconButton, Switch
from nagori.widgets.dialogs import field
from nagori.widgets.forms import Form, evenly
from nagori.widgets.inputs import Combo, NumberBox, TextBox, line_edit
from nagori.widgets.labels import ShortLabel, label
from nagori.widgets.layouts import STRETCH, Item, Slot, column, frame, row, ruled
from nagori.widgets.theme import px

Fields = dict[str, Any]
Changed = Callable[[], object]

_USUAL_MACROS = ("char", "user", "current_date", "tableData", "hotMemory", "chat_history")
_MACROS = {
    "P1": ("recalled", "presetList", "lastUserMessage", *_USUAL_MACROS),
    "P2": ("events", *_USUAL_MACROS),
    "P3": ("period", "events", "messages", *_USUAL_MACROS),
    "P4": ("candidates", *_USUAL_MACROS),
    "P5": ("period", "events", *_USUAL_MACROS),
    "instruction": ("instruction", *_USUAL_MACROS),
    "facts": ("messages", "char", "user"),
    "tidy": ("facts", "char", "user"),
    "summary": ("contextSummary", "messages", "words", "char", "user"),
    "echoes": ("messages", "leaveOut", "language", "current_date", "char", "user"),
    "journal": ("messages", "language", "current_date", "personality", "char", "user"),
    "biography": ("biography", "messages", "period", "language", "char", "user"),
}


def _macros_hint(*names: str) -> str:
    return _("Macros: {names}").format(names=" ".join("{{" + name + "}}" for name in names))


def injection_fields(companion: Companion, entry: Fields, changed: Changed) -> list[Item]:
    form, usual = Form(entry, changed), Injection()
    role = form.choice("role", _("Role"), dict(zip(ROLES, role_names(), strict=True)), usual.role)
    more = ("echoes", "biography", "lastUserMessage", "presetList", "time", "idle_duration")
    macros = _macros_hint(*_USUAL_MACROS, *more)
    depth = form.number("depth", _("Depth: 0 is below the chat, more is above it"), usual.depth)
    name = line_edit(_("Name"), companion.memory_presets.shown(entry, "name"))
    name.textChanged.connect(lambda text: form.store("name", text))
    parts: list[Item] = [
        evenly(field(_("Name"), name), role),
        form.text("content", _("Text"), macros, lines=(12, 22)),
        evenly(depth, form.number("order", _("Order"), usual.order)),
    ]
    moded = Injection(auto_mode=str(entry.get("autoMode", usual.auto_mode)))
    if not moded.applies(in_project=False):
        about = _("It is for the mode “{mode}”, so chats leave it out.")
        about = _("Only a project's chats have it.") if moded.applies(in_project=True) else about
        parts.insert(0, label(about.format(mode=entry["autoMode"]), "muted", wrap=True))
    return parts


def preset_fields(companion: Companion, preset: Fields, changed: Changed) -> list[Item]:
    about = companion.memory_presets.shown(preset, "description")
    if not preset.get("enabled", True):
        about += "\n" + _("Its model is switched off, so only what code can do is done.")
    return [
        label(about.strip(), "muted", wrap=True),
        *_model_fields(companion, preset, changed),
        _Prompts(preset, changed),
        label(_macros_hint(*_MACROS.get(preset["id"], _USUAL_MACROS)), "caption", wrap=True),
    ]


def _model_fields(companion: Companion, preset: Fields, changed: Changed) -> list[Item]:
    stored, usual = companion.memory_presets[preset["id"]].api_config, ModelChoice()
    config = as_object(preset.get("api_config"))
    # What is shown is what is used, so fields that did not count start from their defaults.
    shown = dict(config) if config.get("use_custom") else {}

    def store() -> None:
        preset["api_config"] = shown | {"use_custom": True}
        changed()

    form, sources = Form(shown, store), companion.sources
    names = {"": _("The one for background work")}
    names |= {source.name: name_of(source) for source in (sources.built_in, *sources.all)}
    if stored.use_custom and stored.source not in names:
        names[stored.source] = _("{name} (missing)").format(name=stored.source)
    model = line_edit(_("Model"), str(shown.get("model") or ""), _("The source's own"))
    model.textChanged.connect(lambda text: form.store("model", text))
    heat, held = NumberBox(_("Temperature"), (0, 2), 0.05), shown.get("temperature")
    heat.setValue(held if isinstance(held, int | float) else usual.temperature)
    heat.valueChanged.connect(lambda value: form.store("temperature", value))
    length = form.number("max_tokens", _("Most tokens of an answer"), usual.max_tokens, 16)
    return [
        evenly(form.choice("source", _("Source"), names, ""), field(_("Model"), model)),
        evenly(field(_("Temperature"), heat), length),
    ]


class _Prompts(Slot):
    def __init__(self, preset: Fields, changed: Changed) -> None:
        super().__init__()
        self._preset, self._changed = preset, changed
        self._prompts = [it for it in as_list(preset.get("prompts")) if isinstance(it, dict)]
        self._build()

    def _build(self) -> None:
        blank = {"role": "system", "content": ""}
        add = Button(_("Add a prompt"), lambda: self._relist([*self._prompts, blank]), "link")
        cards = [self._card(at, prompt) for at, prompt in enumerate(self._prompts)]
        self.hold(frame(column(*cards, row(add, STRETCH), gap=12)))

    def _relist(self, prompts: list[Fields]) -> None:
        self._preset["prompts"] = self._prompts = prompts
        self._changed()
        self._build()

    def _card(self, at: int, prompt: Fields) -> Item:
        def named(title: str) -> str:
            return title.format(number=at + 1)

        def raise_it() -> None:
            self._relist([*others[: at - 1], prompt, *others[at - 1 :]])

        form, others = Form(prompt, self._changed), self._prompts[:at] + self._prompts[at + 1 :]
        role = Combo(named(_("Role of prompt {number}")))
        role.offer(dict(zip(ROLES, role_names(), strict=True)), str(prompt.get("role", "system")))
        role.chosen.connect(lambda chosen: form.store("role", chosen))
        role.setFixedWidth(px(140))
        text = TextBox(named(_("Prompt {number}")), str(prompt.get("content") or ""), (2, 16))
        text.textChanged.connect(lambda: form.store("content", text.text))
        switch = Switch(named(_("Use prompt {number}")))
        switch.setChecked(bool(prompt.get("enabled", True)))
        switch.toggled.connect(lambda on: form.store("enabled", on))
        tools = [
            IconButton("up", named(_("Move prompt {number} up")), raise_it),
            IconButton("trash", named(_("Delete prompt {number}")), lambda: self._relist(others)),
        ][at == 0 :]
        return column(row(role, STRETCH, *tools, switch, gap=4), text, gap=4)


def switching_fields(companion: Companion, preset: Fields, changed: Changed) -> list[Item]:
    entries = [it for it in as_list(preset.get("preset_switch_entries")) if isinstance(it, dict)]
    form = Form(preset, changed)

    def line(id: str, name: str) -> QWidget:
        held = (each for each in entries if each.get("preset_name") in (name, id))
        entry: Fields = next(
            held, {"preset_name": id if companion.presets.is_shipped(id) else name}
        )

        def store(**changes: object) -> None:
            entry.update(changes)
            entries[:] = [each for each in entries if each is not entry]
            entries.extend([entry] * bool(entry.get("description") or entry.get("trigger_words")))
            form.store("preset_switch_entries", list(entries))

        words = ", ".join(map(str, as_list(entry.get("trigger_words"))))
        triggers = line_edit(
            _("Trigger words of {name}").format(name=name), words, _("Trigger words")
        )
        triggers.textChanged.connect(lambda text: store(trigger_words=_words_in(text)))
        title, suits = _("What {name} suits").format(name=name), entry.get("description")
        about = line_edit(title, str(suits or ""), _("What it suits, for P1's model"))
        about.textChanged.connect(lambda text: store(description=text))
        return frame(column(ShortLabel(name), evenly(row(triggers), row(about)), gap=4, margins=12))

    about = _(
        "While this is on, P1's model or a trigger word in your message can choose one of these "
        "presets. It then stays for at least five turns."
    )
    lines = ruled([line(each.id, each.name) for each in companion.presets.all])
    return [label(about, "muted", wrap=True), lines]


def _words_in(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,，、]", text) if word.strip()]
