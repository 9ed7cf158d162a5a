"""From a model's answer to the changes that record its facts: one for each fact and message."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from nagori.domain.memory import Add, Change, Edit, Item, Move, Step, Trash
from nagori.memory import places
from nagori.memory.facts import cues
from nagori.memory.facts.guard import Passage, Support, flaw_of, supports_of
from nagori.memory.facts.keeping import fact_item
from nagori.memory.facts.lines import Proposal
from nagori.memory.facts.rivals import corrects, gist_of, is_same, slots_of
from nagori.memory.facts.statement import Cast, statement_of, without_label
from nagori.memory.facts.terms import script_of
from nagori.memory.facts.when import days_named, spelled, with_dates
from nagori.memory.state import Memory
from nagori.recall.periods import Period
from nagori.recall.spans import calendar_dates
from nagori.recall.words import fold

AUTHOR = "facts"
FURTHEST_PLAN = timedelta(330)

_OWN_NAME = re.compile(
    r"(?:[Mm]y name is|[Mm]y name's|[Cc]all me|I'm|I am) ([A-Z]\w+)(?!['\w])|我叫(\w{1,4})(?!\w)"
)
_FIRST_PERSON = re.compile(r"(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|我|私|僕|俺|うち")
_YEARLY = re.compile(r"birthday(?! party)|anniversary|生日|[纪紀記]念日")


def with_aliases(cast: Cast, memory: Memory, passages: Sequence[Passage] = ()) -> Cast:
    """A model calls the user by the name that they gave, whatever their persona's is."""
    given = [a or b for it in passages for a, b in _OWN_NAME.findall(it.text)]
    for fact in (statement_of(item.text, cast) for item in memory.at(places.PROFILE)):
        if not fact.about and (name := slots_of(fact.text).get("name")):
            given.append(name)
    return replace(cast, aliases=tuple(sorted(set(given))))


def changes_for(
    proposals: Sequence[Proposal],
    passages: Sequence[Passage],
    memory: Memory,
    cast: Cast,
    most: int,
) -> list[Change]:
    """For the first `most` proposals that the passages bear out."""
    cast = with_aliases(cast, memory, passages)
    sound = [it for it in proposals if not flaw_of(statement_of(it.text, cast), passages)][:most]
    found = [
        (proposal, support)
        for proposal in sound
        for support in supports_of(statement_of(proposal.text, cast), passages)
    ]
    changes = []
    # In the order in which it was said, so that a correction comes after what it corrects.
    for proposal, support in sorted(found, key=lambda each: _order(each[1], passages)):
        if steps := tuple(_steps(_item(proposal, support, cast), support, memory, cast)):
            changes.append(Change(by=AUTHOR, sources=support.sources, steps=steps))
            memory = Memory(memory.fold.after(changes[-1:]), memory.lost, memory.language)
    return changes


def _order(support: Support, passages: Sequence[Passage]) -> tuple[int, int]:
    texts = [clause.text for clause in support.passage.clauses]
    return passages.index(support.passage), texts.index(support.clauses[-1].text)


def _item(proposal: Proposal, support: Support, cast: Cast) -> Item:
    day, said = support.passage.day, " ".join(clause.text for clause in support.clauses)
    is_past = bool(cues.PAST.search(said)) and not any(it.is_meant for it in support.clauses)
    text = without_label(proposal.text, cast)
    written = support.passage.text
    periods = [it.period for it in days_named(text, day, is_past=is_past, said=written)]
    text = with_dates(text, day, is_past=is_past, said=written)
    left_out = days_named(said, day, is_past=is_past, said=written)
    if not periods and len(left_out) == 1 and proposal.category == "event":
        periods, script = [left_out[0].period], script_of(text)
        text = f"{text.rstrip('.。')}{'' if script else ' '}({spelled(periods[0], script)})"
    if _FIRST_PERSON.match(text) and cast.user:
        text = f"{cast.user[0]}: {text}"
    is_plan = proposal.category == "event" and not is_past
    until = None if _YEARLY.search(said) else _until(periods, text, day, is_plan)
    seed = f"{support.passage.origin.message} {gist_of(statement_of(text, cast))}"
    # Small models file plans under the profile, where they would never fade.
    category = "event" if until and proposal.category == "profile" else proposal.category
    return fact_item(seed, text, category, day, subtype=proposal.subtype, until=until)


def _until(periods: Sequence[Period], text: str, day: date, is_plan: bool) -> date | None:
    """The last day of a plan."""
    ends = [it.last for it in periods if it.first > day or is_plan]
    if is_plan and not periods:
        ends = [span.last for span in calendar_dates(fold(text), day + FURTHEST_PLAN)]
    return max((end for end in ends if end >= day), default=None)


def standing(memory: Memory) -> list[Item]:
    """The facts that are held true, with the parts of a joined one in its place."""
    parts = (memory.items.get(id) for item in memory.facts for id in item.basis)
    return [it for it in (*memory.facts, *parts) if it and not (it.basis or it.trashed)]


def _steps(item: Item, support: Support, memory: Memory, cast: Cast) -> Iterator[Step]:
    fact, said = statement_of(item.text, cast), support.passage.clauses
    held = [(it, statement_of(it.text, cast)) for it in standing(memory)]
    origin = support.passage.origin
    taught = (it for it in memory.items.values() if origin in it.origins)
    if any(it.id == item.id or is_same(statement_of(it.text, cast), fact) for it in taught):
        return
    if twin := next((it for it, other in held if is_same(other, fact)), None):
        yield Add(replace(item, id=twin.id, replaces=twin.replaces))
        if twin.place == places.RETIRED_FOREVER:
            yield Move(twin.id, item.place)
        return
    is_event = item.category == "event"
    rivals = [it for it, other in held if corrects(fact, other, said, is_event=is_event)]
    older = [it for it in rivals if it.day <= item.day]
    # What they replaced is named too, or taking one of them back would revive it.
    replaced = dict.fromkeys(id for it in older for id in (it.id, *it.replaces))
    yield Add(replace(item, replaces=tuple(replaced)))
    # A backlog can turn up what was true before.
    yield from (Edit(it.id, replaces=(*it.replaces, item.id)) for it in rivals if it not in older)
    for joined in memory.facts:
        if any(it.id in joined.basis for it in older):
            yield from (Edit(joined.id, replaces=()), Trash(joined.id, "outdated"))
