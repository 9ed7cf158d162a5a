"""A memory's readable files."""

from dataclasses import dataclass

from nagori.companion.characters import Characters
from nagori.companion.events import Events
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.memories import Memories
from nagori.store.home import Home


@dataclass
class MemoryFiles:
    home: Home
    memories: Memories
    library: Library
    characters: Characters
    jobs: Jobs
    events: Events

    async def open(self) -> None:
        pass

    async def put_away(self, character: str) -> None:
        pass

    async def close(self) -> None:
        pass
