"""Regular expressions with JavaScript's meaning and a time limit."""

import re
import time
from functools import lru_cache
from typing import TYPE_CHECKING

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.scripting.regex_syntax import PatternError, translate

if TYPE_CHECKING:
    from regex import Match

BRIEF_SECONDS = 0.01
"""How long a search may keep the GIL. Giving it up for each of hundreds would cost more."""
LIMIT_SECONDS = 1.0
ALLOWANCE_SECONDS = 3.0
"""What one pattern's slow searches may take together, in each period."""
PERIOD_SECONDS = 60.0
MAX_MATCHES = 100_000
SLOW_RESULTS_KEPT = 512
MISSES_KEPT = 4096

_LITERAL = re.compile(r"/((?:\\.|[^/\\])+)/([a-z]*)", re.S)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Runaway(NagoriError):
    """A search was stopped at its limit."""


def _pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


@lru_cache(maxsize=16)
def _units(text: str) -> str:
    return text if text.isascii() else _ASTRAL.sub(_pair, text)


def characters(units: str, errors: str = "replace") -> str:
    """Join the surrogate pairs in what was cut from a `JsPattern.subject`."""
    if units.isascii() or not _SURROGATE.search(units):
        return units
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", errors)


class JsPattern:
    """A compiled pattern, which threads may share. Raises `PatternError` if it is not valid."""

    def __init__(self, source: str, flags: str = "") -> None:
        import regex

        if set(flags) - set("dgimsuvy") or len(set(flags)) < len(flags) or {*"uv"} <= {*flags}:
            raise PatternError(_("The flags {flags} are not valid.").format(flags=flags))
        self.source = source
        self.flags = flags
        self._unicode = "u" in flags or "v" in flags
        pattern, self.groups, self._names = translate(self.subject(source), flags)
        try:
            compiled = regex.compile(pattern, cache_pattern=False)
        except (regex.error, RecursionError) as error:
            raise PatternError(_("The pattern uses syntax that is not supported.")) from error
        self._search = compiled.match if "y" in flags else compiled.search
        self._slow: dict[tuple[str, bool], list[Match[str]]] = {}
        self._misses: set[int] = set()
        self._spent = 0.0
        self._period_end = 0.0

    def subject(self, text: str) -> str:
        """The text as this pattern sees it: without `u`, an emoji is two characters."""
        return text if self._unicode else _units(text)

    def test(self, text: str) -> bool:
        return bool(self._found(self.subject(text), every=False))

    def matches(self, subject: str) -> "list[Match[str]]":
        """What `String.replace` would replace."""
        # A turn runs every script over much the same history, and most find nothing.
        if hash(subject) in self._misses:
            return []
        found = self._found(subject, every="g" in self.flags)
        if not found:
            if len(self._misses) >= MISSES_KEPT:
                self._misses.clear()
            self._misses.add(hash(subject))
        return found

    def capture(self, found: "Match[str]", group: int | str) -> str:
        """A group's text; empty if it took no part or does not exist."""
        if isinstance(group, str):
            return "".join(self.capture(found, number) for number in self._names.get(group, ()))
        return (found[f"g{group}" if group else 0] or "") if group <= self.groups else ""

    def _found(self, subject: str, every: bool) -> "list[Match[str]]":
        if self._slow and (known := self._slow.get((subject, every))) is not None:
            return known
        if self._spent >= ALLOWANCE_SECONDS and time.monotonic() < self._period_end:
            raise self._runaway()
        try:
            return self._scan(subject, every, BRIEF_SECONDS, concurrent=False)
        except (TimeoutError, MemoryError):
            return self._found_slowly(subject, every)

    def _found_slowly(self, subject: str, every: bool) -> "list[Match[str]]":
        if time.monotonic() >= self._period_end:
            self._spent, self._period_end = 0.0, time.monotonic() + PERIOD_SECONDS
        started = time.thread_time()
        try:
            found = self._scan(subject, every, LIMIT_SECONDS, concurrent=True)
        except (TimeoutError, MemoryError):
            self._spent, self._period_end = ALLOWANCE_SECONDS, time.monotonic() + PERIOD_SECONDS
            raise self._runaway() from None
        self._spent += time.thread_time() - started
        if len(self._slow) >= SLOW_RESULTS_KEPT:
            self._slow.clear()
        self._slow[subject, every] = found
        return found

    def _scan(
        self, subject: str, every: bool, seconds: float, concurrent: bool
    ) -> "list[Match[str]]":
        found = self._search(subject, concurrent=concurrent, timeout=seconds)
        if not (found and every):
            return [found] if found else []
        # `finditer` would try again where an empty match was, which JavaScript does not.
        matches = []
        deadline = time.thread_time() + seconds
        while found:
            matches.append(found)
            start = found.end() + (found.start() == found.end())
            if start > len(subject):
                break
            if time.thread_time() > deadline or len(matches) > MAX_MATCHES:
                raise TimeoutError
            found = self._search(subject, start, concurrent=concurrent, timeout=seconds)
        return matches

    def _runaway(self) -> Runaway:
        message = _("The pattern {pattern} took too long and was stopped.")
        return Runaway(message.format(pattern=f"/{self.source[:80]}/{self.flags}"))


def parse_literal(text: str) -> JsPattern | None:
    """The pattern that `text` spells as `/pattern/flags`, if it does and is valid."""
    return _parsed(text) if text.startswith("/") else None


@lru_cache(maxsize=8192)
def _parsed(text: str) -> JsPattern | None:
    found = _LITERAL.fullmatch(text)
    try:
        return JsPattern(found[1], found[2]) if found else None
    except PatternError:
        return None
