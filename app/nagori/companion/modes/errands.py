"""A delegate's reply. It is never a message: what it does is kept with the reply that sent it."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from nagori.companion.reply import Reply
from nagori.companion.self_cleaning import Sweep
from nagori.companion.sources import Connection
from nagori.domain.model import Finished, Request, Usage
from nagori.domain.tools import ToolUse
from nagori.prompt.layout import Prompt
from nagori.prompt.tool_rounds import abridged

KEPT_TOKENS = 1000
"""Of what it says between two tools."""


@dataclass(eq=False, kw_only=True)
class Errand(Reply):
    sender: Reply
    """The chat's reply, however many delegates stand between."""
    under: int
    """The place of the delegating call among the sender's uses of tools."""
    tell: Callable[[str], None]
    """Shows how it is getting on."""
    _told: int = 0

    @property
    def last_words(self) -> str:
        """Since it last used a tool."""
        return self.message.text[self._told :].strip()

    def grow(self, *, text: str = "", reasoning: str = "") -> None:
        self.grown = True
        self.message = replace(self.message, text=self.message.text + text)
        if words := self.last_words:
            self.tell(words[-300:].rpartition("\n")[2])

    async def stream(
        self, connection: Connection, request: Request, hear: Callable[[str], None] | None = None
    ) -> Finished:
        finished = await super().stream(connection, request, hear)
        if finished.usage:
            self.sender.update(usage=(self.sender.message.usage or Usage()) + finished.usage)
        return finished

    def use(self, use: ToolUse) -> Callable[..., None]:
        said, self._told = abridged(self.last_words, KEPT_TOKENS), len(self.message.text)
        kept = self.sender.use(replace(use, under=self.under, said=said))
        index = len(self.message.tool_uses)

        def show(**changes: object) -> None:
            nonlocal use
            use, uses = replace(use, **changes), self.message.tool_uses
            self.message = replace(self.message, tool_uses=(*uses[:index], use, *uses[index + 1 :]))
            if "title" in changes:
                self.tell(use.title)
            # The sender has not seen the files that its delegate read.
            if changes := {name: it for name, it in changes.items() if name != "saw"}:
                kept(**changes)

        show()
        return show


class Unswept(Sweep):
    """A delegate may hide nothing of the chat's context."""

    def catch_up(self, prompt: Prompt) -> Prompt | None:
        return None

    def notice(self) -> str:
        return ""

    async def obey(self, text: str) -> str:
        return ""
