"""What the index keeps of one message: its terms, and a row of numbers to rank it by."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nagori.domain.actors import with_actors_named
from nagori.domain.chat import Message
from nagori.domain.cleaning import TAG as CLEAN_TAG
from nagori.domain.cues import without_cues
from nagori.domain.tags import MEMORY_TAGS, split_thoughts, without_tags
from nagori.recall.lexicon import everyday_stems
from nagori.recall.masking import mask_secrets
from nagori.recall.meaning.spaces import ENGLISH, NOT_ENGLISH, space_of
from nagori.recall.traits import BY_USER, traits_of
from nagori.recall.words import LONGEST_TEXT, fingerprint_of, fold, key_of, runs_of, terms_of

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Rows = NDArray[np.void]

ROW = np.dtype(
    [
        ("digest", "<i8"),
        ("fingerprint", "<i8"),
        ("speaker", "<i8"),
        ("time", "<i8"),
        ("day", "<i4"),
        # One more than the number of terms, so that zero can mean "never returned".
        ("length", "<u2"),
        # How many different terms it has that are not everyday ones.
        ("topics", "u1"),
        ("traits", "u1"),
    ]
)


class Entry(NamedTuple):
    row: tuple[int, ...]
    """The fields of `ROW`."""
    terms: list[str]


def said_in(message: Message, longest: int | None = None) -> str:
    """What can be recalled of a message: no bookkeeping, and no secrets."""
    text = "" if message.off_record else message.text[:longest]
    if message.role == "assistant" and "<" in text:
        text = without_tags(
            with_actors_named(without_cues(split_thoughts(text)[1])), (*MEMORY_TAGS, CLEAN_TAG)
        ).strip()
    return mask_secrets(text, message.echoed)


def entry_of(digest: int, message: Message) -> Entry:
    said = "" if message.hidden else said_in(message, LONGEST_TEXT)
    runs = runs_of(text := fold(said)[:LONGEST_TEXT])
    different = set(terms := terms_of(runs))
    traits = BY_USER * (message.role == "user") | traits_of(said, text, runs, different)
    row = (
        digest,
        fingerprint_of(runs),
        key_of(message.speaker),
        int(message.at.timestamp()),
        message.at.toordinal(),
        0 if message.hidden or message.off_record else len(terms) + 1,
        min(255, len(different - everyday_stems())),
        traits,
    )
    return Entry(row, terms if space_of(runs) == ENGLISH else [*terms, NOT_ENGLISH])
