"""MVU variables: a card's starting values, and the updates that replies make to them."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from nagori.domain.i18n import _
from nagori.domain.lore import Book, Entry
from nagori.scripting.loose_data import read_data, unfenced
from nagori.scripting.mvu_commands import MAX_COMMANDS, commands_in
from nagori.scripting.mvu_effects import Refusal, Variables
from nagori.scripting.mvu_schema import take_marks
from nagori.scripting.paths import merged

PLACEHOLDER = "<StatusPlaceHolderImpl/>"
"""Appended to replies, for a card's regex script to turn into a status panel."""
MAX_SIZE = 2_000_000
"""Characters of JSON."""

_BLOCK = re.compile(r"<initvar>((?:(?!<initvar>).)*?)</initvar>", re.I | re.S)


def holds_starting_values(entry: Entry) -> bool:
    return "[initvar]" in entry.comment.lower()


def uses_mvu(books: Sequence[Book], greeting: str) -> bool:
    entries = (entry for book in books for entry in book.entries)
    return bool(_BLOCK.search(greeting)) or any(map(holds_starting_values, entries))


def initial_data(
    books: Sequence[Book],
    greeting: str,
    expand: Callable[[str], str],
    on_fault: Callable[[str], None],
) -> dict[str, Any]:
    """The data after the greeting, whose own updates have run.

    An `<initvar>` block in the greeting stands in for the first book that has starting values,
    so the card's own book goes first.
    """
    sources = [
        [(it.comment, _unwrapped(it.content)) for it in book.entries if holds_starting_values(it)]
        for book in books
    ]
    sources = [source for source in sources if source]
    if blocks := _BLOCK.findall(greeting):
        sources = [*sources[1:], [("<initvar>", block) for block in blocks]]
    values: dict[str, Any] = {}
    for source in sources:
        for name, text in source:
            values = merged(values, starting_values(expand(text), name, on_fault))
    schema = take_marks(values)
    data = {"stat_data": values} | ({"schema": schema} if schema else {})
    return updated(data, expand(greeting), on_fault) if commands_in(greeting) else data


def _unwrapped(content: str) -> str:
    block = _BLOCK.search(unfenced(content))
    return block[1] if block else content


def starting_values(text: str, name: str, on_fault: Callable[[str], None]) -> dict[str, Any]:
    try:
        values = read_data(text)
    except ValueError:
        values = text
    if values is None or isinstance(values, dict):
        return values or {}
    message = _("The starting values in “{name}” are neither YAML nor JSON, and were skipped.")
    on_fault(message.format(name=name))
    return {}


def updated(data: dict[str, Any], reply: str, on_fault: Callable[[str], None]) -> dict[str, Any]:
    """`data` after the reply's commands. One that fails is reported, and the rest still run.

    The result may share parts with `data`, which is never changed.
    """
    # Both describe the previous reply. Scripts get a `display_data` that is derived when read.
    kept = {key: value for key, value in data.items() if key not in ("delta_data", "display_data")}
    commands = commands_in(reply)
    if not commands:
        return kept
    values, schema = (
        it if isinstance(it := data.get(key), dict) else {} for key in ("stat_data", "schema")
    )
    variables = Variables(json.loads(json.dumps(values)), schema)
    for command in commands[:MAX_COMMANDS]:
        try:
            variables.apply(command)
        except Refusal as refusal:
            message = _("The variable update “{command}” was skipped. {reason}")
            on_fault(message.format(command=" ".join(command.written[:80].split()), reason=refusal))
    result = kept | {"stat_data": variables.values}
    result |= {"schema": variables.schema} if variables.schema else {}
    result |= {"delta_data": variables.changes} if variables.changes else {}
    if len(commands) > MAX_COMMANDS or len(json.dumps(result, ensure_ascii=False)) > MAX_SIZE:
        on_fault(_("The reply's variable updates were too large, and were skipped."))
        return kept
    return result
