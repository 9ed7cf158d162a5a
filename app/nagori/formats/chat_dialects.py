"""Other apps' chats, brought to the records of a SillyTavern log."""

import html
from typing import Any

from nagori.domain.i18n import _
from nagori.domain.tags import split_thoughts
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
    elif "chatLog" in fields:
        logs = [_from_accompany(fields)]
    elif "histories" in fields:
        listed = as_object(fields["histories"]).get("histories", fields["histories"])
        logs = [_from_cai(as_object(each)) for each in as_list(listed)]
    elif any("msg" in as_object(each) for each in as_list(fields.get("messages"))[:2]):
        logs = [_from_agnai(fields)]
    else:
        return None
    if not (logs := [log for log in logs if len(log) > 1]):
        raise FileFault(_("It is another app's chat, but holds no messages."))
    return [[header, *map(_with_reasoning, lines)] for header, *lines in logs]


def _with_reasoning(line: Record) -> Record:
    """These apps leave a model's thinking in its reply, where recall would take it for speech."""
    if line.get("is_user"):
        return line
    if swipes := as_list(line.get("swipes")):
        infos = as_list(line.get("swipe_info")) or [{}] * len(swipes)
        parted = [_parted(info | {"mes": it}) for it, info in zip(swipes, infos, strict=True)]
        texts = [info.pop("mes") for info in parted]
        line = line | {"swipes": texts, "swipe_info": parted}
    return _parted(line)


def _parted(line: Record) -> Record:
    thought, said = split_thoughts(line["mes"]) if isinstance(line["mes"], str) else ("", None)
    if said in (None, line["mes"]):
        return line
    return line | {"mes": said, "extra": as_object(line.get("extra")) | {"reasoning": thought}}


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


def _from_accompany(chat: Record) -> list[Record]:
    """Its "time lines" are the swipes of the last message. A deleted message is left out."""
    messages = _messages(chat["chatLog"], "content")
    kept = [it for it in messages if not as_flag(as_object(it.get("extension")).get("_deleted"))]
    lines = list(map(_accompany_line, kept))
    swipes = [it for it in as_list(chat.get("timeLines")) if "content" in as_object(it)]
    last = kept[-1] if kept else {}
    is_swiped = any(it["content"] == last.get("content") or _is_same(it, last) for it in swipes)
    if len(swipes) > 1 and is_swiped:
        infos = [
            _rest(it, "mes", "name", "is_user", "is_system") for it in map(_accompany_line, swipes)
        ]
        texts = [swipe["content"] for swipe in swipes]
        lines[-1] |= {"swipes": texts, "swipe_info": infos, "swipe_id": chat.get("timeLineIndex")}
    rest = _rest(chat, "chatLog", "timeLines", "timeLineIndex")
    return [{"chat_metadata": {"always_accompany": rest}}, *lines]


def _is_same(one: Record, other: Record) -> bool:
    return bool(one.get("id")) and one["id"] == other.get("id")


def _accompany_line(message: Record) -> Record:
    role = as_label(message.get("role"))
    rest = _rest(message, "name", "role", "content", "content_for_show", "time_stamp")
    # A file comes with all its bytes, which a log has no place for.
    rest["files"] = [_rest(as_object(it), "buffer") for it in as_list(message.get("files"))]
    return {
        "name": message.get("name"),
        "is_user": role == "user",
        "is_system": as_flag(as_object(message.get("extension")).get("_hidden")),
        "mes": message["content"],
        "send_date": message.get("time_stamp"),
        "extra": {name: it for name, it in rest.items() if it}
        | ({"type": "narrator"} if role in ("system", "tool") else {}),
    }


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
