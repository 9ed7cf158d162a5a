"""Declaring a file tool: a typed function, under one of the owner's switches."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool
from nagori.domain.settings import Setting
from nagori.domain.signatures import Signature
from nagori.features.files.bench import Bench

Run = Callable[..., Awaitable[str]]

_HARMLESS = {"description", "explanation", "overwrite", "reason"}


@dataclass(frozen=True)
class Declared:
    switch: Setting[bool]
    run: Run
    signature: Signature
    options: dict[str, Any]

    def at(self, bench: Bench) -> Tool:
        spec = self.signature.spec

        async def run(call: Call) -> str:
            # The owner may switch a tool off while a reply is under way.
            if not call.turn.settings.get(self.switch):
                raise NagoriError(f"{spec.name} has been switched off.")
            given = {name for name, value in call.arguments.items() if value is not None}
            # Ignoring `append` or `dry_run` would do something other than what was meant.
            if unknown := given - spec.parameters["properties"].keys() - _HARMLESS:
                known = ", ".join(spec.parameters["properties"]) or "none"
                raise NagoriError(
                    f"There is no argument {min(unknown)}. The arguments are: {known}."
                )
            return await self.run(bench, call, **self.signature.arguments(call.arguments))

        return Tool(spec, run, kit=self.switch.key.removeprefix("files."), **self.options)


def tool(switch: Setting[bool], **options: Any) -> Callable[[Run], Declared]:
    """The function takes a `Bench`, a `Call` and its own arguments. `options` are `Tool`'s."""
    return lambda run: Declared(switch, run, Signature(run), options)
