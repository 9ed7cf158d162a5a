"""Which entries of the linked books fire, by SillyTavern's rules."""

from collections.abc import Sequence
from enum import Enum, auto
from random import Random

from nagori.domain.i18n import _
from nagori.domain.lore import Book, Reach, WorldSettings
from nagori.prompt.tokens import estimate_tokens
from nagori.prompt.world.groups import Groups
from nagori.prompt.world.index import Candidate, Index, index_of
from nagori.prompt.world.judge import Judge, Verdict
from nagori.prompt.world.reader import MAX_DEPTH, Reader
from nagori.prompt.world.scene import Activation, Fired, Missed, WorldScene
from nagori.prompt.world.timers import Clock

__all__ = ["Activation", "Fired", "Missed", "WorldScene", "explain", "scan"]

Books = Sequence[tuple[Reach, Book]]


def scan(books: Books, settings: WorldSettings, scene: WorldScene) -> Activation:
    return Scan(books, settings, scene).run()


def explain(
    books: Books, settings: WorldSettings, scene: WorldScene
) -> tuple[Activation, list[Missed]]:
    """What `scan` gives, and why each of the other entries did not fire."""
    thorough = Scan(books, settings, scene)
    thorough.wake_all()
    return thorough.run(), thorough.missed()


class Pass(Enum):
    FIRST = auto()
    RECURSION = auto()
    DEEPER = auto()
    """One message further back, for want of the minimum of activations."""


class Scan:
    def __init__(
        self,
        books: Books,
        settings: WorldSettings,
        scene: WorldScene,
        reader: type[Reader] = Reader,
    ) -> None:
        self._settings, self._scene = settings, scene
        self._ranks = _ranked(books, settings.character_strategy)
        indexes = list(self._ranks)
        self._reader = reader(indexes, settings, scene)
        timed = (candidate for index in indexes for candidate in index.timed)
        self._clock = Clock(scene.timers, timed, scene.length)
        self._judge = Judge(self._reader, self._clock, settings, scene)
        self._groups = Groups(self._reader, self._clock.sticky, settings.use_group_scoring)
        self._levels = sorted({level for index in indexes for level in index.levels}) or [0]
        self._awake = {candidate for index in indexes for candidate in index.wakeful}
        self._awake.update(self._clock.sticky)
        self._unlucky: set[Candidate] = set()
        self._verdicts: dict[Candidate, Verdict] = {}
        self._fired: dict[Candidate, Fired] = {}
        self._room = _budget(settings, scene.tokens)
        self._overflowed = False
        self._passes = 0

    def wake_all(self) -> None:
        """Judge even the entries that the index rules out."""
        self._awake.update(one for index in self._ranks for one in index.candidates)

    def run(self) -> Activation:
        kind: Pass | None = Pass.FIRST if self._ranks else None
        limit = self._settings.max_recursion_steps
        while kind and not 0 < limit <= self._passes:
            self._passes += 1
            fresh = [
                (candidate.title, self._fired[candidate].content)
                for candidate in self._admit(self._called(kind))
                if not candidate.entry.prevent_recursion
            ]
            if kind := self._next(kind, recurses=bool(fresh)):
                self._reader.add_entries(fresh)
        return Activation(tuple(self._fired.values()), self._clock.after(self._fired))

    def missed(self) -> list[Missed]:
        return [
            Missed(one.book, one.entry, self._verdicts[one].why, self._verdicts[one].near)
            for one in self._in_order(self._verdicts.keys() - self._fired.keys())
        ]

    def _called(self, kind: Pass) -> list[Candidate]:
        self._awake.update(self._reader.begin_pass(reads_entries=kind is not Pass.DEEPER))
        level = self._levels[0] if kind is Pass.RECURSION else None
        called = []
        for candidate in self._in_order(self._awake.difference(self._fired, self._unlucky)):
            if verdict := self._judge.verdict(candidate, level):
                self._verdicts[candidate] = verdict
                if verdict.called:
                    called.append(candidate)
        return sorted(called, key=lambda candidate: candidate not in self._clock.sticky)

    def _in_order(self, candidates: set[Candidate]) -> list[Candidate]:
        ranked = [
            (tier, -one.entry.order, place, index.places[one], one)
            for index, (tier, place) in self._ranks.items()
            for one in candidates
            if one in index.places
        ]
        return [row[-1] for row in sorted(ranked)]

    def _admit(self, called: list[Candidate]) -> list[Candidate]:
        lost = self._groups.losers(called, lambda group: self._chance(f"{self._passes}/{group}"))
        admitted = []
        for candidate in called:
            if candidate in lost:
                why = _("Gave way to another entry of “{group}”").format(group=lost[candidate])
            else:
                why = self._fire(candidate)
            if why:
                self._verdicts[candidate] = Verdict(False, why)
            else:
                admitted.append(candidate)
        return admitted

    def _fire(self, candidate: Candidate) -> str:
        """Fire the entry, or say what stands in the way."""
        entry = candidate.entry
        if self._overflowed and not entry.ignore_budget:
            return _("The token budget is used up")
        if not self._lucky(candidate):
            self._unlucky.add(candidate)
            return _("Lost its {chance}% chance this time").format(chance=f"{entry.probability:g}")
        content = self._scene.expand(candidate.content)
        self._room -= estimate_tokens(content + "\n")
        if self._room <= 0 and not entry.ignore_budget:
            self._overflowed = True
            return _("The token budget is used up")
        why = self._verdicts[candidate].why
        self._fired[candidate] = Fired(candidate.book, entry, content, why)
        self._groups.fill(candidate)
        return ""

    def _lucky(self, candidate: Candidate) -> bool:
        entry = candidate.entry
        if not entry.use_probability or entry.probability >= 100 or candidate in self._clock.sticky:
            return True
        return self._chance(candidate.id).random() * 100 < entry.probability

    def _chance(self, about: str) -> Random:
        """Each draw has its own stream, so that editing one entry leaves the others' luck be."""
        return Random(ascii((self._scene.seed, about)))

    def _next(self, kind: Pass, *, recurses: bool) -> Pass | None:
        if not self._overflowed:
            deepened = kind is Pass.DEEPER and bool(self._reader.recursed)
            if self._settings.recursive and (recurses or deepened):
                return Pass.RECURSION
            if len(self._fired) < self._settings.min_activations and self._can_deepen():
                self._reader.depth += 1
                return Pass.DEEPER
        if len(self._levels) > 1:
            del self._levels[0]
            return Pass.RECURSION
        return None

    def _can_deepen(self) -> bool:
        # SillyTavern compares before it deepens, and so goes one message past the setting.
        deepest = self._settings.min_activations_depth_max
        return self._reader.depth <= min(self._scene.length, MAX_DEPTH, deepest or MAX_DEPTH)


def _ranked(books: Books, strategy: int) -> dict[Index, tuple[int, int]]:
    """Each book's tier, and its place among equal orders within the tier."""
    character, shared = {0: (2, 2), 2: (3, 2)}.get(strategy, (2, 3))
    tiers = {"global": shared, "chat": 0, "persona": 1, "character": character}
    ranks: dict[Index, tuple[int, int]] = {}
    # A book that is linked twice counts once, at the first of these reaches.
    for wanted, tier in tiers.items():
        for reach, book in books:
            if reach == wanted:
                ranks.setdefault(index_of(book), (tier, len(ranks)))
    return ranks


def _budget(settings: WorldSettings, tokens: int) -> int:
    budget = max((settings.budget * tokens + 50) // 100, 1)
    return min(budget, settings.budget_cap) if settings.budget_cap > 0 else budget
