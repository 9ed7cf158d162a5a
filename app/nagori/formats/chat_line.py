"""One line of a SillyTavern chat log: a message and its swipes, in both directions."""

import re
from collections import Counter
from datetime import datetime
from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec import Struct

from nagori.domain.chat import Attachment, Message, Swipes
from nagori.domain.model import Ending, Usage
from nagori.domain.tools import ToolUse
from nagori.formats.dates import read_date
from nagori.formats.loose import as_flag, as_list, as_number, as_object, as_text

Record = dict[str, Any]
Speaking = Literal["user", "assistant", "system"]

_LINE_FIELDS = frozenset(
    ("name", "is_user", "is_system", "mes", "swipes", "swipe_id", "swipe_info")
)
_SWIPE_FIELDS = ("send_date", "gen_started", "gen_finished", "extra")
_ASSET_NAME = re.compile(r"[0-9a-f]{8,64}\.[\w+.-]{1,40}")


class _Own(Struct, frozen=True, omit_defaults=True):
    """What SillyTavern has no field for. It travels as `extra.nagori`."""

    attachments: tuple[Attachment, ...] = ()
    usage: Usage | None = None
    ending: Ending | None = None
    tool_uses: tuple[ToolUse, ...] = ()
    actor: str = ""
    witnesses: tuple[str, ...] = ()
    # A log states these once a line, so they are set only on a swipe that differs.
    role: Speaking | None = None
    speaker: str | None = None
    hidden: bool | None = None


_NOTHING_OWN = _Own()


def is_line(record: Any) -> bool:
    return isinstance(record, dict) and ("mes" in record or "swipes" in record)


def role_of(record: Record) -> Speaking:
    if as_object(record.get("extra")).get("type") == "narrator":
        return "system"
    return "user" if as_flag(record.get("is_user")) else "assistant"


def read_line(record: Record, *, speaker: str, parent: str | None, at: datetime) -> Swipes:
    """The swipes in `record`. `at` is the time for a line that states none."""
    texts, chosen = _texts(record)
    infos = dict(enumerate(map(as_object, as_list(record.get("swipe_info")))))
    infos[chosen] = _shown_info(record, infos.get(chosen, {}))
    role, hidden = role_of(record), as_flag(record.get("is_system"))
    at = _take_date(infos[chosen]) or at
    seen: Counter[str] = Counter()
    messages = []
    for index, text in enumerate(texts):
        fields = dict(infos.get(index, {}))
        reasoning, model, own = _take_details(fields)
        words = f"{own.role or role}\0{text}".replace("\r\n", "\n")
        seen[words] += 1
        messages.append(
            Message(
                id=blake2b(f"{parent}\0{seen[words]}\0{words}".encode(), digest_size=8).hexdigest(),
                parent=parent,
                role=own.role or role,
                speaker=own.speaker or speaker,
                at=_take_date(fields) or at,
                text=text,
                hidden=hidden if own.hidden is None else own.hidden,
                attachments=own.attachments,
                reasoning=reasoning,
                model=model,
                usage=own.usage,
                ending=own.ending,
                tool_uses=own.tool_uses,
                actor=own.actor,
                witnesses=own.witnesses,
                extra=fields,
            )
        )
    return Swipes(tuple(messages), chosen)


def write_line(swipes: Swipes) -> Record:
    kept = swipes.kept
    shown = _info(kept, kept)
    record = {
        "name": kept.speaker,
        "is_user": kept.role == "user",
        "is_system": kept.hidden,
        "mes": kept.text,
        **{key: value for key, value in shown.items() if key not in _LINE_FIELDS},
    }
    if len(swipes.messages) > 1:
        infos = [_info(message, kept) for message in swipes.messages]
        infos[swipes.chosen] = {key: shown[key] for key in _SWIPE_FIELDS if key in shown}
        texts = [message.text for message in swipes.messages]
        record |= {"swipe_id": swipes.chosen, "swipes": texts, "swipe_info": infos}
    return record


def _words(value: Any) -> str:
    # Chub wraps each text in an object.
    return as_text(value.get("message", value) if isinstance(value, dict) else value)


def _texts(record: Record) -> tuple[list[str], int]:
    """Every swipe's text, and which is shown. Where they disagree, `mes` is what the user saw."""
    texts = [_words(each) for each in as_list(record.get("swipes"))]
    number = as_number(record.get("swipe_id"))
    chosen = number if isinstance(number, int) and 0 <= number < len(texts) else None
    if record.get("mes") is None:
        return texts or [""], chosen or 0
    shown = _words(record["mes"])
    if chosen is None or texts[chosen] != shown:
        if shown in texts:
            chosen = texts.index(shown)
        elif chosen is None:
            return [*texts, shown], len(texts)
    texts[chosen] = shown
    return texts, chosen


def _shown_info(record: Record, info: Record) -> Record:
    """The shown swipe's details. The line repeats them, and its copy is the fresher one."""
    fields = info | {key: value for key, value in record.items() if key not in _LINE_FIELDS}
    if isinstance(info.get("extra"), dict):
        fields["extra"] = info["extra"] | as_object(record.get("extra"))
    return fields


def _take_date(fields: Record) -> datetime | None:
    """Remove the date and return it. One that cannot be read stays, for an export to give back."""
    if not fields.get("send_date"):
        fields.pop("send_date", None)
        return None
    if at := read_date(fields["send_date"]):
        del fields["send_date"]
    return at


def _take_details(fields: Record) -> tuple[str, str, _Own]:
    """Remove the reasoning, the model and Nagori's own fields from `extra`, and return them."""
    details = dict(as_object(fields.pop("extra", None)))
    reasoning, model = as_text(details.pop("reasoning", "")), as_text(details.pop("model", ""))
    if details.get("type") == "narrator":
        del details["type"]
    own = _read_own(details["nagori"]) if "nagori" in details else None
    if own:
        del details["nagori"]
    if details:
        fields["extra"] = details
    return reasoning, model, own or _NOTHING_OWN


def _read_own(value: Any) -> _Own | None:
    try:
        own = msgspec.convert(value, _Own)
    except msgspec.ValidationError:
        return None
    # A log is untrusted, and must not point outside the character's own assets.
    return own if all(_ASSET_NAME.fullmatch(each.file) for each in own.attachments) else None


def _info(message: Message, kept: Message) -> Record:
    own = _Own(
        attachments=tuple(it for it in message.attachments if not (it.is_screen or it.is_page)),
        usage=message.usage,
        ending=message.ending,
        tool_uses=message.tool_uses,
        actor=message.actor,
        witnesses=message.witnesses,
        role=message.role if message.role != kept.role else None,
        speaker=message.speaker if message.speaker != kept.speaker else None,
        hidden=message.hidden if message.hidden != kept.hidden else None,
    )
    details = {
        "reasoning": message.reasoning,
        "model": message.model,
        "type": "narrator" if message.role == "system" else "",
        "nagori": msgspec.to_builtins(own),
    }
    stated = {key: value for key, value in details.items() if value}
    extra = as_object(message.extra.get("extra")) | stated
    return {"send_date": message.at.isoformat(), **message.extra, "extra": extra}
