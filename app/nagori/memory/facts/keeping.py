"""Making the item for a fact, and the steps by which a user keeps, forgets or restores one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from hashlib import blake2b
from itertools import dropwhile, takewhile

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Edit, Item, Origin, Release, Restore, Step, Trash, Withhold
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.facts import cues
from nagori.memory.facts.terms import says_something, terms_of
from nagori.memory.facts.when import with_dates
from nagori.memory.state import Memory
from nagori.recall.entries import said_in
from nagori.recall.masking import MASK, mask_secrets

LONGEST_QUOTE = 600
LONGEST_TYPED = 2000

WEIGHTS = {"profile": 2.0, "relation": 2.0, "preference": 1.5, "topic": 0.6}


def fact_item(seed: str, text: str, category: str, day: date, **fields: object) -> Item:
    """One `seed` gives one id, so that what was done to a fact outlasts an edit of its message."""
    id = blake2b(seed.encode(errors="replace"), digest_size=8).hexdigest()
    place, weight = places.of_fact(category), WEIGHTS.get(category, 1.0)
    item = Item(id=id, place=place, day=day, text=text, category=category, weight=weight)
    return replace(item, **fields)


def quoted(message: Message) -> Item:
    """A message as a pinned fact in its own words, less any sentence with a secret."""
    said = said_in(message, 20 * LONGEST_QUOTE)
    sentences = [it.strip() for it in cues.SENTENCE_END.split(said) if MASK not in it]
    if not (text := excerpt(" ".join(sentences), (), LONGEST_QUOTE)):
        raise _refusal(said)
    day = message.at.date()
    text = with_dates(text, day, is_past=bool(cues.PAST.search(text)))
    return fact_item(
        f"quote {message.id}", f"{message.speaker}: {text}", "custom", day, pinned=True
    )


def typed(text: str, day: date) -> str:
    """What the user typed as a fact, fit to be stored."""
    text = " ".join(text.split())
    if len(text) > LONGEST_TYPED:
        raise NagoriError(_("A fact can hold at most 2,000 characters."))
    if not text or mask_secrets(text) != text:
        raise _refusal(mask_secrets(text))
    return with_dates(text, day, is_past=bool(cues.PAST.search(text)))


def _refusal(masked: str) -> NagoriError:
    if MASK in masked:
        return NagoriError(_("Passwords, keys, and card and ID numbers are never remembered."))
    return NagoriError(_("There are no words to remember."))


def echoes(reply: Message, item: Item) -> bool:
    """Whether a reply repeats enough of a memory to give it away."""
    said = terms_of(said_in(reply, 20_000))
    return any(map(says_something, said & terms_of(item.words)))


def with_parts(items: Iterable[Item], memory: Memory) -> list[Item]:
    """The items as they stand now, and the facts that any of them joined into one."""
    current = [memory.items[item.id] for item in items if item.id in memory.items]
    joined = (it for it in current if places.holds_facts(it.place))
    parts = [memory.items[id] for item in joined for id in item.basis if id in memory.items]
    return list({item.id: item for item in (*current, *parts)}.values())


def forgetting(item: Item, messages: Iterable[Origin]) -> list[Step]:
    """Each `Withhold` follows its item's `Trash`, which is how `restoring` finds it."""
    return [Trash(item.id, "forgotten"), *map(Withhold, dict.fromkeys(messages))]


def restoring(items: Sequence[Item], memory: Memory, today: date) -> Iterator[Step]:
    for item in with_parts([it for it in items if _is_trashed(it, memory)], memory):
        if item.trashed:
            yield Restore(item.id)
            yield from map(Release, _withheld_for(item, memory))
        if item.until and item.until < today:
            yield Edit(item.id, until=None)
    wanted = {item.id for item in items}
    for newer in memory.items.values():
        if wanted.intersection(newer.replaces):
            yield Edit(newer.id, replaces=tuple(it for it in newer.replaces if it not in wanted))


def _is_trashed(item: Item, memory: Memory) -> bool:
    return bool(memory.items.get(item.id, item).trashed)


def _withheld_for(item: Item, memory: Memory) -> list[Origin]:
    trashing = Trash(item.id, "forgotten")
    for change in reversed(memory.changes) if item.trashed == "forgotten" else ():
        if trashing in change.steps:
            _trash, *rest = dropwhile(lambda step: step != trashing, change.steps)
            following = takewhile(lambda step: isinstance(step, Withhold), rest)
            return [step.origin for step in following if isinstance(step, Withhold)]
    return []
