"""From a model's answer to changes. Code, not the model, says whose each fact is."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from nagori.domain.memory import Add, Change, Item, Origin, Step, Trash
from nagori.memory.facts import cues
from nagori.memory.facts.clauses import Clause
from nagori.memory.facts.guard import Support, flaw_of, supports_of
from nagori.memory.facts.keeping import fact_item
from nagori.memory.facts.lines import Proposal
from nagori.memory.facts.rivals import corrects, gist_of, is_same
from nagori.memory.facts.statement import Cast, Statement, statement_of
from nagori.memory.facts.when import with_dates
from nagori.memory.groups import topics
from nagori.memory.groups.filing import (
    GROUP,
    NAME,
    is_lasting,
    member_of,
    place_of,
    strongest_first,
)
from nagori.memory.groups.lines import Line
from nagori.memory.groups.roster import Roster, renamed
from nagori.memory.state import Memory

AUTHOR = "groups"
TOPIC_VOICES = 2

_SPEAKER = "{{user}}"
_CAST = Cast((), ())


@dataclass(frozen=True)
class Finding:
    item: Item
    sources: tuple[Origin, ...]
    said: Sequence[Clause] = ()


def changes_for(
    proposals: Sequence[Proposal],
    lines: Sequence[Line],
    roster: Roster,
    memory: Memory,
    categories: Set[str],
    most: int,
) -> list[Change]:
    """One for each fact and message, leaving at most `most` facts to a person."""
    found = [it for proposal in proposals for it in _findings(proposal, lines, roster)]
    order, changes = {line.origin: at for at, line in enumerate(lines)}, []
    # In the order in which it was said, so that a correction comes after what it corrects.
    for finding in sorted(found, key=lambda it: order[it.sources[0]]):
        if finding.item.category in categories and (steps := _steps(finding, memory, most)):
            changes.append(Change(by=AUTHOR, sources=finding.sources, steps=steps))
            memory = Memory(memory.fold.after(changes[-1:]), memory.lost, memory.language)
    return changes


def _findings(proposal: Proposal, lines: Sequence[Line], roster: Roster) -> Iterator[Finding]:
    named = roster.named_in(proposal.text)
    for member in named:
        fact = _statement(proposal.text, roster.label(member))
        own = [line.passage for line in lines if line.member == member]
        if not flaw_of(fact, own):
            others = [it for it in named if it != member and _is_meant(roster.label(it), proposal)]
            for support in supports_of(fact, own):
                if not any(_is_reversed(proposal, support, roster, it) for it in others):
                    item = _fact(proposal, support, member, roster.label(member), others)
                    yield Finding(item, support.sources, support.passage.clauses)
            return
    if proposal.category == "topic" and (
        sources := topics.sources_of(proposal.text, lines, roster, TOPIC_VOICES)
    ):
        seed, day = f"{sources[0].message.id} {proposal.text}", sources[0].message.at.date()
        item = fact_item(seed, proposal.text, "topic", day, place=place_of(GROUP))
        yield Finding(item, tuple(line.origin for line in sources))


def _is_meant(name: str, proposal: Proposal) -> bool:
    """A member who calls themselves "is" must not gain a say over everybody's facts."""
    is_name = len(name) > 1 and not name.islower() and bool(topics.rare_terms(name))
    return is_name or proposal.category == "relation"


def _is_reversed(proposal: Proposal, support: Support, roster: Roster, other: str) -> bool:
    """Bo's "Ana is my sister" has every word of "Bo is Ana's sister"."""
    return roster.owns_in(proposal.text, other) != roster.owns_in(support.passage.text, other)


def _fact(proposal: Proposal, support: Support, member: str, name: str, others: list[str]) -> Item:
    day, said = support.passage.day, support.passage.text
    text = with_dates(proposal.text, day, is_past=bool(cues.PAST.search(said)), said=said)
    # Small models choose categories badly, and the switches go by them.
    category = "relation" if others else proposal.category.replace("topic", "custom")
    seed = f"{support.passage.origin.message} {gist_of(_statement(text, name))}"
    filed = {"place": place_of(member), "subtype": " ".join(others), "extra": {NAME: name}}
    return fact_item(seed, text, category, day, **filed)


def _statement(text: str, name: str) -> Statement:
    return statement_of(renamed(text, name, _SPEAKER) if name else text, _CAST)


def _stated(item: Item) -> Statement:
    return _statement(item.text, str(item.extra.get(NAME, "")))


def _steps(finding: Finding, memory: Memory, most: int) -> tuple[Step, ...]:
    item, fact = finding.item, _stated(finding.item)
    placed = [it for it in memory.items.values() if it.place == item.place]
    twins = [it for it in placed if it.id == item.id or is_same(_stated(it), fact)]
    if any(it.trashed and it.id in memory.fold.discarded for it in twins):
        return ()
    if twin := next((it for it in twins if it.id in memory.live), None):
        is_known = finding.sources[0] in twin.origins
        return () if is_known else (Add(replace(item, id=twin.id, replaces=twin.replaces)),)
    held, is_event = memory.at(item.place), item.category == "event"
    rivals = [it for it in held if member_of(it) and it.origins]
    rivals = [it for it in rivals if corrects(fact, _stated(it), finding.said, is_event=is_event)]
    surplus = making_room([it for it in held if it not in rivals], most, item.day)
    if surplus is None:
        return ()
    # What they replaced is named too, or taking one of them back would revive it.
    replaced = dict.fromkeys(id for it in rivals for id in (it.id, *it.replaces))
    return (Add(replace(item, replaces=tuple(replaced))), *surplus)


def making_room(held: Sequence[Item], most: int, today: date) -> list[Trash] | None:
    """For one more fact; `None` if there are too many that must stay."""
    surplus = strongest_first(held, today)[most - 1 :]
    return None if any(map(is_lasting, surplus)) else [Trash(it.id, "weak") for it in surplus]
