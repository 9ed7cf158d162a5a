"""World books. Names and defaults are SillyTavern's, so a stored entry converts as it stands."""

from enum import IntEnum
from typing import Any, Literal

from msgspec import Struct


class Position(IntEnum):
    BEFORE_CHARACTER = 0
    AFTER_CHARACTER = 1
    NOTE_TOP = 2
    NOTE_BOTTOM = 3
    AT_DEPTH = 4
    BEFORE_EXAMPLES = 5
    AFTER_EXAMPLES = 6
    OUTLET = 7


class Logic(IntEnum):
    """What the secondary keys must do."""

    ANY = 0
    NOT_ALL = 1
    NONE = 2
    ALL = 3


class Test(Struct, frozen=True):
    """One comparison of a dynamic entry."""

    variable: str = ""
    """A name, or a path such as `stat_data.Mira.affection`."""
    operator: Literal[
        "=", "!=", ">", ">=", "<", "<=", "between", "contains", "lacks", "set", "unset"
    ] = "="
    value: str = ""
    column: str | None = None
    """Makes it a test of memory's tables. Here and below, a name or a number; empty for any."""
    table: str = ""
    row: str = ""
    """Its name is the text of any one of its cells."""


class Condition(Struct, frozen=True):
    mode: Literal["all", "any"] = "all"
    tests: tuple[Test, ...] = ()


class CharacterFilter(Struct, frozen=True, rename="camel"):
    is_exclude: bool = False
    names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class Entry(Struct, frozen=True, kw_only=True, rename="camel"):
    uid: int
    key: tuple[str, ...] = ()
    keysecondary: tuple[str, ...] = ()
    comment: str = ""
    content: str = ""
    disable: bool = False
    constant: bool = False
    condition: Condition | None = None
    """Makes the entry dynamic: it fires only while this holds. Other apps ignore it."""
    selective: bool = True
    selective_logic: Logic = Logic.ANY
    order: float = 100
    position: Position = Position.BEFORE_CHARACTER
    depth: int = 4
    role: int | None = 0
    """0 or `None` for the system, 1 for the user, 2 for the assistant."""
    probability: float = 100
    use_probability: bool = True
    group: str = ""
    group_override: bool = False
    group_weight: float = 100
    use_group_scoring: bool | None = None
    sticky: int | None = None
    cooldown: int | None = None
    delay: int | None = None
    exclude_recursion: bool = False
    prevent_recursion: bool = False
    delay_until_recursion: bool | int = 0
    ignore_budget: bool = False
    scan_depth: int | None = None
    case_sensitive: bool | None = None
    match_whole_words: bool | None = None
    match_persona_description: bool = False
    match_character_description: bool = False
    match_character_personality: bool = False
    match_character_depth_prompt: bool = False
    match_scenario: bool = False
    match_creator_notes: bool = False
    triggers: tuple[str, ...] = ()
    character_filter: CharacterFilter | None = None
    outlet_name: str = ""
    vectorized: bool = False


class Book(Struct, frozen=True, eq=False, weakref=True):
    """Compared by identity, so that what is worked out from one can be cached by it."""

    name: str
    entries: tuple[Entry, ...]


Reach = Literal["chat", "persona", "character", "global"]
"""What a book is linked to."""


class WorldSettings(Struct, frozen=True, kw_only=True, rename=lambda name: f"world_info_{name}"):
    depth: int = 2
    include_names: bool = True
    recursive: bool = True
    case_sensitive: bool = False
    match_whole_words: bool = True
    character_strategy: int = 1
    budget: int = 25
    """Per cent of the context that the reply leaves."""
    budget_cap: int = 0
    min_activations: int = 0
    min_activations_depth_max: int = 0
    max_recursion_steps: int = 0
    use_group_scoring: bool = False


Timers = dict[str, Any]
"""Which entries are sticky or cooling down, as JSON."""
