"""The preset editor: the order of its prompts, which are on, and their text."""

from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import new_id
from nagori.domain.i18n import N_, _
from nagori.prompt.preset import read_preset
from nagori.prompt.tokens import estimate_tokens
from nagori.store.documents import Document
from nagori.ui.dialogs.editor import ROLES, Editor, list_and_page, page, role_names
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import answer_of
from nagori.widgets.forms import Form, evenly, switch_row
from nagori.widgets.inputs import line_edit
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Item, Slot, row
from nagori.widgets.row_list import Row, RowList

_LIVE_ORDER = 100001
_GENERAL = ""

_WRAPPERS = {
    "new_chat_prompt": N_("New chat prompt"),
    "new_example_chat_prompt": N_("Before each example"),
    "personality_format": N_("Around the personality"),
    "scenario_format": N_("Around the scenario"),
    "wi_format": N_("Around world entries, which stand for {0}"),
    "continue_nudge_prompt": N_("To continue a reply"),
    "impersonation_prompt": N_("To write for the user"),
    "assistant_prefill": N_("The start of every reply, for Anthropic"),
}

_SHIPPED_NAMES = (
    N_("Main prompt"),
    N_("Memory and language"),
    N_("World book (before)"),
    N_("Description"),
    N_("Personality"),
    N_("Scenario"),
    N_("Persona"),
    N_("World book (after)"),
    N_("Example dialogue"),
    N_("Chat history"),
    N_("After the chat"),
)
"""Of the shipped presets' prompts. They are listed translated, and stored as they are."""


class PresetEditor(Editor):
    def __init__(self, navigator: Navigator, document: Document) -> None:
        super().__init__(navigator, _("Edit preset"))
        self._document, self._data = document, deepcopy(document.data)
        self._prompts = {each.get("identifier"): each for each in self._data["prompts"]}
        self._order = _live_order(self._data)
        self._keeps_samplers = False
        self.name = line_edit(_("Name"), document.name)
        self.name.textChanged.connect(self.changed)
        self.list, self._page = RowList(_("Prompts")), Slot()
        self.list.picked.connect(self._show)
        self.list.switched.connect(self._switch)
        self.list.moved.connect(self._move)
        self.total = label(kind="caption")
        tools = row(Button(_("Add a prompt"), self._add), STRETCH, self.total)
        hint = label(_("Drag a prompt, or press Ctrl+Up or Ctrl+Down, to move it."), "caption")
        self.lay_out_editor(
            list_and_page(self.name, self.list, tools, self._page), (940, 700), hint
        )
        self._show(next((each["identifier"] for each in self._listed()), _GENERAL))

    def _listed(self) -> list[dict[str, Any]]:
        """The live order, then the prompts that it leaves out, switched off."""
        placed = [each for each in self._order if each.get("identifier") in self._prompts]
        rest = self._prompts.keys() - {each["identifier"] for each in placed} - {None}
        return placed + [{"identifier": id, "enabled": False} for id in self._prompts if id in rest]

    def _redraw(self, marked: str | None = None) -> None:
        rows, total = [Row(_GENERAL, _("Formats and samplers"), icon="sliders")], 0
        for each in self._listed():
            prompt, on = self._prompts[each["identifier"]], bool(each.get("enabled"))
            tokens = estimate_tokens(str(prompt.get("content") or ""))
            total += tokens * on
            name = str(prompt.get("name") or each["identifier"])
            name = _(name) if name in _SHIPPED_NAMES else name
            rows.append(Row(str(each["identifier"]), name, str(tokens or ""), on=on))
        self.list.show_rows(rows, self.list.marked if marked is None else marked)
        self.total.setText(_("About {count} tokens").format(count=total))

    def changed(self) -> None:
        super().changed()
        self._redraw()

    def _rearrange(self, listed: list[dict[str, Any]]) -> None:
        self._order[:] = listed
        self.changed()

    def _switch(self, id: str) -> None:
        self._rearrange(
            [
                each | {"enabled": not each.get("enabled")} if each["identifier"] == id else each
                for each in self._listed()
            ]
        )

    def _move(self, id: str, index: int) -> None:
        listed = self._listed()
        if moving := [each for each in listed if each["identifier"] == id]:
            listed.remove(moving[0])
            listed.insert(max(0, index - 1), moving[0])
            self._rearrange(listed)

    def _add(self) -> None:
        id, listed = new_id(), self._listed()
        prompt = {"identifier": id, "name": _("New prompt"), "role": "system", "content": ""}
        self._prompts[id] = prompt | {"system_prompt": False, "marker": False}
        self._data["prompts"].append(self._prompts[id])
        ids = [each["identifier"] for each in listed]
        at = ids.index(self.list.marked) + 1 if self.list.marked in ids else 0
        self._rearrange([*listed[:at], {"identifier": id, "enabled": True}, *listed[at:]])
        self._show(id)

    def _delete(self, id: str) -> None:
        self._data["prompts"].remove(self._prompts.pop(id))
        self._rearrange(self._listed())
        self._show(_GENERAL)

    def _show(self, id: str) -> None:
        self._page.hold(page(*(self._prompt_fields(id) if id else self._general_fields())))
        self._redraw(id)

    def _prompt_fields(self, id: str) -> list[Item]:
        prompt = self._prompts[id]
        form = Form(prompt, self.changed)
        places = {0: _("Its place in the list"), 1: _("In the chat, at a depth")}
        role = form.choice("role", _("Role"), dict(zip(ROLES, role_names(), strict=True)), "system")
        fields: list[Item] = [evenly(form.line("name", _("Name")), role)]
        if prompt.get("marker"):
            about = _("This marks where text from the card, the persona, a book or the chat goes.")
            fields.append(label(about, "muted", wrap=True))
        else:
            fields.append(form.text("content", _("Text"), lines=(10, 20)))
        place = form.choice("injection_position", _("Position"), places, 0)
        depth = form.number("injection_depth", _("Depth"), 4)
        fields.append(evenly(place, evenly(depth, form.number("injection_order", _("Order"), 100))))
        if id in ("main", "jailbreak"):
            fields.append(form.switch("forbid_overrides", _("A card may not replace this")))
        if not (prompt.get("marker") or prompt.get("system_prompt")):
            fields.append(row(Button(_("Delete"), lambda: self._delete(id), "danger"), STRETCH))
        return fields

    def _general_fields(self) -> list[Item]:
        form = Form(self._data, self.changed)
        names = {-1: _("Never"), 0: _("Automatic"), 1: _("In the name field"), 2: _("In the text")}
        hint = _("Choosing this preset then sets the temperature, reply length and the others.")
        return [
            switch_row(
                _("Save the current samplers in it"), self._keeps_samplers, self._keep, hint
            ),
            form.switch("squash_system_messages", _("Join neighbouring system messages")),
            form.switch("continue_prefill", _("Continue by leaving the reply open")),
            form.choice("names_behavior", _("Send speakers' names"), names, 0),
            *(form.text(key, _(title), lines=(1, 6)) for key, title in _WRAPPERS.items()),
        ]

    def _keep(self, on: bool) -> None:
        self._keeps_samplers = on
        self.changed()

    async def save(self) -> None:
        if self._keeps_samplers:
            self._data |= self.companion.presets.samplers()
        read_preset(self.name.text(), self._data)
        document = replace(self._document, name=self.name.text(), data=self._data)
        saved = await self.companion.presets.stored.save(document)
        if not self._document.id:
            self.companion.presets.choose(saved.id, self.companion.sources.for_replies)


def _live_order(data: dict[str, Any]) -> list[dict[str, Any]]:
    lists = data["prompt_order"]
    if not lists:
        lists.append({"character_id": _LIVE_ORDER, "order": []})
    live = [each for each in lists if str(each["character_id"]) == str(_LIVE_ORDER)]
    order: list[dict[str, Any]] = (live or lists)[0]["order"]
    return order


def _used(navigator: Navigator) -> Document:
    return navigator.companion.presets.used(navigator.companion.sources.for_replies)


async def edit_preset(navigator: Navigator) -> None:
    await answer_of(PresetEditor(navigator, _used(navigator)))


async def copy_preset(navigator: Navigator) -> None:
    used = _used(navigator)
    name = _("{name} (copy)").format(name=used.name)
    await answer_of(PresetEditor(navigator, Document(name=name, data=used.data)))
