"""Making the item for a fact: from a model's line, a message or what the user typed."""

from datetime import date
from hashlib import blake2b

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.memory import places
from nagori.memory.excerpt import excerpt
from nagori.memory.facts import cues
from nagori.memory.facts.when import with_dates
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
