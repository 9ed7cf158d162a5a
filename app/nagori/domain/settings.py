"""A setting is a record, declared once; its control and its validation are derived from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeGuard, TypeVar

T = TypeVar("T", bool, int, float, str)


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    key: str
    title: str
    default: T
    help: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each allowed value with its title."""
    bounds: tuple[float, float] | None = None
    step: float = 1

    def accepts(self, value: object) -> TypeGuard[T]:
        if self.bounds:
            kinds = (int, float) if isinstance(self.default, float) else (int,)
            low, high = self.bounds
            return isinstance(value, kinds) and not isinstance(value, bool) and low <= value <= high
        return type(value) is type(self.default) and (not self.choices or value in self.choices)


AnySetting = Setting[bool] | Setting[int] | Setting[float] | Setting[str]


class SettingValues(Protocol):
    def get(self, setting: Setting[T]) -> T: ...
