"""What a scan is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from nagori.domain.lore import Entry, Timers
from nagori.domain.memory import Sheet


class WorldScene(Struct, frozen=True):
    messages: Callable[[int], Sequence[tuple[str, str]]]
    """The last so many visible messages as (name, text), newest first."""
    length: int
    """How many messages are visible."""
    expand: Callable[[str], str]
    """Expands macros, perhaps with side effects."""
    tokens: int
    """The context less the reply."""
    fields: Mapping[str, str] = {}
    """Card and persona text, by the name of an entry's `match_` flag without that prefix."""
    character: str = ""
    tags: Sequence[str] = ()
    trigger: str = "normal"
    timers: Timers = {}
    lookup: Callable[[str], object] = lambda name: None
    """A variable by name or path; `None` if it is unset."""
    sheets: Sequence[Sheet] = ()
    """Memory's tables."""
    seed: str = ""
    """All chance comes from it."""
    on_fault: Callable[[str], None] = lambda fault: None


class Fired(Struct, frozen=True):
    book: str
    entry: Entry
    content: str
    """Without decorators, and with macros expanded."""
    why: str


class Activation(Struct, frozen=True):
    fired: tuple[Fired, ...]
    """In the order of activation."""
    timers: Timers


class Missed(Struct, frozen=True):
    """An entry that did not fire."""

    book: str
    entry: Entry
    why: str
    near: bool
    """Whether something held it back, rather than nothing calling for it."""
