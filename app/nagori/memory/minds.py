"""What features are given of the companion's memories."""

from typing import Protocol

from nagori.domain.chat import Scope
from nagori.domain.features import Turn
from nagori.domain.memory import Change, Step
from nagori.memory.archive import Archive
from nagori.memory.history import History
from nagori.memory.state import Memory


class Minds(Protocol):
    async def of(self, scope: Scope) -> Memory: ...

    async def seen(self, turn: Turn) -> Memory: ...

    async def history(self, scope: Scope) -> History: ...

    async def archive(self, character: str) -> Archive: ...

    async def commit(self, scope: Scope, *changes: Change) -> object: ...

    async def change(self, scope: Scope, *steps: Step, by: str = "user") -> object: ...
