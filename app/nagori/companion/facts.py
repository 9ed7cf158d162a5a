"""Finding, keeping and forgetting facts."""

from dataclasses import dataclass

from nagori.companion.chats import Chats
from nagori.companion.events import Events
from nagori.companion.jobs import Jobs
from nagori.companion.library import Library
from nagori.companion.memories import Memories
from nagori.companion.sources import Sources
from nagori.companion.staging import Staging
from nagori.domain.features import Feature


@dataclass
class Facts:
    memories: Memories
    library: Library
    chats: Chats
    staging: Staging
    sources: Sources
    jobs: Jobs
    events: Events

    def features(self) -> list[Feature]:
        return []
