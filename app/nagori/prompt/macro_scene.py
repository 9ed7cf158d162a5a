"""What macros can see."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from nagori.domain.people import Card, Persona
from nagori.domain.state import State


class MacroScene(Struct, frozen=True):
    """The same scene always gives the same text, and no macro changes it."""

    card: Card
    persona: Persona
    now: datetime
    model: str = ""
    seed: str = ""
    """Names the chat, so that `pick` chooses alike all through it."""
    group: str = ""
    """In a group scene, the members who are there."""
    last_message: str = ""
    idle: timedelta | None = None
    last_user_message: str = ""
    last_char_message: str = ""
    length: int = 0
    """The chat's messages, hidden ones too."""
    depth_prompt: str = ""
    note: str = ""
    character_note: str = ""
    default_note: str = ""
    swipe: int | None = None
    """Which of the newest reply's `swipes` is kept or being written, from 1."""
    swipes: int | None = None
    first_included: int = 0
    """The place of the oldest message that the prompt holds."""
    state: State = State()
    globals: Mapping[str, Any] = {}
    own: Mapping[str, str] = {}
    """The user's macros, by name in lower case. Their text may hold more macros."""
    added: Mapping[str, str] = {}
    """The features' macros, by name in lower case. Their text is final."""
    language: str = "en"
    trigger: str = "normal"
    """The kind of turn: normal, continue, impersonate, swipe or regenerate."""
    context: int = 8192
    reply_tokens: int = 1024
