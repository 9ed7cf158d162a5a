"""What was approved, and what was sent where. Neither record has a field for a chat's text.

Each way out of the process calls `record`. A process owns one home, so the records need no route.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, field

from nagori.domain.chat import Zoned, now
from nagori.domain.logs import AUTH, Public
from nagori.domain.model import Purpose
from nagori.domain.privacy import is_unrecorded

Verdict = Literal["allowed", "always", "partly", "denied", "unanswered", "revoked"]
Judge = Literal["owner", "rule", "boundary", "setting", "earlier", "script", "nobody"]


class Approval(Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: Zoned = field(default_factory=now)
    asked: str
    """A request's title, or a command. Secrets in it are masked before it is stored."""
    answer: Verdict
    by: Judge
    rule: str = ""
    chat: str = ""


class Sent(Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: Zoned = field(default_factory=now)
    purpose: Purpose
    host: str
    """With its port, and no more of the address; or a program's name, or a folder."""
    model: str = ""
    tool: str = ""
    size: int = 0
    """The bytes that went out; for a download, those to come in."""
    pictures: int = 0
    proxy: str = ""


Keeper = Callable[[Approval | Sent], None]

keepers: list[Keeper] = []
"""The last one takes the records."""


def record(entry: Approval | Sent) -> None:
    """Returns at once, from any thread."""
    if is_unrecorded():
        return
    if isinstance(entry, Approval):
        AUTH.note("A request was %s, by: %s", Public(entry.answer), Public(entry.by))
    for keep in keepers[-1:]:
        keep(entry)
