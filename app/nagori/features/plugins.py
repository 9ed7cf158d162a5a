"""The text that plugins' programs have pushed, for as long as it lives."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature, Room, Turn
from nagori.domain.i18n import N_, _
from nagori.domain.pieces import Piece
from nagori.domain.plugins import Push
from nagori.prompt.tokens import estimate_tokens

MOST_KEYS = 16


@dataclass(eq=False)
class Pushed:
    plugin: str
    """Its name."""
    push: Push
    until: float
    used_at: tuple[str, int] | None = None
    """The chat and position of the reply that used it up. Another try there sees it again."""

    @property
    def seconds_left(self) -> float:
        # The wall clock, since the monotonic one stands still while some systems sleep.
        return self.until - time.time()


class PluginTexts(Feature):
    id, title = "plugins", N_("Text from plugins")
    help = N_("Add to the prompt what the plugins that you approved have pushed.")

    def __init__(self) -> None:
        self._pushed: dict[str, dict[str, Pushed]] = {}
        self._shown = WeakKeyDictionary[Turn, list[Pushed]]()

    def of(self, plugin_id: str) -> list[Pushed]:
        return [it for it in self._pushed.get(plugin_id, {}).values() if it.seconds_left > 0]

    def take(self, plugin_id: str, name: str, push: Push) -> None:
        kept = {it.push.key: it for it in self.of(plugin_id) if it.push.key != push.key}
        if push.content.strip():
            if len(kept) >= MOST_KEYS:
                kept = {key: it for key, it in kept.items() if not it.used_at}
            if len(kept) >= MOST_KEYS:
                message = _("A plugin may hold {count} texts at a time.")
                raise NagoriError(message.format(count=MOST_KEYS))
            kept[push.key] = Pushed(name, push, time.time() + push.ttl)
        self._pushed[plugin_id] = kept

    def drop(self, plugin_id: str) -> None:
        self._pushed.pop(plugin_id, None)

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        living = [it for plugin_id in self._pushed for it in self.of(plugin_id)]
        due = [it for it in living if it.used_at in (None, (turn.chat, turn.length))]
        self._shown[turn] = shown = []
        pieces, tokens = [], room.tokens
        for pushed in due:
            text = f"From the plugin “{pushed.plugin}”:\n{pushed.push.content}"
            if (cost := estimate_tokens(text) + 8) <= tokens:
                tokens -= cost
                shown.append(pushed)
                pieces.append(
                    Piece(text=text, origin=self.id, segment="below", label=pushed.plugin)
                )
        return pieces

    async def after_reply(self, turn: Turn, reply: Message) -> None:
        for pushed in self._shown.pop(turn, ()):
            if pushed.push.once:
                pushed.used_at = turn.chat, turn.length
