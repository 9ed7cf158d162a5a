"""Presets, read from SillyTavern's chat-completion shape."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

# The list numbered 100000 usually comes first, but SillyTavern does not use it.
_LIVE_ORDER = "100001"


class PresetPrompt(Struct, frozen=True, kw_only=True):
    """A text of the preset, or a marker that says where other text goes."""

    identifier: str
    name: str = ""
    role: Literal["system", "user", "assistant"] = "system"
    content: str = ""
    forbid_overrides: bool = False
    injection_position: int = 0
    """0 for its place in the list, 1 for a place in the chat."""
    injection_depth: int = 4
    injection_trigger: tuple[str, ...] = ()
    """The kinds of turn that it is for; empty for all."""


class Preset(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    prompts: tuple[PresetPrompt, ...] = ()
    """Those that are switched on, in order."""
    personality_format: str = ""
    scenario_format: str = ""
    new_chat_prompt: str = ""
    new_example_chat_prompt: str = ""


class _Switch(Struct):
    identifier: str
    enabled: bool = False


class _Order(Struct):
    character_id: int | str
    order: list[_Switch]


class _Lists(Struct):
    prompts: list[dict[str, Any]]
    prompt_order: list[_Order]


def read_preset(id: str, document: dict[str, Any]) -> Preset:
    """The preset in `document`, named `id` unless it has a name of its own."""
    try:
        lists = msgspec.convert(document, _Lists, strict=False)
        listed = {each.get("identifier"): each for each in map(_stated, lists.prompts)}
        prompts = [listed[name] for name in _switched_on(lists.prompt_order) if name in listed]
        fields = {"name": id, **_stated(document), "id": id, "prompts": prompts}
        return msgspec.convert(fields, Preset, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        message = _("The preset {name} cannot be read: {cause}")
        raise NagoriError(message.format(name=id, cause=error)) from error


def _switched_on(orders: list[_Order]) -> list[str]:
    live = [each for each in orders if str(each.character_id) == _LIVE_ORDER] or orders
    return [switch.identifier for each in live[:1] for switch in each.order if switch.enabled]


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    """Editors write null or an empty string where they mean the default."""
    return {key: value for key, value in fields.items() if value not in (None, "")}
