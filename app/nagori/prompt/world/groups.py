"""Inclusion groups: of the entries that share one, a single entry fires."""

from collections.abc import Callable, Container, Iterator, Sequence
from random import Random

from nagori.domain.lore import Logic
from nagori.prompt.world.index import Candidate
from nagori.prompt.world.reader import Reader, own_or


class Groups:
    def __init__(self, reader: Reader, sticky: Container[Candidate], scoring: bool) -> None:
        self._reader, self._sticky, self._scoring = reader, sticky, scoring
        self._filled: set[str] = set()

    def fill(self, fired: Candidate) -> None:
        self._filled.update(fired.groups)

    def losers(
        self, called: Sequence[Candidate], chance: Callable[[str], Random]
    ) -> dict[Candidate, str]:
        """Those of one pass's entries that must give way, each with the group that it lost."""
        groups: dict[str, list[Candidate]] = {}
        for candidate in called:
            for name in candidate.groups:
                groups.setdefault(name, []).append(candidate)
        lost: dict[Candidate, str] = {}
        for name, members in groups.items():
            winners = self._winners(name, members, chance)
            lost |= {member: name for member in members if member not in winners}
        return lost

    def _winners(
        self, name: str, members: list[Candidate], chance: Callable[[str], Random]
    ) -> list[Candidate]:
        if sticky := [member for member in members if member in self._sticky]:
            return sticky
        if name in self._filled:
            return []
        members = list(self._best_scoring(members))
        if len(members) == 1:
            return members
        if preferred := [member for member in members if member.entry.group_override]:
            return [max(preferred, key=lambda member: member.entry.order)]
        weights = [min(max(member.entry.group_weight, 0), 1e9) for member in members]
        return chance(name).choices(members, weights) if sum(weights) > 0 else members[:1]

    def _best_scoring(self, members: list[Candidate]) -> Iterator[Candidate]:
        scored = [own_or(member.entry.use_group_scoring, self._scoring) for member in members]
        scores = [self._score(member) if any(scored) else 0 for member in members]
        best = max(scores)
        for member, counts, score in zip(members, scored, scores, strict=True):
            if score == best or not counts:
                yield member

    def _score(self, member: Candidate) -> int:
        if not member.keys:
            return 0
        primary = sum(bool(self._reader.find(key, member)) for key in member.keys)
        secondary = sum(bool(self._reader.find(key, member)) for key in member.secondary)
        logic = member.entry.selective_logic
        adds = logic == Logic.ANY or (logic == Logic.ALL and secondary == len(member.secondary))
        return primary + (secondary if adds else 0)
