"""`nagori prompt`: the request that loose files give. It opens no home."""

import dataclasses
import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec.structs import replace

from nagori.cli.console import Console
from nagori.companion.staging import Props
from nagori.domain.chat import now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.lore import WorldSettings
from nagori.domain.model import PromptMessage
from nagori.domain.people import Card, Persona
from nagori.prompt.arrivals import typed
from nagori.prompt.layout import finish_prompt, plan_prompt
from nagori.prompt.logged_state import with_own_states
from nagori.prompt.macros import MacroScene
from nagori.prompt.preset import read_preset
from nagori.prompt.stage import Stage
from nagori.prompt.story import Held, metadata_of
from nagori.store.documents import Document

if TYPE_CHECKING:
    from nagori.formats.reader import ChatFile

T = TypeVar("T")

TURNS = ("normal", "swipe", "regenerate", "continue", "impersonate")

_WITHOUT_EFFECT = {"world_info_overflow_alert"}


def show_prompt(flags: Namespace, console: Console) -> None:
    from nagori.formats.reader import ChatFile

    log = _read(flags.chat, ChatFile, _("{file} is not a chat log."))
    faults: list[str] = []
    stage = _stage(_props(flags, log, faults), log)
    plan = plan_prompt(stage, attached=lambda attachment: "", exact=True)
    prompt = finish_prompt(plan, (), compact=False)
    begun = [PromptMessage("assistant", prompt.prefill)] if prompt.prefill else []
    for fault in dict.fromkeys(faults):
        console.err(fault)
    messages = [
        {"role": each.role, "content": each.text} | ({"name": each.name} if each.name else {})
        for each in (*prompt.messages, *begun)
    ]
    console.out(json.dumps(messages, ensure_ascii=False, indent=2) + "\n")


def _stage(props: Props, log: "ChatFile") -> Stage:
    messages = [with_own_states(line, log.header).kept for line in log.lines]
    metadata = metadata_of(log.header)
    last, trigger = messages[-1] if messages else None, props.scene.trigger
    if trigger == "continue" and not (last and last.role == "assistant"):
        raise NagoriError(_("The chat does not end in a reply that could be continued."))
    if last and last.role == "assistant" and trigger in ("swipe", "regenerate"):
        messages.pop()
    elif last and last.role == "user" and trigger == "normal":
        before = props.stage(Held(messages), len(messages) - 1, metadata)
        arrival = typed(before, replace(last, speaker=props.scene.persona.name))
        messages[-1] = arrival.message
        props = dataclasses.replace(props, scene=replace(props.scene, globals=arrival.globals))
    return props.stage(Held(messages), len(messages), metadata)


def _props(flags: Namespace, log: "ChatFile", faults: list[str]) -> Props:
    from nagori.formats.reader import BookFile, CardFile, PresetFile, RegexFile

    card = _read(flags.card, CardFile, _("{file} is not a character card."))
    preset = _read(flags.preset, PresetFile, _("{file} is not a chat-completion preset."))
    books = [_read(path, BookFile, _("{file} is not a world book.")) for path in flags.world]
    scripts = [_read(path, RegexFile, _("{file} holds no regex scripts.")) for path in flags.regex]
    sizes = read_preset(preset.name, preset.document)
    scene = MacroScene(
        msgspec.convert(card.document["data"], Card),
        Persona("", flags.user or log.user_name, flags.persona),
        now(),
        _model(preset.document),
        flags.chat.stem,
        trigger=flags.turn,
        context=sizes.openai_max_context,
        reply_tokens=sizes.openai_max_tokens,
    )
    return Props(
        scene=scene,
        card=card.document,
        preset=Document(id=preset.name, name=preset.name, data=preset.document),
        books=[("global", Document(name=each.name, data=each.document)) for each in books],
        scripts=[Document(name=each.name, data=each.document) for each in scripts],
        world=_world_settings(flags.world_setting),
        on_fault=faults.append,
    )


def _read(path: Path, kind: type[T], fault: str) -> T:
    from nagori.formats.reader import read_file

    found = read_file(path)
    if not isinstance(found, kind):
        raise NagoriError(fault.format(file=path.name))
    return found


def _model(preset: dict[str, Any]) -> str:
    service = preset.get("chat_completion_source")
    return str(preset.get("google_model" if service == "makersuite" else f"{service}_model") or "")


def _world_settings(given: list[str]) -> WorldSettings:
    known = {field.encode_name for field in msgspec.structs.fields(WorldSettings)}
    values = {}
    for setting in given:
        key, _equals, value = setting.partition("=")
        if key not in known | _WITHOUT_EFFECT:
            message = _("There is no world setting called {key}. Choose from: {keys}.")
            raise NagoriError(message.format(key=key, keys=", ".join(sorted(known))))
        try:
            values[key] = json.loads(value)
            msgspec.convert(values, WorldSettings)
        except ValueError as error:
            message = _("The world setting {key} cannot be “{value}”: {cause}")
            raise NagoriError(message.format(key=key, value=value, cause=error)) from None
    return msgspec.convert(values, WorldSettings)
