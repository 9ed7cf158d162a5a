"""All that a model's text proposes to change in memory, checked and turned into steps."""

from datetime import date

from nagori.domain.memory import Refusal, Step
from nagori.domain.tags import Block, blocks_in
from nagori.memory.state import Memory
from nagori.memory.table_edit import TAG, edit_tables


def proposals_in(text: str) -> list[Block]:
    return list(blocks_in(text, [TAG]))


def steps_for(
    proposals: list[Block], memory: Memory, seed: str, day: date
) -> tuple[list[Step], list[Refusal]]:
    """`memory` is what the model saw. `seed` names its text, and so the items that it adds."""
    return edit_tables((block.body for block in proposals if block.tag == TAG), memory, seed, day)
