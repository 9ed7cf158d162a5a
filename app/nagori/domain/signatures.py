"""A tool's schema, checks and description, derived from a typed function."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.model import ToolSpec

_SCHEMAS: dict[object, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    list[str]: {"type": "array", "items": {"type": "string"}},
}


class Signature:
    """The model gives the parameters that follow `call`, and reads the docstring."""

    def __init__(self, function: Callable[..., object]) -> None:
        parameters = inspect.signature(function).parameters
        own = list(parameters.values())[list(parameters).index("call") + 1 :]
        required = [it.name for it in own if it.default is it.empty]
        properties = {it.name: _SCHEMAS[it.annotation] for it in own}
        schema = {"type": "object", "properties": properties, "required": required}
        fields = [
            (it.name, it.annotation, msgspec.NODEFAULT if it.name in required else it.default)
            for it in own
        ]
        self.spec = ToolSpec(function.__name__, " ".join((function.__doc__ or "").split()), schema)
        self._shape = msgspec.defstruct(self.spec.name, fields)

    def arguments(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Each of its declared type. A null counts as left out."""
        stated = {name: value for name, value in given.items() if value is not None}
        try:
            return msgspec.structs.asdict(msgspec.convert(stated, self._shape, strict=False))
        except ValueError as error:
            raise NagoriError(f"Wrong arguments for {self.spec.name}: {error}.") from None
