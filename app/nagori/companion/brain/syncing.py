"""One sync: fetch, join, write, commit, push. Cut short anywhere, it is safe to start again."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dulwich.objects import ObjectID
from dulwich.refs import Ref
from msgspec.structs import replace

from nagori.companion.brain.belongings import Belongings, pages_of
from nagori.companion.brain.carried import with_edits
from nagori.companion.brain.contents import is_memory_file
from nagori.companion.brain.links import read_agreed, write_agreed
from nagori.companion.brain.plan import Plan, Planner
from nagori.companion.brain.versions import Versions, read_versions, require_room
from nagori.companion.handoffs.joining import Joining
from nagori.companion.handoffs.stock import Stock, boundaries_in, joined, mark_of, stock_of
from nagori.domain.chat import Scope
from nagori.domain.handoffs import Boundary
from nagori.domain.i18n import _
from nagori.domain.privacy import Outlet
from nagori.domain.progress import Progress, Report, in_thread, to_the_end
from nagori.formats.brain import blocks
from nagori.formats.brain.check import refuse_secrets, secrets_in
from nagori.formats.brain.folder import AGENT, OWNER, Files, require_as_read, write_folder
from nagori.store.git import Tree, repository
from nagori.store.git_remote import OvertakenError, Remote, RemoteFault

if TYPE_CHECKING:
    from nagori.companion.companion import Companion

ATTEMPTS = 3


@dataclass
class Sync:
    companion: "Companion"
    scope: Scope
    root: Path
    remote: Remote | None
    report: Report

    def __post_init__(self) -> None:
        self.received = self.sent = 0
        self.warnings: list[str] = []

    async def run(self) -> None:
        await asyncio.to_thread(require_room, self.root)
        for left in reversed(range(ATTEMPTS)):
            try:
                return await self._round()
            except OvertakenError:
                if not left:
                    raise
        return None

    async def _round(self) -> None:
        try:
            fetched = await in_thread(self._fetch, self.report)
        except RemoteFault:
            # Other AIs on this computer still get the news. A first sync waits for the remote.
            if (await asyncio.to_thread(read_agreed, self.companion.home, self.scope)).commit:
                await self._join(None)
            raise
        branch, theirs = fetched or (None, None)
        await self._join(theirs)
        if branch:
            self.companion.privacy.check({self.scope.character}, Outlet(_("the brain's remote")))
            await in_thread(lambda report: self._push(branch, theirs, report), self.report)

    def _fetch(self, report: Report) -> tuple[Ref, ObjectID | None] | None:
        with repository(self.root) as git:
            return (
                self.remote.fetch(git, _ticking(report, _("Fetching from the remote")))
                if self.remote
                else None
            )

    async def _join(self, theirs: ObjectID | None) -> None:
        companion, scope = self.companion, self.scope
        agreed = await asyncio.to_thread(read_agreed, companion.home, scope)
        versions = await in_thread(
            lambda report: read_versions(self.root, theirs, agreed, report), self.report
        )
        handed = await self._take_handoffs(versions)
        own = await Belongings.of(companion, scope)

        def planned(report: Report) -> Plan:
            plan = Planner(own, versions, report).plan(handed)
            require_as_read(self.root, versions.folder, plan.files)
            return plan

        plan = await in_thread(planned, self.report)
        self.report(Progress(_("Writing the brain")))
        await to_the_end(self._carry_out(plan, own, versions, theirs))

    async def _take_handoffs(self, versions: Versions) -> Stock:
        """Gives them as the last sync left them."""
        handoffs, pages = self.companion.handoffs, await pages_of(self.companion, self.scope)

        def read() -> tuple[Joining, dict[str, Boundary]]:
            base, fork = stock_of(versions.last), stock_of(versions.fork)
            ours, theirs = stock_of(versions.ours, base), stock_of(versions.theirs, fork)
            found = dict(_boundaries_beside(versions.theirs)) | theirs.boundaries
            found |= dict(_boundaries_beside(versions.ours)) | ours.boundaries
            shared = joined(fork, ours, theirs)
            return Joining(handoffs, self.scope, base, stock_of(pages), shared), found

        joining, found = await asyncio.to_thread(read)
        self.received += await joining.run()
        seen = set(versions.agreed.boundaries)
        if new := [it for mark, it in found.items() if mark not in seen]:
            taken = await handoffs.carried.take_boundaries(self.scope, new)
            self.received += taken.boundaries
            self.warnings += taken.warnings
        versions.agreed = replace(versions.agreed, boundaries=tuple(sorted({*seen, *found})))
        return joining.base

    async def _carry_out(
        self, plan: Plan, own: Belongings, versions: Versions, theirs: ObjectID | None
    ) -> None:
        companion, scope = self.companion, self.scope
        # The folder goes first, since it holds the side of each conflict that memory gives up.
        await asyncio.to_thread(write_folder, self.root, versions.folder, plan.files)
        if plan.change.steps:
            await companion.memories.commit(scope, plan.change)
        current = companion.characters[scope.character].card
        if (card := with_edits(plan.card, own.card, current)) != current:
            await companion.characters.save(card, scope.character)
            self.warnings.append(_("The character's card was updated from the brain."))
        self.received, self.sent = self.received + plan.received, self.sent + plan.sent
        self.warnings += plan.warnings
        await asyncio.to_thread(self._commit, plan, versions, theirs)

    def _commit(self, plan: Plan, versions: Versions, theirs: ObjectID | None) -> None:
        home, head, remote = self.companion.home, versions.head, versions.remote
        new = [it for it in plan.files.items() if versions.folder.get(it[0]) != it[1]]
        advice = _("Nothing was committed, because of secrets. Take them out, and sync again.")
        refuse_secrets(secrets_in(new), advice)
        tree = Tree(dict(plan.files), remote.modes | head.modes, head.apart | remote.apart)
        with repository(self.root) as git:
            tip = git.commit(tree, theirs, "Sync memory")
        write_agreed(home, self.scope, replace(plan.agreed, commit=tip.decode()))

    def _push(self, branch: Ref, theirs: ObjectID | None, report: Report) -> None:
        with repository(self.root) as git:
            if self.remote and (tip := git.head) and tip != theirs:
                advice = _(
                    "Nothing was pushed, because these commits hold secrets. Rewrite them with "
                    "git, or sync into an empty folder."
                )
                refuse_secrets(secrets_in(list(git.unsent(tip, theirs)), report), advice)
                self.remote.push(git, branch, tip, _ticking(report, _("Sending to the remote")))


def _ticking(report: Report, label: str) -> Callable[[], None]:
    report(Progress(label))
    return lambda: report(Progress(label))


def _boundaries_beside(files: Files) -> Iterator[tuple[str, Boundary]]:
    """Those in a soul or a memory, by mark."""
    for path, data in files.items():
        if (path in (OWNER, AGENT) or is_memory_file(path)) and b"::BOUNDARY" in data:
            found = boundaries_in(blocks.parse(data.decode("utf-8-sig", "replace")), "", "")
            yield from ((mark_of(it), it) for it in found)
