"""Keeping passwords, keys, and card and ID numbers out of the ledger, whoever proposes them."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.memory import Add, Change, Edit, Item, Refusal, Step
from nagori.memory.state import Memory

LOOK_BACK = 40
"""How many messages before one may have introduced a secret that it repeats."""
WAIT = 4
"""How many messages after its label a secret may come, or after a secret its correction."""
LONGEST_READ = 20_000

_SAID = ("text", "title", "extra")


def discreet(change: Change, memory: Memory, known: Collection[str] = ()) -> Change:
    """`memory` has the rest of a row and its columns' names, which can label a secret."""
    masker = _Masker(memory, known)
    return replace(
        change,
        steps=tuple(map(masker.step, change.steps)),
        refused=tuple(Refusal(masker.masked(it.call), it.cause) for it in change.refused),
        note=masker.masked(change.note),
    )


@dataclass(frozen=True)
class _Masker:
    memory: Memory
    known: Collection[str]

    def step(self, step: Step) -> Step:
        if isinstance(step, Add):
            return Add(replace(step.item, **self._said_by(step.item, step.item)))
        if isinstance(step, Edit):
            return replace(step, **self._said_by(step, self.memory.items.get(step.item)))
        return step

    def _said_by(self, record: Item | Edit, row: Item | None) -> dict[str, Any]:
        said = {name: self.masked(getattr(record, name)) for name in _SAID}
        if record.cells:
            table = row and self.memory.table(row.table)
            whole = (row.cells if row else {}) | record.cells
            cells = masked_cells(whole, table.columns if table else {}, self.known)
            said["cells"] = {key: cells[key] for key in record.cells}
        return said

    def masked(self, value: Any) -> Any:
        from nagori.recall.masking import mask_secrets

        if isinstance(value, dict):
            return {key: self.masked(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.masked, value))
        return mask_secrets(value, self.known) if isinstance(value, str) and value else value


def masked_cells(
    cells: Mapping[str, str], columns: Mapping[str, str], known: Collection[str] = ()
) -> dict[str, str]:
    from nagori.recall.masking import MASK, is_code, is_secret_under, mask_secrets

    def masked(key: str, cell: str) -> str:
        is_headed = key in columns and is_secret_under(columns[key], cell, is_heading=True)
        labels = (label for other, label in cells.items() if label and other != key)
        is_secret = is_headed or (is_code(cell) and any(is_secret_under(it, cell) for it in labels))
        return MASK if is_secret else mask_secrets(cell, known)

    return {key: cell and masked(key, cell) for key, cell in cells.items()}


def secrets_among(messages: Iterable[Message]) -> set[str]:
    from nagori.recall.masking import secrets_in

    return {it for each in messages for it in (*secrets_in(each.text[:LONGEST_READ]), *each.echoed)}


def without_secrets_of(messages: Iterable[Message], answer: str) -> str:
    """Only repeats are masked here, since a label could take a call's quotes along."""
    from nagori.recall.masking import mask_repeats

    return mask_repeats(answer, secrets_among(messages))


class Overhearing:
    """Follows a chat's messages in order, to tell which secrets each one repeats. It blocks."""

    def __init__(self, earlier: Iterable[Message] = ()) -> None:
        self._heard: dict[str, int] = {}
        self._count = 0
        self._latest: deque[str] = deque(maxlen=WAIT)
        for message in earlier:
            self.hear(message)

    def hear(self, message: Message) -> None:
        self._count += 1
        self._latest.append(message.text)
        recent = {it: at for it, at in self._heard.items() if self._count - at < LOOK_BACK}
        self._heard = recent | dict.fromkeys(secrets_among([message]), self._count)

    def marked(self, message: Message) -> Message:
        """The next message, with its `echoed`."""
        from nagori.recall.late_secrets import late_secrets
        from nagori.recall.masking import repeated_in

        found = repeated_in(message.text, {*self._heard, *message.echoed})
        just_told = [it for it, at in self._heard.items() if self._count - at < WAIT]
        echoed = tuple(sorted(found | late_secrets(message.text, self._latest, just_told)))
        return message if echoed == message.echoed else replace(message, echoed=echoed)
