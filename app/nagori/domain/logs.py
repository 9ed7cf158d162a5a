"""The twelve log modules. One that is off costs a comparison, and formats nothing."""

import logging
import time

from nagori.domain.i18n import N_
from nagori.domain.privacy import is_unrecorded
from nagori.domain.settings import Setting

PREFIX = "nagori.modules."


class Public(str):
    """A word from Nagori's own code, such as a purpose. No other text gets into a report."""


def milliseconds_since(began: float) -> int:
    """`began` is from `time.monotonic`."""
    return round((time.monotonic() - began) * 1000)


class Module:
    def __init__(self, id: str, title: str, about: str) -> None:
        self.id, self.is_on = id, False
        self.switch = Setting(f"logs.{id}", title, False, about)
        self._log = logging.getLogger(PREFIX + id)
        self._log.setLevel(logging.DEBUG)

    def note(self, template: str, *values: object) -> None:
        """`template` goes into reports, so it must be a literal, with `%s` for each value."""
        if self.is_on and not is_unrecorded():
            self._log.debug(template, *values, stacklevel=2)


CHAT = Module("chat", N_("Chat"), N_("When each reply begins, and how it ends"))
STREAM = Module("stream", N_("Streaming"), N_("The wait for an answer, its pieces and retries"))
NETWORK = Module("network", N_("Network"), N_("Each request, with its proxy, status and time"))
PROMPT = Module("prompt", N_("Prompt"), N_("The preset, the tokens and the messages that fit"))
WORLD = Module("worldbook", N_("World books"), N_("The entries that fire"))
REGEX = Module("regex", N_("Regex scripts"), N_("The scripts that match or fail"))
MEMORY = Module("memory", N_("Memory"), N_("What recall finds, and each change to memory"))
TOOLS = Module("tools", N_("Tools"), N_("Each use of a tool, with its outcome and time"))
SCREEN = Module("screen", N_("Screen"), N_("Each picture that watching takes, or why it cannot"))
AUTH = Module("auth", N_("Approvals"), N_("What is approved or refused, and whether a key is sent"))
SERVERS = Module("servers", N_("Servers"), N_("MCP servers and model workers starting and ending"))
FEATURES = Module("features", N_("Features"), N_("What each feature adds, and how long it takes"))

MODULES = (
    *(CHAT, STREAM, NETWORK, PROMPT, WORLD, REGEX),
    *(MEMORY, TOOLS, SCREEN, AUTH, SERVERS, FEATURES),
)
