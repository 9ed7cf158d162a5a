"""What the web's tools share: how one is declared, and how a page reaches the model."""

import inspect
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool, Turn
from nagori.domain.model import ToolSpec
from nagori.domain.settings import Setting
from nagori.features.web.outing import outing_of
from nagori.prompt.pages import fenced, fitting, inert
from nagori.web.access import WebAccess

if TYPE_CHECKING:
    from nagori.web.reading import Page

FRAME_TOKENS = 150
"""For the words around a page."""

_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Kit:
    switch: Setting[bool]

    def __init__(self, access: WebAccess, turn: Turn) -> None:
        self.access, self.outing = access, outing_of(access, turn)

    def tool(self, method: Callable[..., Awaitable[str]], body: str = "") -> Tool:
        """The method takes a `Call` and its own arguments. Its docstring is for the model."""
        own = list(inspect.signature(method).parameters.values())[1:]
        name, required = method.__name__, [it.name for it in own if it.default is it.empty]
        properties = {it.name: {"type": _TYPES[it.annotation]} for it in own}
        fields = [
            (it.name, it.annotation, msgspec.NODEFAULT if it.name in required else it.default)
            for it in own
        ]

        async def run(call: Call) -> str:
            self.check_switch(call)
            given = {key: value for key, value in call.arguments.items() if value is not None}
            try:
                arguments = msgspec.convert(given, msgspec.defstruct(name, fields), strict=False)
            except ValueError as error:
                raise NagoriError(f"Wrong arguments for {name}: {error}.") from None
            try:
                return await method(call, **msgspec.structs.asdict(arguments))
            except NagoriError as error:
                # A server can put its own words into an error.
                error.args = (inert(str(error)),)
                raise

        schema = {"type": "object", "properties": properties, "required": required}
        return Tool(ToolSpec(name, " ".join((method.__doc__ or "").split()), schema), run, body)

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
