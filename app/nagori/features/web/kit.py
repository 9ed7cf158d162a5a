"""What the web's tools share: how one is declared, and how a page reaches the model."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool, Turn
from nagori.domain.settings import Setting
from nagori.domain.signatures import Signature
from nagori.features.web.outing import outing_of
from nagori.prompt.pages import fenced, fitting, inert
from nagori.web.access import WebAccess

if TYPE_CHECKING:
    from nagori.web.reading import Page

FRAME_TOKENS = 150
"""For the words around a page."""


class Kit:
    switch: Setting[bool]

    def __init__(self, access: WebAccess, turn: Turn) -> None:
        self.access, self.outing = access, outing_of(access, turn)

    def tool(self, method: Callable[..., Awaitable[str]], body: str = "") -> Tool:
        """The method takes a `Call` and its own arguments. Its docstring is for the model."""
        signature = Signature(method)

        async def run(call: Call) -> str:
            self.check_switch(call)
            arguments = signature.arguments(call.arguments)
            try:
                return await method(call, **arguments)
            except NagoriError as error:
                # A server can put its own words into an error.
                error.args = (inert(str(error)),)
                raise

        return Tool(signature.spec, run, body)

    def check_switch(self, call: Call) -> None:
        """The owner may switch it off while a reply is under way."""
        if not call.turn.settings.get(self.switch):
            raise NagoriError("This tool has been switched off.")

    async def shown(self, call: Call, page: "Page", text: str, start: int, again: str) -> str:
        """As much of `text` as there is room for. `again` is the tool that gives the rest."""
        call.turn.has_read_web = True
        if start and not 0 < start < len(text):
            raise NagoriError(f"start must be below {len(text)}, the length of the page.")
        source = self.outing.source(page.url, page.title, is_read=True)
        call.show(sources=(source,))
        head = f"[{source.number}] {source.title}\n{page.url[:300]}\n\n"
        whole = fitting(head + text[start:], max(100, call.room - FRAME_TOKENS))
        end = start + max(1, len(whole) - len(head))
        rest = f" That was up to {end} of {len(text)} characters. For more: {again}, start={end}."
        return f"{fenced(whole)}\nCite this page as [{source.number}].{rest * (end < len(text))}"
