"""SillyTavern's sets of quick replies, in their first and second versions."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from nagori.domain.i18n import _
from nagori.domain.quick_replies import MOST_QUICK_REPLIES, QuickReply
from nagori.formats.faults import check_count
from nagori.formats.loose import as_flag, as_list, as_name, as_object, as_text
from nagori.formats.shapes import Fields

MOST_NAMED = 5


class QuickReplyFile(Struct, frozen=True):
    name: str
    replies: tuple[QuickReply, ...]
    warnings: tuple[str, ...] = ()


def is_quick_replies(document: Any) -> bool:
    return bool(as_object(document).keys() & {"qrList", "quickReplySlots"})


def read_quick_replies(document: Any, name: str) -> QuickReplyFile:
    fields = as_object(document)
    items = as_list(fields.get("qrList") or fields.get("quickReplySlots"))
    check_count(len(items), MOST_QUICK_REPLIES)
    texts = [(it, as_text(it.get("message") or it.get("mes"))) for it in map(as_object, items)]
    found = [(_reply(fields, it, text), text.lstrip()[:1]) for it, text in texts if text.strip()]
    plain = tuple(reply for reply, first in found if first != "/")
    commands = [reply.title[:40] for reply, first in found if first == "/"]
    runs_itself = any(_runs_itself(it) for it, text in texts if text.lstrip()[:1] not in "/")
    warnings = tuple(_warnings(commands, runs_itself))
    return QuickReplyFile(as_name(fields.get("name")) or name, plain, warnings)


def _either(fields: Fields, *names: str) -> bool:
    return any(as_flag(fields.get(name)) for name in names)


def _reply(whole: Fields, item: Fields, text: str) -> QuickReply:
    label = as_name(item.get("label")) or as_name(text)[:40]
    if _either(whole, "injectInput", "AutoInputInject") and "{{input}}" not in text.lower():
        is_before = _either(whole, "placeBeforeInput", "placeBeforeInputEnabled")
        text = text + " {{input}}" if is_before else "{{input}} " + text
    sends = not _either(whole, "disableSend", "quickActionEnabled")
    return QuickReply(label, text, sends, not _either(item, "isHidden", "hidden"))


def _runs_itself(item: Fields) -> bool:
    return _either(item, *(it for it in item if it.startswith(("execute", "autoExecute"))))


def _warnings(commands: list[str], runs_itself: bool) -> Iterator[str]:
    if commands:
        names = ", ".join(commands[:MOST_NAMED]) + " …" * (len(commands) > MOST_NAMED)
        message = _("Nagori runs no slash commands, so these were left out ({count}): {names}")
        yield message.format(count=len(commands), names=names)
    if runs_itself:
        yield _("Quick replies that ran by themselves now wait for a click.")
