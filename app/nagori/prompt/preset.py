"""Presets, read from SillyTavern's chat-completion shape."""

from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.prompt.lines import Speaking

MAIN, HISTORY, EXAMPLES = "main", "chatHistory", "dialogueExamples"
MARKERS = (
    *("worldInfoBefore", "worldInfoAfter", "personaDescription"),
    *("charDescription", "charPersonality", "scenario", EXAMPLES, HISTORY),
)

# The list numbered 100000 usually comes first, but SillyTavern does not use it.
_LIVE_ORDER = "100001"
_ROLES = {"user": "user", "assistant": "assistant", "model": "assistant", "bot": "assistant"}


class PresetPrompt(Struct, frozen=True, kw_only=True):
    """A text of the preset, or a marker that says where other text goes."""

    identifier: str
    name: str = ""
    role: Speaking = "system"
    content: str = ""
    forbid_overrides: bool = False
    injection_position: int = 0
    """0 for its place in the list, 1 for a place in the chat."""
    injection_depth: int = 4
    injection_order: float = 100
    injection_trigger: tuple[str, ...] = ()
    """The kinds of turn that it is for; empty for all."""
    enabled: bool = True

    def is_for(self, trigger: str) -> bool:
        return self.enabled and (not self.injection_trigger or trigger in self.injection_trigger)


class Preset(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    prompts: tuple[PresetPrompt, ...] = ()
    """Those that are switched on, in order; and `main` in any case, as a note may stand by it."""
    personality_format: str = ""
    scenario_format: str = ""
    wi_format: str = ""
    new_chat_prompt: str = ""
    new_example_chat_prompt: str = ""
    send_if_empty: str = ""
    impersonation_prompt: str = (
        "[Write the next message that {{user}} sends to {{char}}, in the voice and language that "
        "{{user}} has used so far. Give that message alone, and nothing of {{char}}'s.]"
    )
    assistant_prefill: str = ""
    continue_nudge_prompt: str = ""
    continue_prefill: bool = False
    continue_postfix: str = " "
    names_behavior: int = 0
    """-1 no names, 0 only for a message sent as someone else, 1 in a field, 2 in the text."""
    squash_system_messages: bool = False
    custom_prompt_post_processing: str = ""
    literal_chat: bool = False
    """Nagori's own: macros in the chat's messages stay as written, as code needs."""
    openai_max_context: int = 4095
    openai_max_tokens: int = 300
    fault: str = ""
    """Why it could not be read. Messages are still recorded and shown, but no prompt is made."""

    def opening_replies(self) -> "Preset":
        """With `assistant_prefill` as its last prompt, which is how Claude's replies are begun."""
        opening = PresetPrompt(
            identifier="assistantPrefill",
            role="assistant",
            content=self.assistant_prefill,
            injection_trigger=("normal", "swipe", "regenerate"),
        )
        return msgspec.structs.replace(self, prompts=(*self.prompts, opening))

    @property
    def prefills(self) -> bool:
        """Whether a reply is continued by handing the model its start, rather than by asking."""
        return self.continue_prefill or not self.continue_nudge_prompt


class _Switch(Struct):
    identifier: str = ""
    enabled: bool | None = False


class _Order(Struct):
    character_id: int | str
    order: list[_Switch | None]


class _Lists(Struct):
    prompts: list[dict[str, Any] | None]
    prompt_order: list[_Order]


def read_preset(id: str, document: dict[str, Any]) -> Preset:
    """The preset in `document`, named `id` unless it has a name of its own."""
    try:
        prompts = _prompts(msgspec.convert(document, _Lists, strict=False))
        fields = {"name": id, **_stated(document), "id": id, "prompts": prompts, "fault": ""}
        if document.get("continue_postfix") == "":
            fields["continue_postfix"] = ""
        return msgspec.convert(fields, Preset, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        message = _("The preset {name} cannot be read: {cause}")
        raise NagoriError(message.format(name=document.get("name") or id, cause=error)) from error


def _prompts(lists: _Lists) -> list[dict[str, Any]]:
    listed: dict[object, dict[str, Any]] = {marker: {"identifier": marker} for marker in MARKERS}
    # Of two with one identifier, the first counts.
    listed |= {each.get("identifier"): _stated(each) for each in reversed(lists.prompts) if each}
    orders = lists.prompt_order
    live = [each for each in orders if str(each.character_id) == _LIVE_ORDER] or orders
    return [
        prompt
        | {"enabled": bool(switch.enabled), "role": _ROLES.get(prompt.get("role", ""), "system")}
        for switch in filter(None, live[0].order if live else ())
        if (prompt := listed.get(switch.identifier))
        and (switch.enabled or switch.identifier == MAIN)
    ]


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    """Editors write null or an empty string where they mean the default."""
    return {key: value for key, value in fields.items() if value not in (None, "")}
