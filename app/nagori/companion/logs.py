"""Keeps the log modules in step with their switches, and secrets out of what is logged."""

import logging
import re

from nagori.companion.events import Events, Notice, SettingChanged
from nagori.companion.preferences import Preferences
from nagori.domain.logs import MODULES
from nagori.store.ring import RING

log = logging.getLogger(__name__)

# How commands and addresses spell a secret, which prose does not.
_ARGUMENT = r"""("[^"]*"|'[^']*'|[^\s"'&;|]+)"""
_NAME = r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth|credentials?)(?![a-z])"
_BEFORE_A_SECRET = (
    rf"{_NAME}\w{{0,40}}[\"']?\s?[=:]\s?",
    rf"(?<!\S)--?[\w-]{{0,40}}{_NAME}\s+(?!-)",
    r"authorization:\s*(?:(?:basic|bearer|token)\s+)?",
    r"cookie:\s*",
    r"""(?<!\S)(?:-u|--user)[\s=]+(?=["']?[^\s:]+:)""",
    r"\b(?:mysql\w*|mariadb|sshpass|7z|login)\b[^\n;&|]{0,200}?\s-p\s?",
)


def masked(text: str) -> str:
    """For a command or a line of a log. It hides too much rather than too little."""
    from nagori.recall.masking import MASK, mask_secrets

    pattern = f"({'|'.join(_BEFORE_A_SECRET)}){_ARGUMENT}"
    return re.sub(pattern, rf"\1{MASK}", mask_secrets(text), flags=re.IGNORECASE)


def follow_switches(preferences: Preferences, events: Events) -> None:
    def follow() -> None:
        for module in MODULES:
            module.is_on = preferences.get(module.switch)

    follow()
    events.on(SettingChanged, lambda it: follow() if it.key.startswith("logs.") else None)
    events.on(Notice, lambda it: note_fault(it.text) if it.is_fault else None)


def note_fault(text: str) -> None:
    """A failure that the user is shown. It may quote a chat, so it stays out of the log's file."""
    file, line, function, _stack = log.findCaller(stacklevel=2)
    RING.handle(log.makeRecord(log.name, logging.WARNING, file, line, text, (), None, function))
