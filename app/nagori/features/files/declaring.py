"""A tool is a typed function. Its schema, its checks and its description are derived from that."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool
from nagori.domain.model import ToolSpec
from nagori.domain.settings import Setting
from nagori.features.files.bench import Bench

Run = Callable[..., Awaitable[str]]

_HARMLESS = {"description", "explanation", "overwrite", "reason"}
_SCHEMAS: dict[object, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    list[str]: {"type": "array", "items": {"type": "string"}},
}


@dataclass(frozen=True)
class Declared:
    switch: Setting[bool]
    run: Run
    spec: ToolSpec
    shape: type[msgspec.Struct]
    options: dict[str, Any]

    def at(self, bench: Bench) -> Tool:
        async def run(call: Call) -> str:
            # The owner may switch a tool off while a reply is under way.
            if not call.turn.settings.get(self.switch):
                raise NagoriError(f"{self.spec.name} has been switched off.")
            given = {name: value for name, value in call.arguments.items() if value is not None}
            # Ignoring `append` or `dry_run` would do something other than what was meant.
            if unknown := given.keys() - self.spec.parameters["properties"].keys() - _HARMLESS:
                known = ", ".join(self.spec.parameters["properties"]) or "none"
                raise NagoriError(
                    f"There is no argument {min(unknown)}. The arguments are: {known}."
                )
            try:
                arguments = msgspec.convert(given, self.shape, strict=False)
            except ValueError as error:
                raise NagoriError(f"Wrong arguments for {self.spec.name}: {error}.") from None
            return await self.run(bench, call, **msgspec.structs.asdict(arguments))

        kit = self.switch.key.removeprefix("files.")
        return Tool(self.spec, run, kit=kit, **self.options)


def tool(switch: Setting[bool], **options: Any) -> Callable[[Run], Declared]:
    """The function takes a `Bench`, a `Call` and its own arguments. `options` are `Tool`'s."""

    def declare(run: Run) -> Declared:
        own = list(inspect.signature(run).parameters.values())[2:]
        required = [it.name for it in own if it.default is it.empty]
        properties = {it.name: _SCHEMAS[it.annotation] for it in own}
        schema = {"type": "object", "properties": properties, "required": required}
        fields = [
            (it.name, it.annotation, msgspec.NODEFAULT if it.name in required else it.default)
            for it in own
        ]
        spec = ToolSpec(run.__name__, " ".join((run.__doc__ or "").split()), schema)
        return Declared(switch, run, spec, msgspec.defstruct(spec.name, fields), options)

    return declare
