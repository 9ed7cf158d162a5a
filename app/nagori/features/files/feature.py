"""The feature itself. The tools are imported only when a chat has a project."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.domain.chat import OWNER, Message
from nagori.domain.features import Feature, Room, Tool, Turn
from nagori.domain.i18n import N_
from nagori.domain.pieces import Piece
from nagori.features.files.options import READ
from nagori.memory.minds import Minds
from nagori.memory.options import MEMORY, TABLES
from nagori.memory.places import project_mark, project_of
from nagori.memory.project_tables import opening
from nagori.workspace.folder import Folder
from nagori.workspace.projects import Projects

if TYPE_CHECKING:
    from nagori.workspace.checkpoints import Fate

MOST_GUIDE_TOKENS = 8000
KNOWN_MESSAGES = 200

_TOOL_MODULES = ("reading", "writing", "moving", "running", "planning")


class Files(Feature):
    id = "files"
    title = N_("File tools")
    help = N_("In a project's chat, lets the character read and change the project's files.")

    def __init__(
        self, projects: Projects, minds: Minds, key_variables: Callable[[], Collection[str]]
    ) -> None:
        self._projects, self._minds, self._key_variables = projects, minds, key_variables

    def _folder(self, turn: Turn) -> Folder | None:
        project = turn.scope.project
        return Folder(Path(project)) if project and turn.scope.audience == OWNER else None

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        if not (folder := self._folder(turn)):
            return ()
        folder = await self._projects.folder(folder.root)
        modules = await asyncio.to_thread(
            lambda: [import_module(f"{__package__}.{name}") for name in _TOOL_MODULES]
        )
        from nagori.features.files.bench import Bench
        from nagori.features.files.knowledge import Knowledge

        await self._open_tables(turn)
        known = await asyncio.to_thread(lambda: Knowledge(_so_far(turn, KNOWN_MESSAGES)))
        bench = Bench(folder, self._projects, known, self._key_variables())
        declared = (each for module in modules for each in module.TOOLS)
        return [each.at(bench) for each in declared if turn.settings.get(each.switch)]

    async def _open_tables(self, turn: Turn) -> None:
        if turn.settings.get(MEMORY) and turn.settings.get(TABLES):
            memory = await self._minds.of(turn.scope)
            if steps := opening(memory, str(turn.scope.project)):
                await self._minds.change(turn.scope, *steps, by="project")

    async def macros(self, turn: Turn) -> Mapping[str, str]:
        if not (folder := self._folder(turn)):
            return {}
        from nagori.features.files.briefing import top_level

        may_list = turn.settings.get(READ) and await asyncio.to_thread(folder.root.is_dir)
        tree = await asyncio.to_thread(top_level, folder) if may_list else ""
        return {"workspace_root": str(folder.root), "workspace_tree": tree}

    async def pieces(self, turn: Turn) -> Sequence[Piece]:
        if not (folder := self._folder(turn)):
            return ()
        from nagori.features.files import briefing

        texts, mark = [briefing.setting(folder)], project_mark(turn.scope.project)
        own = [it.table for it in turn.sheets if project_of(it.table.key) == mark]
        if (numbers := [f"#{it.number}" for it in own if it.enabled]) and not turn.compact:
            texts.append(briefing.REMEMBERING.format(numbers=", ".join(numbers)))
        if turn.context and turn.settings.get(READ):
            tokens = min(MOST_GUIDE_TOKENS, turn.context // 6)
            place = (self._projects, folder, folder.root)
            texts.append(await asyncio.to_thread(briefing.guide_in, *place, tokens))
        text = "\n\n".join(filter(None, texts))
        return [Piece(text=text, origin=self.id, segment="above", order=50)]

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        if not self._folder(turn):
            return ()
        from nagori.features.files import briefing
        from nagori.prompt.tool_rounds import abridged

        def fate(reply: Message) -> "Fate | None":
            return self._projects.checkpoint(reply.id).fate

        def written() -> list[str]:
            messages, texts = _so_far(turn, briefing.LOOK_BACK), []
            if "[ ]" in (todo := briefing.todo_list(messages)):
                texts.append(f"Your to-do list:\n{todo}")
            if last := next((it for it in reversed(messages[-4:]) if it.tool_uses), None):
                texts.append(briefing.trace(last, fate(last)))
            later = range(turn.length + turn.is_continuing, len(turn.history))
            dropped = turn.history.read(later[: briefing.LOOK_BACK])
            return texts + briefing.leftovers([it for it in dropped if fate(it) == "made"])

        texts = await asyncio.to_thread(written)
        tokens = room.tokens // (2 * len(texts) or 1)
        return [
            Piece(text=abridged(text, tokens), origin=self.id, segment="below", order=15)
            for text in texts
        ]


def _so_far(turn: Turn, count: int) -> list[Message]:
    """The last messages, with the reply itself if it is being continued."""
    return list(turn.history.read(range(turn.length + turn.is_continuing)[-count:]))
