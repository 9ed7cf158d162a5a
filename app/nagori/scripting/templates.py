"""EJS templates, run in a sandbox that sees only what the host hands it."""

import json
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.scripting.sandbox import Sandbox, Stopped, javascript
from nagori.scripting.template_syntax import has_template, translated

__all__ = ["TemplateHost", "Templates", "has_template"]

LIMIT_SECONDS = 2.0
TURN_SECONDS = 8.0
MAX_ANSWER = 4_000_000
"""Characters of output and changed variables together."""
RECENT_MESSAGES = 200
SOURCES = ("lodash.js", "template_helpers.js", "template_runner.js")

_READS_MESSAGES = re.compile(r"ChatMessage|last(?:User|Char)?Message")


@dataclass
class TemplateHost:
    """What templates can see. The first three are changed in place, at their top level only."""

    variables: dict[str, Any]
    """The chat's."""
    data: dict[str, Any]
    """The message's."""
    globals: dict[str, Any]
    initial: dict[str, Any] = field(default_factory=dict)
    user: str = ""
    char: str = ""
    messages: Callable[[int], Sequence[tuple[str, str, str]]] = lambda count: ()
    """The last so many as role, name and text, oldest first."""
    length: int = 0
    entry: Callable[[str], str | None] = lambda title: None
    """A world entry's content, by its title."""


class _Answer(msgspec.Struct):
    text: str | None = None
    error: str | None = None
    changed: dict[str, dict[str, Any]] = {}
    entries: list[str] = []
    """Titles that the template is waiting for."""
    texts: list[str] = []
    """Templates that it is waiting to have translated."""
    skipped: list[str] = []


class Templates:
    """One turn's templates, which share what `define` sets."""

    def __init__(self, host: TemplateHost, on_fault: Callable[[str], None]) -> None:
        self._host = host
        self._on_fault = on_fault
        self._lock = threading.RLock()
        self._sandbox: Sandbox | None = None
        self._sent: dict[str, str] = {}
        self._definitions: list[str] = []
        self._stopped: set[str] = set()
        self._seconds_left = TURN_SECONDS

    def render(self, text: str, name: str) -> str:
        """The template's output. One that fails gives nothing and changes no variable."""
        if not has_template(text):
            return text
        with self._lock:
            if text in self._stopped:
                return ""
            started = time.monotonic()
            try:
                return self._rendered(text, name)
            except NagoriError as error:
                if isinstance(error, Stopped):
                    self._sandbox = None
                    self._stopped.add(text)
                self._sent.pop("scopes", None)
                message = _("The template “{name}” was left out. {reason}")
                self._on_fault(message.format(name=name, reason=error))
                return ""
            finally:
                self._seconds_left -= time.monotonic() - started

    def holds(self, condition: str, name: str) -> bool:
        """Whether a JavaScript expression, such as an `@@if` line's, is true."""
        return self.render(f"<% if ({condition}\n) {{ %>yes<% }} %>", name) == "yes"

    def _rendered(self, text: str, name: str) -> str:
        if self._seconds_left <= 0:
            raise NagoriError(_("This turn's templates have used up their time."))
        answer = self._run(self._sandbox or self._start(), text)
        scopes = self._scopes()
        for scope in answer.changed.keys() & {"local", "message", "global"}:
            scopes[scope].clear()
            scopes[scope].update(answer.changed[scope])
        for call in answer.skipped:
            message = _("The template “{name}” calls {call}, which Nagori does not run.")
            self._on_fault(message.format(name=name, call=call))
        if "define(" in text:
            self._definitions.append(text)
        return answer.text or ""

    def _start(self) -> Sandbox:
        sandbox = self._sandbox = Sandbox([javascript(name) for name in SOURCES])
        self._sent = {}
        # A runaway takes its sandbox with it; the templates after it still need these.
        for text in self._definitions:
            with suppress(NagoriError):
                self._run(sandbox, text)
            self._sent.pop("scopes", None)
        return sandbox

    def _scopes(self) -> dict[str, dict[str, Any]]:
        host = self._host
        return {
            "global": host.globals,
            "initial": host.initial,
            "local": host.variables,
            "message": host.data,
        }

    def _news(self, code: str) -> dict[str, str]:
        """What the sandbox has not been told yet, as JSON. Macros set variables between calls."""
        host = self._host
        facts = {
            "scopes": json.dumps(self._scopes()),
            "chat": json.dumps({"user": host.user, "char": host.char, "length": host.length}),
        }
        if "messages" not in self._sent and _READS_MESSAGES.search(code):
            facts["messages"] = json.dumps(list(host.messages(RECENT_MESSAGES)))
        news = {key: value for key, value in facts.items() if self._sent.get(key) != value}
        self._sent |= news
        return news

    def _run(self, sandbox: Sandbox, text: str) -> _Answer:
        # The engine refuses callbacks under a time limit, so it asks, and is sent the replies.
        deadline = time.monotonic() + LIMIT_SECONDS
        code = translated(text)
        message: dict[str, Any] = {"code": code, **self._news(code)}
        while True:
            answer = _decoded(sandbox.exchange(json.dumps(message), deadline - time.monotonic()))
            if answer.error is not None:
                raise NagoriError(answer.error)
            if answer.text is not None:
                return answer
            if not (answer.entries or answer.texts):
                raise NagoriError(_("It waits for something that never happens."))
            wanted = [self._host.entry(title) or "" for title in answer.entries] + answer.texts
            replies = [translated(it) for it in wanted]
            news = self._news("".join(replies))
            # New values would wipe out what the waiting template has set.
            if news.pop("scopes", None):
                self._sent.pop("scopes")
            message = {"replies": replies, **news}


def _decoded(answer: str) -> _Answer:
    if len(answer) > MAX_ANSWER:
        raise NagoriError(_("It wrote too much text."))
    try:
        return msgspec.json.decode(answer, type=_Answer)
    except (msgspec.DecodeError, RecursionError):
        raise NagoriError(_("It set a value that cannot be stored.")) from None
