"""Keeping each memory's readable files up to date, and taking in what is edited by hand."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nagori.companion.characters import Characters
from nagori.companion.events import (
    CharactersChanged,
    ChatChanged,
    Events,
    MemoryChanged,
    MemoryFilesChanged,
)
from nagori.companion.jobs import Jobs, explained
from nagori.companion.library import Library
from nagori.companion.memories import Memories
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Change
from nagori.domain.progress import in_thread
from nagori.memory.files import paths
from nagori.memory.files.edits import Reading
from nagori.memory.files.projection import paths_of
from nagori.memory.folder import Folder
from nagori.memory.state import Memory
from nagori.store.files import replace_file
from nagori.store.home import Home

if TYPE_CHECKING:
    from nagori.memory.mind import Mind

T = TypeVar("T")

BEAT_SECONDS = 1.0
"""Changes are gathered for this long, and the tables and the hot layer looked at this often."""
SURVEY_SECONDS = 15.0
"""Between looks at all the files, of which a long life has thousands."""
MOST_NOTICES = 3

log = logging.getLogger(__name__)


@dataclass
class _Watch:
    scope: Scope
    folder: Folder
    is_due: bool = True
    surveyed: float | None = None
    looked: float = 0
    fault: str = ""
    saves: dict[str, tuple[str, Change]] = field(default_factory=dict)
    """Each file's last edit, with the seal of the text that it was made to."""
    busy: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class MemoryFiles:
    home: Home
    memories: Memories
    library: Library
    characters: Characters
    jobs: Jobs
    events: Events

    def __post_init__(self) -> None:
        self._watches: dict[Scope, _Watch] = {}
        self._stirred: set[Scope] = set()
        self._chatted: set[str] = set()
        self._away: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_open = False

    async def open(self) -> None:
        self.memories.before_reading = self._before_reading
        self.events.on(MemoryChanged, lambda event: self._stirred.add(_whole(event.scope)))
        self.events.on(ChatChanged, lambda event: self._chatted.add(event.character))
        self.events.on(CharactersChanged, self._see_who_left)
        self._is_open = True
        self._wind()

    def folder(self, scope: Scope) -> Path:
        return self.home.memory(scope.character) / paths.folder_of(*scope.circle)

    def broken(self, scope: Scope) -> Mapping[str, str]:
        """Why each file that could not be read could not, by its path."""
        watch = self._watches.get(_whole(scope))
        return {path: it.cause for path, it in watch.folder.broken.items()} if watch else {}

    async def refresh(self, scope: Scope) -> list[str]:
        """Take in every edit and write every file now, and list their paths."""
        watch = await self._watch(scope)
        await self._whole_way(self._sync(watch, everywhere=True, writes=True, even_empty=True))
        listed = await asyncio.to_thread(paths_of, await self._memory(watch))
        return sorted({*listed, *watch.folder.broken})

    async def read(self, scope: Scope, path: str) -> str:
        from nagori.companion.hand_edits import text_in

        return await asyncio.to_thread(text_in, self.folder(scope) / path)

    async def save(self, scope: Scope, path: str, text: str) -> None:
        """As if it were edited by hand. Text that could not be read back is refused."""
        from nagori.companion.hand_edits import change_from, document_in

        watch = await self._watch(scope)

        async def save() -> None:
            async with watch.busy:
                await self._take_edits(watch, everywhere=True)
                document = await asyncio.to_thread(document_in, path, text)
                await asyncio.to_thread(change_from, path, document, await self._reading(watch))
                await asyncio.to_thread(replace_file, watch.folder.root / path, text.encode())
            await self._sync(watch, everywhere=True, writes=True)

        await self._whole_way(save())

    async def set_aside(self, scope: Scope, path: str) -> Path:
        """Move a broken file to the trash and say where. It is written afresh from the ledger."""
        watch = await self._watch(scope)
        async with watch.busy:
            if path not in watch.folder.broken:
                raise NagoriError(_("That file can be read again, so it was left where it is."))
            trashed = await asyncio.to_thread(watch.folder.set_aside, path)
        await self.refresh(scope)
        return trashed

    async def repair(self, scope: Scope) -> list[str]:
        """Check every file and mend what code can. Each line is something found or done."""
        watch = await self._watch(scope)

        async def repair() -> list[str]:
            async with watch.busy:
                lines = await self._take_edits(watch, everywhere=True, tells=False)
                lines += [await self._mend(watch, path) for path in watch.folder.broken]
            await self._sync(watch, everywhere=True, writes=True)
            return lines

        lines = await self._whole_way(repair())
        message = _("Line {line} of {file} is damaged. It is skipped, and left in place.")
        damaged = (await self._mind(watch)).ledger.damaged
        return lines + [message.format(line=line, file=path) for path, line in damaged]

    async def _mend(self, watch: _Watch, path: str) -> str:
        from nagori.companion.hand_edits import mended_change

        file, reading = watch.folder.root / path, await self._reading(watch)
        change = await asyncio.to_thread(mended_change, file, path, reading)
        if change is None and path not in paths.INDEXES:
            return _broken_line(path, watch)
        if change and change.steps:
            await self.memories.commit(watch.scope, change)
        await asyncio.to_thread(watch.folder.set_aside, path)
        return _("{file} was mended. The broken file is in the trash folder.").format(file=path)

    async def put_away(self, character: str) -> None:
        """Bring a character's files up to date, and leave the folder alone from now on."""
        await self._settle()
        self._away.add(character)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._watches = {it: watch for it, watch in self._watches.items() if self._is_here(it)}

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            if self._timer:
                self._timer.cancel()
            await self._settle()

    async def _settle(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._whole_way(self._beat())

    def _see_who_left(self, event: CharactersChanged) -> None:
        self._away = set(filter(self.characters.get, self._away))

    def _is_here(self, scope: Scope) -> bool:
        return scope.character not in self._away and bool(self.characters.get(scope.character))

    def _wind(self) -> None:
        def beat() -> None:
            self._start(self._beat()).add_done_callback(lambda _task: self._wind())

        if self._is_open:
            self._timer = asyncio.get_running_loop().call_later(BEAT_SECONDS, beat)

    def _start(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        # Not a job, since a command waits for those to end, and watching never does.
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _whole_way(self, work: Coroutine[Any, Any, T]) -> T:
        """A thread outlives a cancelled caller, and so must the work that holds its folder."""
        return await asyncio.shield(self._start(work))

    async def _beat(self) -> None:
        while self._chatted:
            character = self._chatted.pop()
            if self._is_here(Scope(character)) and self.home.memory(character).exists():
                try:
                    circles = (await self.library.mind(character)).circles
                except NagoriError as error:
                    log.warning("%s", error)
                else:
                    self._stirred |= {Scope(character, *circle) for circle in circles}
        while self._stirred:
            (await self._watch(self._stirred.pop())).is_due = True
        for watch in list(self._watches.values()):
            is_time = time.monotonic() - (watch.surveyed or 0) > SURVEY_SECONDS
            await self._try_sync(watch, everywhere=is_time, writes=True)

    async def _before_reading(self, scope: Scope) -> None:
        watch = await self._watch(scope)
        is_time = time.monotonic() - watch.looked > BEAT_SECONDS / 4 and not watch.busy.locked()
        if self._is_open and (watch.surveyed is None or is_time):
            await self._whole_way(self._try_sync(watch, everywhere=False, writes=False))

    async def _watch(self, scope: Scope) -> _Watch:
        if (scope := _whole(scope)) not in self._watches:
            folder = await asyncio.to_thread(Folder, self.home, self.folder(scope))
            self._watches.setdefault(scope, _Watch(scope, folder))
        return self._watches[scope]

    async def _try_sync(self, watch: _Watch, *, everywhere: bool, writes: bool) -> None:
        """The files are only a view, so their trouble costs no turn. It is told once."""
        try:
            await self._sync(watch, everywhere=everywhere, writes=writes)
        except Exception as error:
            if watch.fault != (fault := str(error)):
                watch.fault = fault
                self.events.fault(explained(error))

    async def _sync(
        self, watch: _Watch, *, everywhere: bool, writes: bool, even_empty: bool = False
    ) -> None:
        async with watch.busy:
            if not self._is_here(watch.scope):
                return
            await self._take_edits(watch, everywhere=everywhere)
            if not (writes and (watch.is_due or everywhere)):
                return
            watch.is_due, memory = False, await self._memory(watch)
            if not watch.folder.follow(changes := await self._changes(watch)):
                await self._take_edits(watch, everywhere=True)
                memory = await self._memory(watch)
            if not (changes or even_empty or watch.folder.root.exists()):
                return
            with self.jobs.watched() as report:
                if await in_thread(partial(watch.folder.write, memory), report):
                    self.events.emit(MemoryFilesChanged(watch.scope))
            watch.fault = ""

    async def _take_edits(
        self, watch: _Watch, *, everywhere: bool, tells: bool = True
    ) -> list[str]:
        """Say in a line each what was found, but for what is broken."""
        folder, is_first = watch.folder, watch.surveyed is None
        if is_first:
            memory = await self._memory(watch)
            folder.follow(await self._changes(watch))
            await asyncio.to_thread(folder.adopt, memory)
        stamps, gone = await asyncio.to_thread(folder.look, everywhere=everywhere or is_first)
        message = _("{file} was missing, and is written again. Deleting a file forgets nothing.")
        lines = [message.format(file=path) for path in gone]
        lines += await self._take(watch, stamps) if stamps else []
        watch.looked = time.monotonic()
        watch.surveyed = watch.looked if everywhere or is_first else watch.surveyed
        watch.is_due |= bool(stamps or gone)
        for line in lines[:MOST_NOTICES] if tells else ():
            self.events.notify(line)
        broken = [path for path in stamps if path in folder.broken]
        for path in broken[:MOST_NOTICES] if tells else ():
            self.events.fault(NagoriError(_broken_line(path, watch)))
        if broken:
            self.events.emit(MemoryFilesChanged(watch.scope))
        return lines

    async def _take(self, watch: _Watch, stamps: Mapping[str, str]) -> list[str]:
        from nagori.companion.hand_edits import read_edits

        folder, reading = watch.folder, await self._reading(watch)
        documents, changes = await asyncio.to_thread(
            read_edits, folder, stamps, reading, watch.saves
        )
        if changes:
            await self.memories.commit(watch.scope, *changes)
        edited = await asyncio.to_thread(folder.note_taken, documents, stamps)
        taken = _("Your edit of {file} is now part of memory.")
        index = _("{file} is worked out from the other files, so it was written again.")
        return [
            *(taken.format(file=path) for path in dict.fromkeys(change.note for change in changes)),
            *(index.format(file=path) for path in edited if path in paths.INDEXES),
        ]

    async def _mind(self, watch: _Watch) -> "Mind":
        return await self.library.mind(watch.scope.character)

    async def _memory(self, watch: _Watch) -> Memory:
        return await (await self._mind(watch)).memory(watch.scope)

    async def _changes(self, watch: _Watch) -> Sequence[Change]:
        return (await self._mind(watch)).history(watch.scope).changes

    async def _reading(self, watch: _Watch) -> Reading:
        memory = await self._memory(watch)
        changes = list(await self._changes(watch))
        ever = await asyncio.to_thread(lambda: {it.id for each in changes for it in each.added()})
        return Reading(memory, ever, now().date())


def _whole(scope: Scope) -> Scope:
    """A project's chats share their universe's memory."""
    return Scope(scope.character, *scope.circle)


def _broken_line(path: str, watch: _Watch) -> str:
    message = _("{file} cannot be read, and is left as it is. {cause} Memory itself is unharmed.")
    return message.format(file=watch.folder.root / path, cause=watch.folder.broken[path].cause)
