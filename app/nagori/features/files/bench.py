"""What one reply's tools work with: the project, the owner's word and the checkpoint."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from nagori.domain.audit import Approval, record
from nagori.domain.errors import NagoriError
from nagori.domain.features import Call
from nagori.domain.i18n import _
from nagori.domain.progress import to_the_end
from nagori.domain.tools import Answer, Ask
from nagori.features.files.knowledge import Knowledge
from nagori.features.files.options import ACCEPT_EDITS
from nagori.workspace.boundaries.checks import by_command, by_files, caution_for, cautioned
from nagori.workspace.boundaries.families import Act
from nagori.workspace.checkpoints import drop_old
from nagori.workspace.contents import FileChange, content_at
from nagori.workspace.folder import Folder, is_sensitive
from nagori.workspace.mirror import Mirror
from nagori.workspace.projects import Projects


@dataclass(frozen=True)
class Target:
    """A name that a tool was given, and where it leads."""

    path: Path
    name: str
    is_guarded: bool


@dataclass
class Bench:
    folder: Folder
    projects: Projects
    known: Knowledge
    hidden_variables: Collection[str]
    """Those that hold the sources' keys, which no command gets."""
    misses: Counter[str] = field(default_factory=Counter)
    shown: set[Path] = field(default_factory=set)
    """The sensitive files that the model may read, and the folders whose AGENTS.md it has had."""
    mirror: Mirror | None = None

    async def target(self, written: str, *, follow: bool = True) -> Target:
        path = await asyncio.to_thread(self.folder.locate, written or ".", follow=follow)
        is_guarded = self.projects.is_guarded(self.folder, path) or is_sensitive(written)
        return Target(path, self.folder.name_of(path), is_guarded)

    def is_open(self, name: str) -> bool:
        return not self.projects.is_guarded(self.folder, self.folder.root / name)

    async def check(self, call: Call, deed: str | Mapping[str, Act]) -> str:
        """Refuse a command, or what is done to files, that crosses a boundary.

        Returns a caution if it only may. The owner can set a boundary while a reply is under way.
        """
        if not (boundaries := await self.projects.boundaries_in(call.turn.scope)):
            return ""
        if isinstance(deed, str):
            return caution_for(await asyncio.to_thread(by_command, boundaries, deed))
        return caution_for(await asyncio.to_thread(by_files, boundaries, deed))

    async def quotable(self, call: Call) -> Callable[[str], bool]:
        """Tells the files whose text a search or a diff may show."""
        boundaries = await self.projects.boundaries_in(call.turn.scope)
        return cache(lambda name: self.is_open(name) and not by_files(boundaries, {name: "read"}))

    async def may_read(self, call: Call, target: Target) -> None:
        caution = await self.check(call, {target.name: "read"})
        title = _("Let the model read {name}?").format(name=target.name)
        ask = cautioned(Ask(kind="secret", title=title, path=target.name), caution)
        if target.is_guarded:
            call.show(private=True, arguments={})
            ask = cautioned(
                ask, _("It may hold passwords or keys, which would be sent to the model's service.")
            )
        if ask.caution and target.path not in self.shown:
            await call.ask(ask)
            self.shown.add(target.path)

    async def approval(
        self, call: Call, ask: Ask, touched: Mapping[str, Act], *, is_guarded: bool
    ) -> Answer:
        if is_guarded:
            call.show(private=True, arguments={})
            caution = _("This touches keys, an environment file, git's internals or Nagori's data.")
            ask = cautioned(ask, caution)
        ask = cautioned(ask, await self.check(call, touched))
        is_trusted = call.turn.settings.get(ACCEPT_EDITS) and not call.turn.is_wary
        if is_trusted and ask.kind != "delete" and not ask.caution:
            rule, chat = _(ACCEPT_EDITS.title), call.turn.chat
            record(Approval(asked=ask.title, answer="allowed", by="setting", rule=rule, chat=chat))
            return Answer(approved=True)
        answer = await call.ask(ask)
        await self.check(call, touched)
        return answer

    def require_saved(self, names: Sequence[str]) -> None:
        for name in names:
            if self.projects.is_unsaved(self.folder.root / name):
                message = _("The user has unsaved changes to {name}, so it was left alone.")
                raise NagoriError(message.format(name=name))

    async def commit(
        self, call: Call, changes: Sequence[FileChange], make: Callable[[], object]
    ) -> None:
        """Record approved changes and `make` them, if the files are still as they were shown."""
        names = tuple(change.name for change in changes)
        self.require_saved(names)

        def work() -> None:
            for name, before, _after in changes:
                path = self.folder.locate(name, follow=False)
                if path != self.folder.root / name or content_at(path) != before:
                    message = _("{name} changed in the meantime, so it was left alone.")
                    raise NagoriError(message.format(name=name))
            drop_old(self.projects.checkpoints)
            self.projects.checkpoint(call.reply).add(self.folder, changes)
            make()

        await self.unstoppably(work, lambda: call.show(changed=names))

    async def unstoppably(self, work: Callable[[], object], then: Callable[[], object]) -> None:
        """A thread cannot be stopped, so Stop waits: what it did must be there to undo."""

        async def run() -> None:
            async with self.projects.changing:
                await asyncio.to_thread(work)
            then()

        await to_the_end(run())
