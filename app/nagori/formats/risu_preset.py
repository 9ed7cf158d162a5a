"""Risu's presets, brought as near to SillyTavern's as the two allow."""

import re
import zlib
from hashlib import sha256
from typing import Any

import msgspec

from nagori.domain.i18n import _
from nagori.formats.faults import FileFault, check_count, check_size
from nagori.formats.loose import (
    MAX_DOCUMENT_BYTES,
    as_label,
    as_list,
    as_name,
    as_number,
    as_object,
    as_text,
    parse_json,
)
from nagori.formats.presets import (
    LIVE_ORDER,
    MAX_PROMPTS,
    PresetFile,
    built_in,
    connection_warnings,
)
from nagori.formats.regex import risu_warnings, stored_scripts
from nagori.formats.shapes import Fields

GZIP = b"\x1f\x8b\x08"
PACKED = b"\x10\x03\xfc"

_NONCE = bytes(12)
_UNSET = -1000
_HUNDREDTHS = {
    "temperature": "temperature",
    "frequencyPenalty": "frequency_penalty",
    "PresensePenalty": "presence_penalty",
}
_PLAIN = {
    **{name: name for name in ("top_p", "top_k", "top_a", "min_p", "repetition_penalty")},
    "maxContext": "openai_max_context",
    "maxResponse": "openai_max_tokens",
}
_MARKERS = {
    "persona": ("personaDescription",),
    "description": ("charDescription", "charPersonality", "scenario"),
    "lorebook": ("worldInfoBefore", "worldInfoAfter"),
    "chat": ("dialogueExamples", "chatHistory"),
}
_SLOTS = {"main": "main", "globalNote": "jailbreak"}
_ROLES = {"bot": "assistant", "assistant": "assistant", "user": "user"}
_SECRET = re.compile(r"key$|token$|password|header|url|proxy|additionalParams", re.IGNORECASE)
_CHAT_ML = re.compile(r"(system|user|assistant)?\s*(?:<\|im_sep\|>)?(.*)", re.DOTALL)
_BEFORE_TEMPLATES = (
    {"type": "plain", "type2": "main", "from": "mainPrompt"},
    *({"type": kind} for kind in ("description", "persona", "lorebook", "chat")),
    {"type": "jailbreak", "from": "jailbreak"},
    {"type": "plain", "type2": "globalNote", "from": "globalNote"},
)


def is_risu_preset(document: Any) -> bool:
    fields = as_object(document)
    return "prompts" not in fields and bool(fields.keys() & {"promptTemplate", "mainPrompt"})


def unpack_preset(content: bytes) -> Fields:
    """The preset in a `.risupreset`, or in a `.risup` once rpack is undone."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    # JavaScript's `undefined` is written as an extension.
    decoder = msgspec.msgpack.Decoder(dict[str, Any], ext_hook=lambda code, data: None)
    try:
        packed = zlib.decompressobj(wbits=31).decompress(content, MAX_DOCUMENT_BYTES + 1)
        check_size(len(packed), MAX_DOCUMENT_BYTES)
        envelope = decoder.decode(packed)
        sealed = envelope.get("preset") or envelope["pres"]
        plain = AESGCM(sha256(b"risupreset").digest()).decrypt(_NONCE, sealed, None)
        return as_object(parse_json(msgspec.json.encode(decoder.decode(plain)).decode()))
    except (zlib.error, ValueError, KeyError, TypeError, RecursionError, InvalidTag) as error:
        message = _("It is compressed, but is no Risu preset, or is one that is damaged.")
        raise FileFault(message) from error


def read_risu_preset(risu: Fields, fallback_name: str) -> PresetFile:
    template = as_list(risu.get("promptTemplate")) or [
        item | {"text": risu.get(item.get("from", ""))} for item in _BEFORE_TEMPLATES
    ]
    check_count(len(template), MAX_PROMPTS)
    layout = _Layout()
    for item in template:
        layout.add(as_object(item))
    withheld: set[str] = set()
    order = [{"identifier": name, "enabled": True} for name in layout.prompts]
    document = _samplers(risu) | {
        "prompts": list(layout.prompts.values()),
        "prompt_order": [{"character_id": LIVE_ORDER, "order": order}],
        "extensions": {
            "regex_scripts": stored_scripts(risu.get("regex")),
            "risuai": _without_secrets(risu, withheld),
        },
    }
    warnings = [*connection_warnings(sorted(withheld)), *risu_warnings(as_list(risu.get("regex")))]
    if layout.unplaced:
        message = _("These parts of the Risu preset have no equal here, and are not used: {kinds}.")
        warnings.append(message.format(kinds=", ".join(sorted(layout.unplaced))))
    return PresetFile(as_name(risu.get("name")) or fallback_name, document, tuple(warnings))


def _samplers(risu: Fields) -> Fields:
    samplers = {}
    for old, new in (_HUNDREDTHS | _PLAIN).items():
        if (number := as_number(risu.get(old))) is not None and number != _UNSET:
            samplers[new] = number / 100 if old in _HUNDREDTHS else number
    return samplers


def _without_secrets(value: Any, withheld: set[str]) -> Any:
    if isinstance(value, list):
        return [_without_secrets(each, withheld) for each in value]
    if not isinstance(value, dict):
        return value
    secret = {name for name in value if _SECRET.search(name) and not isinstance(value[name], bool)}
    withheld |= {name for name in secret if value[name]}
    return {k: _without_secrets(v, withheld) for k, v in value.items() if k not in secret}


class _Layout:
    """The prompts that a Risu template comes to, in order."""

    def __init__(self) -> None:
        self.prompts: dict[str, Fields] = {}
        self.unplaced: set[str] = set()

    def add(self, item: Fields) -> None:
        kind, name = as_label(item.get("type")), as_name(item.get("name"))
        if kind in ("plain", "jailbreak", "cot"):
            slot = _SLOTS.get(as_text(item.get("type2")), "")
            self._add_text(name or kind, as_text(item.get("text")), item.get("role"), slot)
        elif kind == "chatml":
            for turn in as_text(item.get("text")).replace("<|im_end|>", "").split("<|im_start|>"):
                if (parts := _CHAT_ML.match(turn)) and parts[2].strip():
                    self._add_text(name or kind, parts[2].strip(), parts[1])
        elif kind in _MARKERS and _MARKERS[kind][0] not in self.prompts:
            before, _slot, after = as_text(item.get("innerFormat")).partition("{{slot}}")
            self._add_wrapper(name or kind, before)
            self.prompts |= {marker: built_in(marker) for marker in _MARKERS[kind]}
            self._add_wrapper(name or kind, after)
        else:
            self.unplaced.add(kind[:40])

    def _add_wrapper(self, name: str, text: str) -> None:
        if text.strip():
            self._add_text(name, text.strip(), "system")

    def _add_text(self, name: str, text: str, role: Any, slot: str = "") -> None:
        is_own = not slot or slot in self.prompts
        own = {"identifier": f"risu-{len(self.prompts)}", "name": name, "system_prompt": False}
        prompt: Fields = own if is_own else built_in(slot)
        prompt |= {"role": _ROLES.get(as_label(role), "system"), "content": text}
        self.prompts[prompt["identifier"]] = prompt
