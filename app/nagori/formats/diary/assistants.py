"""One conversation of a ChatGPT or Claude data export, as a chat."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.chat_line import Record
from nagori.formats.chat_log import ChatFile, read_chat_log
from nagori.formats.dates import read_date
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_label, as_list, as_name, as_object, as_text

# ChatGPT marks citations and cards with characters of the private use area.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*",\s*"([^"]*)"[^\ue201]{0,500}\ue201')
_CITATION = re.compile(r" ?\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]|【[\d:]+†[^】]{0,200}】")


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    service: str
    chat: ChatFile


def read_conversation(value: Any, user: str, saved: datetime) -> Conversation | None:
    """The branch that was in view. `None` if nothing was said on it."""
    fields = as_object(value)
    if "mapping" in fields:
        service, lines = "ChatGPT", list(_from_chatgpt(fields))
    elif "chat_messages" in fields:
        service, lines = "Claude", list(_from_claude(fields))
    else:
        raise FileFault(_("It is no conversation of ChatGPT's or Claude's."))
    if not lines:
        return None
    began = fields.get("create_time") or fields.get("created_at")
    header = {"user_name": user, "character_name": service, "create_date": began}
    chat = read_chat_log(enumerate([header, *lines], 1), fallback_name=service, saved=saved)
    id = as_text(fields.get("conversation_id") or fields.get("id") or fields.get("uuid"))
    title = as_name(fields.get("title") or fields.get("name"))
    return Conversation(id or f"{chat.lines[0].kept.id} {began}", title, service, chat)


def _branch(nodes: Mapping[str, Record], leaf: str, parent_key: str) -> list[Record]:
    path: dict[str, Record] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = as_text(nodes[leaf].get(parent_key))
    return list(path.values())[::-1]


def _latest(times: Mapping[str, Any], parents: set[str]) -> str:
    """For a conversation that does not say where it was left: its newest end."""
    ends = {id: read_date(at) for id, at in reversed(list(times.items())) if id not in parents}
    return max(ends, key=lambda id: at.timestamp() if (at := ends[id]) else 0, default="")


def _line(parts: list[str], at: Any, *, is_user: bool, **extra: str) -> Iterator[Record]:
    if text := "\n\n".join(part.strip("\n") for part in parts if part.strip()):
        kept = {name: it for name, it in extra.items() if it}
        yield {"is_user": is_user, "mes": text, "extra": kept} | ({"send_date": at} if at else {})


def _files(listed: list[Any], key: str) -> list[str]:
    names = dict.fromkeys(as_name(as_object(it).get(key)) for it in listed)
    return [_("[File: {name}]").format(name=name) for name in names if name]


def _from_chatgpt(conversation: Record) -> Iterator[Record]:
    nodes = {id: as_object(it) for id, it in as_object(conversation["mapping"]).items()}
    if (leaf := as_text(conversation.get("current_node"))) not in nodes:
        times = {id: as_object(it.get("message")).get("create_time") for id, it in nodes.items()}
        leaf = _latest(times, {as_text(it.get("parent")) for it in nodes.values()})
    for node in _branch(nodes, leaf, "parent"):
        message = as_object(node.get("message"))
        about, content = as_object(message.get("metadata")), as_object(message.get("content"))
        role = as_label(as_object(message.get("author")).get("role"))
        # The rest are instructions, thinking, and calls of tools with their results.
        is_said = role in ("user", "assistant") and message.get("recipient") in (None, "all")
        is_text = as_label(content.get("content_type")) in ("text", "multimodal_text")
        if is_said and is_text and not about.get("is_visually_hidden_from_conversation"):
            parts = list(map(_chatgpt_part, as_list(content.get("parts"))))
            parts += _files(as_list(about.get("attachments")), "name")
            model = as_name(about.get("model_slug"))
            yield from _line(parts, message.get("create_time"), is_user=role == "user", model=model)


def _chatgpt_part(part: Any) -> str:
    if isinstance(part, str):
        return _CITATION.sub("", _ENTITY.sub(r"\1", part))
    is_picture = as_label(as_object(part).get("content_type")) == "image_asset_pointer"
    return _("[Picture]") if is_picture else as_text(as_object(part).get("text"))


def _from_claude(conversation: Record) -> Iterator[Record]:
    messages = list(map(as_object, as_list(conversation["chat_messages"])))
    nodes = {as_text(it.get("uuid")): it for it in messages}
    parents = {as_text(it.get("parent_message_uuid")) for it in messages}
    # Older exports are a plain list.
    if all(it.get("parent_message_uuid") for it in messages[1:]) and parents & nodes.keys():
        if (leaf := as_text(conversation.get("current_leaf_message_uuid"))) not in nodes:
            leaf = _latest({id: it.get("created_at") for id, it in nodes.items()}, parents)
        messages = _branch(nodes, leaf, "parent_message_uuid")
    for message in messages:
        blocks = list(map(as_object, as_list(message.get("content"))))
        # `text` repeats the blocks, with thinking and notices about tools mixed in.
        parts = [as_text(it.get("text")) for it in blocks]
        parts = parts if blocks else [as_text(message.get("text"))]
        attached = as_list(message.get("attachments")) + as_list(message.get("files"))
        thought = "\n\n".join(filter(None, (as_text(it.get("thinking")) for it in blocks)))
        is_user = as_label(message.get("sender")) in ("human", "user")
        parts += _files(attached, "file_name")
        yield from _line(parts, message.get("created_at"), is_user=is_user, reasoning=thought)
