"""SillyTavern's chat-completion presets, old and new."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_flag, as_list, as_name, as_number, as_object, as_text
from nagori.formats.regex import stored_scripts
from nagori.formats.shapes import Fields

LIVE_ORDER = 100001
MAX_PROMPTS = 10_000
TITLES = {
    "main": "Main Prompt",
    "worldInfoBefore": "World Info (before)",
    "personaDescription": "Persona Description",
    "charDescription": "Char Description",
    "charPersonality": "Char Personality",
    "scenario": "Scenario",
    "nsfw": "Auxiliary Prompt",
    "worldInfoAfter": "World Info (after)",
    "dialogueExamples": "Chat Examples",
    "chatHistory": "Chat History",
    "jailbreak": "Post-History Instructions",
}
"""SillyTavern's own prompts, in its starting order."""

_FLAT_PROMPTS = {"main": "main_prompt", "nsfw": "nsfw_prompt", "jailbreak": "jailbreak_prompt"}
_NUMBERS = (
    *("temperature", "top_p", "top_k", "top_a", "min_p", "frequency_penalty", "presence_penalty"),
    *("repetition_penalty", "openai_max_context", "openai_max_tokens", "names_behavior"),
    "seed",
)
_OLD_NAMES = {"claude_use_sysprompt": "use_sysprompt", "image_inlining": "media_inlining"}
# Any of these may hold a key, even an address, so none is stored.
_CONNECTION = (
    *("reverse_proxy", "proxy_password", "custom_url"),
    *("custom_include_headers", "custom_include_body", "custom_exclude_body"),
)


class PresetFile(Struct, frozen=True):
    name: str
    document: dict[str, Any]
    """SillyTavern's shape, with `prompts` and `prompt_order`."""
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        scripts = stored_scripts(as_object(self.document.get("extensions")).get("regex_scripts"))
        return {"prompts": len(self.document["prompts"]), "scripts": len(scripts)}


def is_preset(document: Any) -> bool:
    fields = _unwrap(as_object(document))
    prompts = as_list(fields.get("prompts"))
    signs = {"prompt_order", "openai_max_context", *_FLAT_PROMPTS.values()}
    return bool(fields.keys() & signs) or any("identifier" in as_object(p) for p in prompts[:9])


def read_preset(document: Fields, fallback_name: str) -> PresetFile:
    preset = _unwrap(document)
    withheld = [name for name in _CONNECTION if as_text(preset.get(name)).strip()]
    preset |= dict.fromkeys(withheld, "")
    _add_new_names(preset)
    for name in _NUMBERS:
        if isinstance(preset.get(name), str) and (number := as_number(preset[name])) is not None:
            preset[name] = number
    if preset.get("prompts") is None:
        preset["prompts"] = [
            built_in(name, preset.get(_FLAT_PROMPTS.get(name, ""))) for name in TITLES
        ]
    _check_prompts(preset["prompts"])
    preset["prompts"] = [each for each in preset["prompts"] if each is not None]
    preset["prompt_order"] = _orders(preset)
    name = as_name(preset.get("name")) or fallback_name
    return PresetFile(name, preset, connection_warnings(withheld))


def built_in(identifier: str, content: Any = "") -> Fields:
    prompt = {"identifier": identifier, "name": TITLES[identifier], "system_prompt": True}
    if identifier in _FLAT_PROMPTS:
        return prompt | {"role": "system", "content": as_text(content)}
    return prompt | {"marker": True}


def connection_warnings(names: Iterable[str]) -> tuple[str, ...]:
    message = _(
        "The preset's connection settings ({names}) were neither applied nor stored. If you "
        "trust them, enter them as an AI source yourself."
    )
    return (message.format(names=listed),) if (listed := ", ".join(names)) else ()


def _unwrap(document: Fields) -> Fields:
    """A copy of the preset. The prompt manager's own export holds it under `data`."""
    inner = as_object(document.get("data"))
    if "prompts" in inner and "prompts" not in document:
        return {name: value for name, value in document.items() if name != "data"} | inner
    return dict(document)


def _add_new_names(preset: Fields) -> None:
    for old, new in _OLD_NAMES.items():
        if old in preset:
            preset.setdefault(new, preset[old])
    if as_flag(preset.get("names_in_completion")):
        preset.setdefault("names_behavior", 1)


def _check_prompts(prompts: Any) -> None:
    if not isinstance(prompts, list):
        raise FileFault(_("It is a preset whose “prompts” are not a list."))
    if len(prompts) > MAX_PROMPTS:
        message = _("It holds more than {limit} prompts, the most that Nagori imports.")
        raise FileFault(message.format(limit=MAX_PROMPTS))
    for number, prompt in enumerate(prompts, 1):
        if not isinstance(prompt, dict | None):
            raise FileFault(
                _("Item {number} of its “prompts” is not a prompt.").format(number=number)
            )


def _orders(preset: Fields) -> list[Fields]:
    listed = [each for each in as_list(preset.get("prompt_order")) if isinstance(each, dict)]
    if orders := [each for each in listed if isinstance(each.get("order"), list)]:
        return orders
    # The prompt manager exports one bare list, and some editors none.
    switches = [each for each in listed if "identifier" in each] or [
        {"identifier": each.get("identifier"), "enabled": as_flag(each.get("enabled", True))}
        for each in preset["prompts"]
    ]
    return [{"character_id": LIVE_ORDER, "order": switches}]
