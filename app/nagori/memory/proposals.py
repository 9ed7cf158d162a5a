"""All that a model's text proposes to change in memory, checked and turned into steps."""

from datetime import date

from nagori.domain.cues import without_cues
from nagori.domain.memory import Add, Item, Refusal, Step
from nagori.domain.tags import Block, blocks_in
from nagori.memory import places, table_edit, traits
from nagori.memory.calls import MOST_CALLS
from nagori.memory.files import archive_calls
from nagori.memory.files.values import digest_of
from nagori.memory.musing import journal
from nagori.memory.state import Memory

NOTE = "memoryNote"
LONGEST_NOTE = 2000


def proposals_in(text: str) -> list[Block]:
    return list(blocks_in(without_cues(text), [table_edit.TAG, archive_calls.TAG, NOTE]))


def proposals_in_reply(text: str) -> list[Block]:
    """Only the character writes the journal and sees traits: no model that tends memory does."""
    return [*proposals_in(text), *blocks_in(without_cues(text), [journal.TAG, traits.TAG])]


def steps_for(
    proposals: list[Block], memory: Memory, seed: str, day: date
) -> tuple[list[Step], list[Refusal]]:
    """`memory` is what the model saw. `seed` names its text, and so the items that it adds."""
    edits = (block.body for block in proposals if block.tag == table_edit.TAG)
    steps, refused = table_edit.edit_tables(edits, memory, seed, day)
    if calls := [block.body for block in proposals if block.tag == archive_calls.TAG]:
        filed, unfiled = archive_calls.edit_files(calls, memory.after(*steps), seed, day)
        steps, refused = steps + filed, refused + unfiled
    if notes := [block for block in proposals if block.tag == NOTE and block.is_closed]:
        steps += _noted(notes[:MOST_CALLS], memory.after(*steps), seed, day)
    seen = (block.body for block in proposals if block.tag == traits.TAG and block.is_closed)
    sightings, unseen = traits.noted(seen, memory, day)
    steps, refused = steps + sightings, refused + unseen
    return steps + journal.written_in(proposals, memory, seed, day), refused


def _noted(notes: list[Block], memory: Memory, seed: str, day: date) -> list[Step]:
    known = {"", *(item.text for item in memory.at(places.NOTES))}
    steps: list[Step] = []
    for number, note in enumerate(notes):
        text = note.body.strip().removeprefix("<!--").removesuffix("-->").strip()[:LONGEST_NOTE]
        if text not in known:
            known.add(text)
            kind = {"type": note.attributes.get("type") or "todo"}
            note_id = digest_of([seed, NOTE, number])
            steps.append(Add(Item(id=note_id, place=places.NOTES, day=day, text=text, extra=kind)))
    return steps
