"""Following a project whose folder was moved or renamed."""

from nagori.companion.companion import Companion
from nagori.memory.project_tables import moving


async def relocate(companion: Companion, old: str, new: str) -> None:
    """Chats, tables, hand-offs and boundaries go along. Rules for commands stay: they are trust."""
    await companion.handoffs.relocate(old, new)
    for character in companion.characters.all:
        shelf = await companion.library.shelf(character.id)
        summaries = [it for it in shelf.summaries.values() if it.scope.project == old]
        for scope in {it.scope for it in summaries}:
            if steps := moving(await companion.memories.of(scope), old, new):
                await companion.memories.change(scope, *steps, by="project")
        for summary in summaries:
            await companion.replies.stop(summary.id)
            await companion.chats.set_project(await shelf.open(summary.id), new)
