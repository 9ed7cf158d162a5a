"""Whether one entry is called for in one pass, before groups, chance and the budget."""

from collections.abc import Iterable
from unicodedata import normalize

from msgspec import Struct

from nagori.domain.i18n import _, ngettext
from nagori.domain.lore import CharacterFilter, Logic, WorldSettings
from nagori.prompt.world import reasons
from nagori.prompt.world.conditions import decide
from nagori.prompt.world.index import ACTIVATE, DONT_ACTIVATE, Candidate
from nagori.prompt.world.reader import Reader
from nagori.prompt.world.scene import WorldScene
from nagori.prompt.world.timers import Clock


def _folded(tags: Iterable[str]) -> set[str]:
    """As the browser of characters compares them."""
    return {normalize("NFKC", tag).casefold() for tag in tags}


class Verdict(Struct, frozen=True):
    called: bool
    why: str
    near: bool = True


class Judge:
    def __init__(
        self, reader: Reader, clock: Clock, settings: WorldSettings, scene: WorldScene
    ) -> None:
        self._reader, self._clock, self._settings, self._scene = reader, clock, settings, scene
        self._no_key = Verdict(False, _("No key was found"), near=False)

    def verdict(self, candidate: Candidate, level: int | None) -> Verdict | None:
        """`level` is the open level of a recursion pass. `None` leaves the last verdict be."""
        entry = candidate.entry
        if entry.disable:
            return Verdict(False, _("Switched off"), near=False)
        if why := self._filtered(candidate) or self._waiting(candidate, level):
            return Verdict(False, why)
        sits_out = level is not None and self._settings.recursive and entry.exclude_recursion
        if sits_out and candidate not in self._clock.sticky:
            return None
        if not entry.condition or not entry.condition.tests:
            return self._unkeyed(candidate) or self._keyed(candidate)
        holds, test = decide(entry.condition, self._scene)
        if not holds:
            return Verdict(False, reasons.fails(test, self._scene))
        if candidate.keys:
            return self._unkeyed(candidate) or self._keyed(candidate)
        return self._unkeyed(candidate) or Verdict(True, reasons.holds(test))

    def _filtered(self, candidate: Candidate) -> str:
        entry = candidate.entry
        if entry.triggers and self._scene.trigger not in entry.triggers:
            return _("Not for this kind of reply")
        if entry.character_filter and not self._admits(entry.character_filter):
            return _("Not for this character")
        return ""

    def _admits(self, wanted: CharacterFilter) -> bool:
        if wanted.names and (self._scene.character in wanted.names) == wanted.is_exclude:
            return False
        tagged = bool(_folded(wanted.tags) & _folded(self._scene.tags))
        return not wanted.tags or tagged != wanted.is_exclude

    def _waiting(self, candidate: Candidate, level: int | None) -> str:
        entry, length = candidate.entry, self._scene.length
        if entry.delay and length < entry.delay:
            return ngettext(
                "Waits until the chat has {count} message",
                "Waits until the chat has {count} messages",
                entry.delay,
            ).format(count=entry.delay)
        if candidate in self._clock.sticky:
            return ""
        if timer := self._clock.cooling.get(candidate):
            left = timer.end - length
            return ngettext(
                "Cooling down for {count} more message",
                "Cooling down for {count} more messages",
                left,
            ).format(count=left)
        if entry.delay_until_recursion and (level is None or entry.delay_until_recursion > level):
            return _("Waits for other entries to fire first")
        return ""

    def _unkeyed(self, candidate: Candidate) -> Verdict | None:
        if ACTIVATE in candidate.decorators:
            return Verdict(True, _("Its text opens with {line}").format(line=ACTIVATE))
        if DONT_ACTIVATE in candidate.decorators:
            return Verdict(False, _("Its text opens with {line}").format(line=DONT_ACTIVATE))
        if candidate.entry.constant:
            return Verdict(True, _("Always on"))
        if candidate in self._clock.sticky:
            return Verdict(True, _("Stays on from an earlier turn"))
        return None

    def _keyed(self, candidate: Candidate) -> Verdict:
        if not candidate.keys:
            return Verdict(False, _("It has no keys"), near=False)
        for key in candidate.keys:
            if hit := self._reader.find(key, candidate):
                if self._secondary_agrees(candidate):
                    return Verdict(True, reasons.found(hit))
                logic = candidate.entry.selective_logic
                return Verdict(False, reasons.secondary_failed(hit, logic))
        return self._no_key

    def _secondary_agrees(self, candidate: Candidate) -> bool:
        if not candidate.entry.selective or not candidate.secondary:
            return True
        logic = candidate.entry.selective_logic
        hits = (self._reader.find(key, candidate) for key in candidate.secondary)
        present = any(hits) if logic in (Logic.ANY, Logic.NONE) else all(hits)
        return present == (logic in (Logic.ANY, Logic.ALL))
