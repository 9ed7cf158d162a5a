"""Playing one step of the life on a failing disk, and judging what is left."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nagori.companion.companion import Companion
from nagori.companion.events import Notice
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError
from nagori.store.migrations import make_ready
from tests.faults.disk import DEATHS, HOLDS, Disk
from tests.faults.life import Step, backups_are_sound, lay_out, seen
from tests.support.homes import Household
from tests.support.minding import tended

MOST_ALIKE = 2
_REBUILT = re.compile(r"^/home/(cache|logs)/|/memory/(?!ledger)[^/]+/|^/brain/")
"""What is written over and over from the same truth."""
ADVICE = {
    "full": "Free some space",
    "full once": "Free some space",
    "denied": "Allow writing",
    "read-only": "Allow writing",
    "held": "has it open",
}


@dataclass
class Stage:
    """A step as it goes on a sound disk."""

    step: Step
    saved: Path
    """A copy of everything from just before it."""
    before: dict
    after: dict
    disk: Disk
    unsynced: set
    """What a power cut could have taken at the moment that it was acknowledged."""
    unseen: set
    """The files that it changed without passing the disk."""


@dataclass
class Ending:
    is_acknowledged: bool
    told: list
    unsynced: set


class House(Household):
    """Starts the way the app does, and keeps only the notices that are faults."""

    async def open(self):
        make_ready(self.home)
        self.companion = it = Companion(self.home)
        self.chats, self.replies = it.chats, it.replies
        it.events.on(Notice, lambda notice: self.faults.extend([notice.text] * notice.is_fault))
        await it.open()

    async def look(self):
        self.faults.clear()
        await self.open()
        try:
            return await seen(self)
        finally:
            await self.companion.close()


class Bench:
    def __init__(self, folder, model):
        self.folder, self.model, self.root = folder, model, folder / "live"

    def house(self):
        self.model.script.clear()
        return House(self.root / "home", self.model)

    def reset(self, saved):
        shutil.rmtree(self.root)
        shutil.copytree(saved, self.root)

    async def record(self, steps, saved=None):
        """Play the steps on a sound disk, from nothing or from a saved home."""
        if saved:
            shutil.copytree(saved, self.root)
        else:
            lay_out(self.root)
        self.stages, before = {}, await self.house().look()
        for step in steps:
            saved = shutil.copytree(self.root, self.folder / step.name)
            stamps, disk = _stamps(self.root), Disk(self.root)
            ending = await self._play(step, disk)
            assert ending.is_acknowledged and not ending.told, (step.name, ending.told)
            changed = {path for path, _stamp in stamps ^ _stamps(self.root)}
            unseen = {it for it in changed if not disk.has_met(it)}
            after = await self.house().look()
            stage = Stage(step, saved, before, after, disk, ending.unsynced, unseen)
            self.stages[step.name] = stage
            before = after

    async def _play(self, step, disk):
        house, raised = self.house(), False
        told = house.faults

        async def attempt():
            if step.is_alone:
                return step.play(house)
            await step.play(house)
            await tended(house)
            return await house.companion.flush()

        with disk.mounted():
            if not step.is_alone:
                await house.open()
            try:
                await attempt()
            except Exception as error:
                if not disk.struck:
                    raise
                raised = True
                told.append(str(explained(error)))
            ending = Ending(not (told or disk.is_dead), told, set(disk.unsynced))
            if raised and disk.fault == "full once" and (step.is_whole or step.is_alone):
                # The user makes room and tries again, without starting Nagori afresh.
                await attempt()
                ending.is_acknowledged = True
            try:
                if not step.is_alone:
                    await house.companion.close()
            except Exception as error:
                told.append(str(explained(error)))
        return ending

    async def complaints(self, stage, fault, write):
        """What is wrong after this fault at this write; `None` if the write did not come."""
        self.reset(stage.saved)
        disk = Disk(self.root, fault, write)
        try:
            ending = await self._play(stage.step, disk)
            if not disk.struck:
                return None
            found = list(_of_telling(ending, fault, self.root))
            things = await (house := self.house()).look()
            found += [f"the next start says: {it}" for it in house.faults]
            found += _of_things(stage, ending, things)
            found += self._of_files()
            if stage.step.is_repeated and not ending.is_acknowledged:
                found += (await self._play(stage.step, Disk(self.root))).told
                found += _differences("played again", await house.look(), stage.after)
        except Exception as error:
            found = [f"it cannot go on: {error!r}"]
        return [f"{stage.step.name}, {fault} at {write}: {it}" for it in found]

    def _of_files(self):
        home = self.house().home
        home.sweep()
        yield from (f"{it.name} is left behind" for it in home.root.rglob(".*.tmp"))
        try:
            if not backups_are_sound(home):
                yield "a backup is listed that is not whole"
        except NagoriError as error:
            yield str(error)


def _stamps(root):
    files = (it for it in (root / "home").rglob("*") if it.is_file())
    return {(it, (it.stat().st_size, it.stat().st_mtime_ns)) for it in files}


def _of_telling(ending, fault, root):
    if fault == HOLDS[0]:
        yield from (f"it was not waited out: {it}" for it in ending.told)
    elif fault not in DEATHS:
        unhelpful = (it for it in ending.told if str(root) not in it or ADVICE[fault] not in it)
        yield from (f"this lacks the file or the advice: {it}" for it in unhelpful)


def _of_things(stage, ending, things):
    step, before, after = stage.step, stage.before, stage.after
    strange = {
        key: things.get(key)
        for key in {*things, *before, *after}
        if things.get(key) not in (before.get(key), after.get(key))
        if not step.halfway(key, things.get(key))
    }
    if ending.is_acknowledged:
        yield from _differences("acknowledged", things, after)
    elif strange:
        yield f"neither old nor new: {strange}"
    elif step.is_whole and things != before:
        settled = {
            key: after.get(key) if step.halfway(key, it) else it for key, it in things.items()
        }
        yield from _differences("half made", settled, after)


def _differences(verdict, things, wanted):
    keys = [key for key in {*things, *wanted} if things.get(key) != wanted.get(key)]
    if keys:
        yield f"{verdict}, yet " + "; ".join(f"{key} is {things.get(key)!r}" for key in keys)


def injections(stage):
    """Each fault at each write; but writes that merely repeat others take the faults in turn."""
    found, turns = [("death after", stage.disk.writes[-1])], Counter()
    for write in stage.disk.writes:
        faults = list(write.faults())
        if write.nth > MOST_ALIKE or _REBUILT.search(write.name):
            turns[write.act] += 1
            faults = [faults[(turns[write.act] + len(stage.step.name)) % len(faults)]]
        found += [(fault, write) for fault in faults]
    return found
