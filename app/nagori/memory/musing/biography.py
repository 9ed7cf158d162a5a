"""The biography: one account of all the days, as lines that each rest on their own sources."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from nagori.domain.i18n import N_
from nagori.domain.memory import Dream, Item
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.sharing import share_out
from nagori.memory.state import Memory
from nagori.prompt.tokens import estimate_tokens

AUTHOR = "biography"
MOST_TOKENS = 1200
LONGEST_LINE = 300

PARTS = {
    "person": N_("Who you are"),
    "ritual": N_("Rituals"),
    "joke": N_("Inside jokes"),
    "milestone": N_("Milestones"),
}
_HEADINGS = ("Who {{user}} is:", "Your rituals:", "Your inside jokes:", "Milestones:")


def part_of(line: Item) -> str:
    return line.category if line.category in PARTS else "person"


def in_parts(lines: Iterable[Item]) -> dict[str, list[Item]]:
    """Each part's lines, oldest first."""
    parts: dict[str, list[Item]] = {part: [] for part in PARTS}
    for line in sorted(lines, key=lambda it: it.day):
        parts[part_of(line)].append(line)
    return parts


def stale_lines(memory: Memory) -> list[Item]:
    """Those that are withheld until they are rebuilt."""
    unmended = (memory.items[id] for id in memory.stale if id not in memory.replaced_by)
    lines = (it for it in unmended if it.place == places.BIOGRAPHY and not it.trashed)
    return sorted(lines, key=lambda it: (it.day, it.id))


def by_standing(lines: Sequence[Item]) -> list[Item]:
    """Pins, then what most days bear out. Days take turns, so that none crowds out the rest."""
    taken: Counter[date] = Counter()
    ranks = {}
    for line in lines:
        ranks[line.id] = (not line.pinned, -line.weight, taken[line.day], -line.day.toordinal())
        taken[line.day] += 1
    return sorted(lines, key=lambda line: ranks[line.id])


def biography_tokens(context: int) -> int:
    return min(MOST_TOKENS, context // 16)


def choose_lines(lines: Sequence[Item], tokens: int) -> list[Item]:
    """It depends on neither the date nor recall, so the prompt changes only with the lines."""
    ranked, room = by_standing(lines), tokens - estimate_tokens("\n".join(_HEADINGS))
    [pins] = share_out([(it for it in ranked if it.pinned)], room, _cost)
    others = ([it for it in ranked if part_of(it) == part and not it.pinned] for part in PARTS)
    shares = share_out(others, room - sum(map(_cost, pins)), _cost)
    chosen = {line.id for share in (pins, *shares) for line in share}
    return [line for line in lines if line.id in chosen]


def spell_biography(lines: Iterable[Item]) -> str:
    listed = zip(_HEADINGS, in_parts(lines).values(), strict=True)
    return "\n".join("\n".join([title, *map(_spelled, part)]) for title, part in listed if part)


def _spelled(line: Item) -> str:
    when = f" ({line.day})" * (part_of(line) == "milestone")
    return f"- {excerpt(line.words, (), LONGEST_LINE)}{when}"


def _cost(line: Item) -> int:
    return estimate_tokens(_spelled(line)) + 1


def dreamt_on(memory: Memory) -> Mapping[str, date]:
    """For each line that a dream wrote, the day that was dreamt."""
    return {
        line.id: step.day
        for change in memory.changes
        if change.by == AUTHOR
        for step in change.steps
        if isinstance(step, Dream)
        for line in change.added()
    }
