"""Other apps' chats, brought to the records of a SillyTavern log."""

import html
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.chat_line import Record
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_flag, as_label, as_list, as_object, as_text

_OOBABOOGA_START = "<|BEGIN-VISIBLE-CHAT|>"


def logs_in(document: Any) -> list[list[Record]] | None:
    """Each chat in `document` as a header and its lines, or `None` if it is no app's chat."""
    fields = as_object(document)
    if as_label(fields.get("type")) == "risuchat":
        logs = [_from_risu(as_object(fields.get("data")))]
    elif fields.keys() & {"data_visible", "visible"} and fields.keys() & {"data", "internal"}:
        logs = [_from_oobabooga(fields.get("data") or fields.get("internal"), fields)]
    elif "data_visible" in fields:
        logs = [_from_oobabooga(None, fields)]
    elif "histories" in fields:
        listed = as_object(fields["histories"]).get("histories", fields["histories"])
        logs = [_from_cai(as_object(each)) for each in as_list(listed)]
    elif any("msg" in as_object(each) for each in as_list(fields.get("messages"))[:2]):
        logs = [_from_agnai(fields)]
    else:
        return None
    if not (logs := [log for log in logs if len(log) > 1]):
        raise FileFault(_("It is another app's chat, but holds no messages."))
    return logs


def _messages(listed: Any, text: str) -> list[Record]:
    for number, message in enumerate(messages := as_list(listed), 1):
        if text not in as_object(message):
            raise FileFault(_("Message {number} of the chat has no text.").format(number=number))
    return messages


def _rest(fields: Record, *taken: str) -> Record:
    return {name: value for name, value in fields.items() if name not in taken}


def _from_risu(chat: Record) -> list[Record]:
    metadata = {"note_prompt": chat["note"]} if chat.get("note") else {}
    return [
        {"chat_metadata": metadata | {"risuai": _rest(chat, "message", "note")}},
        *(
            {
                "name": each.get("name"),
                "is_user": as_label(each.get("role")) == "user",
                "is_system": as_flag(each.get("disabled")),
                "mes": each["data"],
                "send_date": each.get("time"),
                "extra": _rest(each, "name", "role", "data", "time", "disabled"),
            }
            for each in _messages(chat.get("message"), "data")
        ),
    ]


def _from_agnai(chat: Record) -> list[Record]:
    return [
        {"chat_metadata": {"agnai": _rest(chat, "messages")}},
        *(
            {
                "name": each.get("name") or each.get("handle"),
                "is_user": bool(each.get("userId")),
                "mes": each["msg"],
                "swipes": [each["msg"], *as_list(each.get("retries"))],
                "send_date": each.get("createdAt"),
                "extra": _rest(each, "name", "handle", "msg", "retries", "createdAt"),
            }
            for each in _messages(chat["messages"], "msg")
        ),
    ]


def _from_oobabooga(as_sent: Any, chat: Record) -> list[Record]:
    """Turns are pairs. The visible copy is escaped for a web page, so the other comes first."""
    log: list[Record] = [{}]
    for pair in as_list(as_sent or chat.get("data_visible") or chat.get("visible")):
        for is_user, said in zip((True, False), as_list(pair), strict=False):
            text = as_text(said) if as_sent else html.unescape(as_text(said))
            if text and text != _OOBABOOGA_START:
                log.append({"is_user": is_user, "mes": text})
    return log


def _from_cai(history: Record) -> list[Record]:
    return [
        {"create_date": history.get("created")},
        *(
            {
                "name": as_object(each.get("src")).get("name"),
                "is_user": as_flag(as_object(each.get("src")).get("is_human")),
                "mes": each["text"],
                "extra": _rest(each, "src", "tgt", "text"),
            }
            for each in _messages(history.get("msgs"), "text")
        ),
    ]
