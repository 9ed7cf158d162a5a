"""The tokens that a chat's replies have used, added up as its log is replayed."""

from msgspec import Struct

from nagori.domain.chat import Message
from nagori.domain.model import Usage

RECENT_REPLIES = 16


class Spending(Struct):
    total: Usage = Usage()
    """Of every reply made in this chat, whether it was kept or not."""
    recent: dict[str, Usage] = {}
    """By reply. An edit repeats its reply's usage, while Continue brings a new one."""

    def count(self, message: Message, *, is_revision: bool) -> None:
        if not (usage := message.usage):
            return
        if is_revision and self.recent.get(message.id, usage) == usage:
            return
        self.total += usage
        self.recent[message.id] = usage
        if len(self.recent) > RECENT_REPLIES:
            del self.recent[next(iter(self.recent))]
