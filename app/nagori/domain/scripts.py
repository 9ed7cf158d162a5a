"""Regex scripts. Names and defaults are SillyTavern's, so a stored one converts as it stands."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct


class Placement(IntEnum):
    USER = 1
    REPLY = 2
    COMMAND = 3
    WORLD = 5
    REASONING = 6


View = Literal["stored", "prompt", "display"]
"""Which copy of a text is being made."""


class RegexScript(Struct, frozen=True, kw_only=True, rename="camel"):
    script_name: str = ""
    find_regex: str = ""
    replace_string: str = ""
    trim_strings: tuple[str, ...] = ()
    placement: tuple[int, ...] = ()
    disabled: bool = False
    markdown_only: bool = False
    prompt_only: bool = False
    run_on_edit: bool = False
    substitute_regex: int = 0
    """Macros in the pattern: 0 stay, 1 are expanded, 2 are expanded and escaped."""
    min_depth: int | None = None
    max_depth: int | None = None
